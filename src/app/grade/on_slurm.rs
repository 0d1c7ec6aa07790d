//! Grading in shards, as a Slurm job array.

use std::path::{Path, PathBuf};

use super::merge;
use super::request::GradeRequest;
use super::slurm::Array;
use crate::app::problem_set::ProblemSet;
use crate::engine::Shard;
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::results::document::Document;
use crate::store::history::History;
use crate::workspace::Given;

/// Each shard gets its own copy of the history, which comes back when the shard is done.
pub fn judge_on_slurm(
    request: &GradeRequest,
    set: &ProblemSet,
    problems: &mut [Problem],
    count: usize,
    out: &Path,
) -> Result<Document> {
    if out
        .canonicalize()
        .is_ok_and(|out| request.submissions.canonicalize().is_ok_and(|all| out.starts_with(all)))
    {
        refuse!("with --slurm, --out must lie outside the folder of submissions");
    }
    let context = set.context;
    let mut options = context.settings.clone();
    if let Some(problem) = problems.iter_mut().find(|problem| problem.derive_time.is_some()) {
        // Each node would derive a limit of its own.
        set.settle_time_limit(&set.engine(std::slice::from_ref(problem), &[])?, problem)?;
        options.time_limit = Some(problem.limits.cpu);
    }
    let flags = &request.options;
    let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.to_string_lossy().into_owned());
    let text = |given: &Option<Given>| given.as_ref().map(|given| given.text.clone());
    let valued = [
        ("roster", path(&flags.roster)),
        ("assignment", flags.assignment.clone()),
        ("layout", text(&flags.layout)),
        ("late", text(&flags.late)),
        ("late-cap", text(&flags.late_cap)),
        ("late-of", text(&flags.late_of)),
        ("grace", text(&flags.grace)),
        ("due", text(&flags.due)),
        ("student", request.student.clone()),
        ("jobs", options.jobs.map(|jobs| jobs.to_string())),
    ];
    let named = request.problems.iter().map(|problem| ("problem", Some(problem.clone())));
    let earlier = flags.previous.iter().map(|path| ("previous", Some(path.to_string_lossy().into_owned())));
    let marks = flags.marks.iter().map(|path| ("marks", Some(path.to_string_lossy().into_owned())));
    let mut arguments = options.passed_on();
    arguments.extend(
        named
            .chain(earlier)
            .chain(marks)
            .chain(valued)
            .filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))),
    );
    arguments.extend(
        [("--rerun", request.rerun), ("--rescale", flags.rescale), ("--fail-fast", request.fail_fast)]
            .iter()
            .filter(|flag| flag.1)
            .map(|flag| flag.0.into()),
    );
    arguments.push(Path::new(".").join(&request.submissions).to_string_lossy().into_owned());
    set.cache()?;
    let history = History::open(&set.history(None))?;
    let copies: Vec<_> = (1..=count).map(|index| set.history(Some(Shard { index, count }))).collect();
    for copy in &copies {
        match request.rerun {
            // Old results in one shard's copy would come back over another's new ones.
            true => History::open(copy)?.clear()?,
            false => History::open(copy)?.absorb(&history)?,
        }
    }
    let array = Array::new(set, &out.join("shards"), count, &arguments, &request.sbatch)?;
    let document = merge::read_and_merge(&array.run(&context.interrupt()?)?)?;
    for copy in &copies {
        history.absorb(&History::open(copy)?)?;
        std::fs::remove_file(copy).or_cannot_write(copy)?;
    }
    Ok(document)
}
