//! Finding an input on which a solution fails.

use std::path::Path;
use std::time::Duration;

use super::context::Context;
use super::input_source::InputSource;
use super::project::Project;
use crate::engine::TestData;
use crate::model::error::{Result, refuse};
use crate::model::problem::Problem;
use crate::results::stress::StressResult;
use crate::store::atomic;
use crate::store::digest::Digest;
use crate::stress::{SAME_INPUT, Search, stress};

pub struct Request {
    pub problem: Option<String>,

    pub seed: u64,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    pub shrink_for: Duration,
    pub save: bool,
    pub inputs: InputSource,
}

impl Request {
    pub(super) fn project<'a>(&self, context: &'a Context) -> Result<Project<'a>> {
        let project = Project::open(context)?;
        if self.save && project.is_package() {
            refuse!("nothing is written into a package; take the input from --format json instead of --save");
        }
        Ok(project)
    }
}

pub fn find_failure(context: &Context, request: &Request, path: &Path) -> Result<StressResult> {
    let project = request.project(context)?;
    let (mut problem, max_size) = request.inputs.problem(&project, request.problem.as_ref())?;
    let solution = project.solution(&problem, path)?;
    let engine = project.engine(std::slice::from_ref(&problem), &[path.into()])?;
    project.settle_time_limit(&engine, &mut problem)?;
    let search = Search {
        seed: request.seed,
        time: request.time.or(request.runs.is_none().then_some(Duration::from_secs(10))),
        runs: request.runs.unwrap_or(u64::MAX),
        max_size,
        shrink_time: request.shrink_for,
    };
    let (mut finding, case) = stress(&TestData::new(&engine, &problem), &solution, &search, &|message| {
        context.observer.note(message)
    })?;
    if finding.repeated_one_input {
        context.observer.warn(SAME_INPUT);
    }
    if finding.found && request.save {
        finding.saved = Some(save_case(&problem, case)?);
    }
    Ok(finding)
}

/// Returns the case's folder.
pub(super) fn save_case(problem: &Problem, [input, answer]: [Vec<u8>; 2]) -> Result<String> {
    let folder = problem.data.join("stress").join(&Digest::default().bytes(&input).finish()[..8]);
    // The name is the input's digest, so a folder that is already there holds this case.
    let files = [("input.txt", input), ("expected.txt", answer)]
        .into_iter()
        .take(1 + usize::from(problem.judging.needs_answers()));
    files
        .filter(|file| !folder.join(file.0).exists())
        .try_for_each(|(name, bytes)| atomic::write(&folder.join(name), &bytes))?;
    Ok(folder.to_string_lossy().into_owned())
}
