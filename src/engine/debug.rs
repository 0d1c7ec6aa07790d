//! One run of one solution, with all that it was given and printed.

use std::path::Path;

use super::plan::Plan;
use super::pool::Engine;
use super::schedule::document::{as_unanswered, case_result};
use super::schedule::prepared::PreparedProblem;
use crate::build::{Failure, own_words};
use crate::judging::{Candidate, blame};
use crate::model::error::Result;
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::run::Instrument;
use crate::sandbox::{Recording, WORK};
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
        let not_built = |failure: Failure| failure.into_error(one_line(&solution.name));
        let recipe = self.builder.recipe(&solution.source, problem.compile_limits).map_err(not_built)?;
        recipe
            .sources()
            .iter()
            .try_for_each(|file| atomic::write(&folder.join("source").join(&file.name), &file.bytes))?;
        self.on_one(|worker| {
            let program = self.builder.build(&recipe, &mut worker.executor).map_err(not_built)?;
            let who = Candidate::new(&program, problem.limits_for(&solution.source));
            let attempt = prepared.runner.run_under(
                worker,
                who,
                &prepared.test(0),
                (Instrument::Recorder(folder), who.limits.cpu),
            );
            let mut attempt = attempt.map_err(|cause| blame("running the solution", cause))?;
            let mut recording = *attempt.measured.recording.take().unwrap_or_default();
            // A sanitizer names a source by the folder that it was built in.
            let said = own_words(program.language, &recording.stderr).replace(&format!(" {WORK}/"), " ");
            recording.stderr = recipe.own_name().restore(&said).into();
            let mut result = case_result(vec![attempt]);
            if problem.cases[0].options.is_unanswered() && result.verdict == Verdict::Ac {
                result = as_unanswered(result);
            }
            Ok((CaseResult { case: problem.cases[0].name.clone(), ..result }, recording))
        })
    }
}
