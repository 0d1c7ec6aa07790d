//! What `stress` and `scale` work on: the solutions, and where the inputs come from.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::context::Context;
use crate::app::inputs::generated_files::case_files;
use crate::app::problem_set::{ProblemSet, require_inputs};
use crate::builtin::generator_of;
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
    pub fn set<'a>(&self, context: &'a Context) -> Result<ProblemSet<'a>> {
        let set = ProblemSet::open(context)?;
        if self.save && set.is_package() {
            refuse!("nothing is written into a package; take the input from --format json instead of --save");
        }
        Ok(set)
    }

    /// With no limit but those that were given.
    pub fn search(&self, max_size: u64) -> Search {
        let Self { seed, time, runs, shrink_for, .. } = *self;
        Search { seed, time, runs: runs.unwrap_or(u64::MAX), max_size, shrink_time: shrink_for }
    }
}

pub fn find_failure(context: &Context, request: &Request, path: &Path) -> Result<StressResult> {
    let set = request.set(context)?;
    let (mut problem, max_size) = request.inputs.problem(&set, request.problem.as_ref())?;
    let solution = set.solution(&problem, path)?;
    let engine = set.engine(std::slice::from_ref(&problem), &[path.into()])?;
    set.settle_time_limit(&engine, &mut problem)?;
    let time = request.time.or(request.runs.is_none().then_some(Duration::from_secs(10)));
    let search = Search { time, ..request.search(max_size) };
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
pub fn save_case(problem: &Problem, [input, answer]: [Vec<u8>; 2]) -> Result<String> {
    let folder = problem.data.path.join("stress").join(&Digest::default().bytes(&input).finish()[..8]);
    if problem.data.is_shared {
        let name = format!("stress-{}", crate::text::file_name(&folder));
        [("in", input), ("ans", answer)].iter().try_for_each(|(kind, bytes)| {
            atomic::write(&problem.data.path.join(format!("{name}.{kind}")), bytes)
        })?;
        return Ok(problem.data.path.join(name + ".in").to_string_lossy().into());
    }
    // The name is the input's digest, so a folder that is already there holds this case.
    let answer = (problem.judging.needs_answers() && problem.reference.is_some()).then_some(answer);
    for (path, bytes) in case_files(problem, &folder, input, answer).iter().filter(|file| !file.0.exists()) {
        atomic::write(path, bytes)?;
    }
    Ok(folder.to_string_lossy().into_owned())
}

pub struct InputSource {
    pub generator: Option<PathBuf>,
    pub max_size: Option<u64>,
}

impl InputSource {
    /// The problem with its solutions, and the largest size.
    pub fn problem(&self, set: &ProblemSet, name: Option<&String>) -> Result<(Problem, u64)> {
        let name = set.choose(name)?;
        require_inputs(&set.definition(Some(&name))?)?;
        let mut problem = match set.names().contains(&name) {
            true => set.problems(&[name])?.remove(0),
            false => set.definition(Some(&name))?,
        };

        set.replace_generator(&mut problem, self.generator.as_ref())?;
        set.warn_of_made_up_calls(&problem);
        let largest = match generator_of(&problem).map(|builtin| builtin.largest()) {
            Some(largest) => self.max_size.map_or(largest, |size| size.min(largest)),
            None => self.max_size.unwrap_or(100),
        };
        Ok((problem, largest))
    }
}
