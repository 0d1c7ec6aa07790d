//! Timing a solution in turn with its earlier self, so that the machine's speed cancels out.

use std::fs::File;
use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::pool::Engine;
use super::schedule::prepared::PreparedProblem;
use crate::judging::{Candidate, Worker};
use crate::model::error::Result;
use crate::model::problem::Problem;
use crate::model::reading::Reading;
use crate::model::source::Source;
use crate::model::source_file::SourceFile;
use crate::model::verdict::Verdict;
use crate::store::cache::Entry;
use crate::text::extension;

const MOST_PAIRS: usize = 5;
/// Two pairs that are both this close to equal are enough.
const NEARLY_EQUAL: Range<f64> = 0.85..1.15;

/// What the cache says of a source, beside its files.
#[derive(Serialize, Deserialize)]
struct KeptSource {
    /// Each file's name in the source, and in the cache.
    files: Vec<(String, String)>,
    entry: Option<String>,
    reading: Reading,
}

pub enum EarlierSource {
    Unchanged,
    /// The cache lacks it, or it would no longer give the very same build.
    Lost,
    Found(Box<Source>),
}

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
            let mut files = Vec::new();
            for (number, file) in source.files.iter().enumerate() {
                let place = format!("{number}.{}", extension(&file.path));
                draft.add(&place, File::open(&file.path)?)?;
                files.push((file.name.clone(), place));
            }
            let kept = KeptSource { files, entry: source.entry.clone(), reading: source.reading.clone() };
            io::Result::Ok(cache.put(&key_of_sources(&build), draft, kept)?.files)
        };
        (cache.has(&key_of_sources(&build)) || keep().is_ok()).then_some(build)
    }

    /// What `source` was for that build.
    pub fn earlier_source(&self, problem: &Problem, source: &Source, build: &str) -> EarlierSource {
        let builds_so = |source: &Source| {
            self.builder.recipe(source, problem.compile_limits).is_ok_and(|recipe| recipe.key == build)
        };
        let is_key = build.bytes().all(|byte| byte.is_ascii_hexdigit());
        let kept = || self.builder.cache.get::<KeptSource>(&key_of_sources(build));
        let restored = |Entry { files: folder, note: KeptSource { files, entry, reading } }| {
            let file = |(name, place): (String, String)| {
                let provided =
                    source.files.iter().find(|file| file.name == name && source.origin.holds(file));
                provided.cloned().unwrap_or(SourceFile { name, path: folder.join(place) })
            };
            Source { files: files.into_iter().map(file).collect(), entry, reading, ..source.clone() }
        };
        if builds_so(source) {
            return EarlierSource::Unchanged;
        }
        let earlier = is_key.then(kept).flatten().map(restored).filter(builds_so);
        earlier.map_or(EarlierSource::Lost, |earlier| EarlierSource::Found(earlier.into()))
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
            let mut ratios = Vec::new();
            while ratios.len()
                < if ratios.iter().all(|it| NEARLY_EQUAL.contains(it)) { 2 } else { MOST_PAIRS }
            {
                let before = time(&first)?;
                ratios.push(time(&second)? / before);
            }
            ratios.sort_by(f64::total_cmp);
            Some(ratios[ratios.len() / 2])
        };
        self.map(&Vec::from_iter(0..problem.cases.len()), |worker, &case| Ok(median_ratio(worker, case)))
    }
}
