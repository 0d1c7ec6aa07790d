//! Timing a solution in turn with its earlier self, so that the machine's speed cancels out.

use std::fs::File;
use std::io;

use super::plan::Plan;
use super::pool::Engine;
use super::schedule::prepared::PreparedProblem;
use crate::judging::{Candidate, Worker};
use crate::model::error::Result;
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::model::source_file::SourceFile;
use crate::model::verdict::Verdict;

const PAIRS: usize = 5;

fn key_of_sources(build: &str) -> String {
    format!("{build}-sources")
}

impl Engine {
    /// Gives the key of the source's build, by which [`Self::earlier_source`] finds these files.
    pub fn keep_source(&self, problem: &Problem, source: &Source) -> Option<String> {
        let (build, cache) =
            (self.builder.recipe(source, problem.compile_limits).ok()?.key, &self.builder.cache);
        let keep = || {
            let draft = cache.draft()?;
            for (number, file) in source.files.iter().enumerate() {
                draft.add(&number.to_string(), File::open(&file.path)?)?;
            }
            let names = Vec::from_iter(source.files.iter().map(|file| file.name.clone()));
            io::Result::Ok(cache.put(&key_of_sources(&build), draft, names)?.files)
        };
        (cache.has(&key_of_sources(&build)) || keep().is_ok()).then_some(build)
    }

    /// What `source` was for that build. `None` if it is unchanged, or if the very same build cannot be made again.
    pub fn earlier_source(&self, problem: &Problem, source: &Source, build: &str) -> Option<Source> {
        let is_key = build.bytes().all(|byte| byte.is_ascii_hexdigit());
        let kept = is_key.then(|| self.builder.cache.get::<Vec<String>>(&key_of_sources(build)))??;
        let file = |(number, name): (usize, String)| {
            let provided = source.files.iter().find(|file| file.name == name && source.origin.holds(file));
            provided.cloned().unwrap_or(SourceFile { name, path: kept.files.join(number.to_string()) })
        };
        let earlier =
            Source { files: kept.note.into_iter().enumerate().map(file).collect(), ..source.clone() };
        let builds_so = |source| {
            self.builder.recipe(source, problem.compile_limits).is_ok_and(|recipe| recipe.key == build)
        };
        (builds_so(&earlier) && !builds_so(source)).then_some(earlier)
    }

    /// For each case that both always pass, the median of the second's CPU time over the first's.
    pub fn time_ratios(&self, problem: &Problem, sources: [&Source; 2]) -> Result<Vec<Option<f64>>> {
        let (prepared, limits) =
            (PreparedProblem::new(self, problem, &Plan::default())?, problem.limits_for(sources[1]));
        let build = |source| self.on_one(|worker| self.build_helper(worker, source, problem.compile_limits));
        let [Ok(first), Ok(second)] = sources.map(build) else { return Ok(Vec::new()) };
        let median_ratio = |worker: &mut Worker, case: usize| {
            let mut time = |program| {
                let attempt = prepared
                    .runner
                    .judge(worker, Candidate::new(program, limits), &prepared.test(case))
                    .ok()?;
                (attempt.ruling.verdict == Verdict::Ac)
                    .then_some(attempt.outcome.usage.cpu.as_secs_f64().max(1e-6))
            };
            let mut ratios =
                (0..PAIRS).map(|_| Some(1.0 / time(&first)? * time(&second)?)).collect::<Option<Vec<_>>>()?;
            ratios.sort_by(f64::total_cmp);
            Some(ratios[PAIRS / 2])
        };
        self.map(&Vec::from_iter(0..problem.cases.len()), |worker, &case| Ok(median_ratio(worker, case)))
    }
}
