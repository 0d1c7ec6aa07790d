//! One run of one solution, with all that it was given and printed.

use std::path::Path;

use super::plan::Plan;
use super::pool::Engine;
use super::schedule::document::case_result;
use super::schedule::prepared::PreparedProblem;
use crate::build::Failure;
use crate::build::own_words;
use crate::judging::attempt::Candidate;
use crate::model::error::{Blame, Error, Result};
use crate::model::problem::{Problem, Solution};
use crate::results::document::CaseResult;
use crate::sandbox::Recording;
use crate::sandbox::WORK;
use crate::store::atomic;
use crate::text::one_line;

impl Engine {
    /// On the problem's first case. `folder` receives the sources as they were built, and what the run was given.
    pub fn record(
        &self,
        problem: &Problem,
        solution: &Solution,
        folder: &Path,
    ) -> Result<(CaseResult, Recording)> {
        let prepared = PreparedProblem::new(self, problem, &Plan::default())?;
        let not_built = |failure| match failure {
            Failure::Compile(why) => {
                Error::Usage(format!("{} does not compile:\n{why}", one_line(&solution.name)))
            }
            Failure::Unsupported(why) => Error::Usage(why),
            Failure::MissingToolchain(why) | Failure::Judge(why) => Error::Judge(why),
        };
        let recipe = self.builder.recipe(&solution.source, problem.compile_limits).map_err(not_built)?;
        recipe
            .sources()
            .iter()
            .try_for_each(|file| atomic::write(&folder.join("source").join(&file.name), &file.bytes))?;
        self.on_one(|worker| {
            let program = self.builder.build(&recipe, &mut worker.sandbox).map_err(not_built)?;
            let who = Candidate::new(&*program, problem.limits_for(&solution.source)).ignoring_cpu_waits();
            worker.sandbox.recording = Some(Recording::new(folder.into()));
            let attempt = prepared.runner.judge(worker, who, &prepared.test(0));
            let mut recording =
                worker.sandbox.recording.take().unwrap_or_else(|| Recording::new(folder.into()));
            // A sanitizer names a source by the folder that it was built in.
            let said = own_words(program.language, &recording.stderr).replace(&format!(" {WORK}/"), " ");
            recording.stderr = recipe.own_name().restore(&said).into();
            let result = case_result(vec![attempt.or_judge("running the solution")?]);
            Ok((CaseResult { case: problem.cases[0].name.clone(), ..result }, recording))
        })
    }
}
