//! Looking for a failing input. What is tried depends on the seed and the run's number alone.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::shrink::shrink;
use super::trial::{KEPT, Subject, generated};
use crate::builtin::Shape;
use crate::engine::{InputRequest, TestData};
use crate::model::error::{Result, lock};
use crate::model::problem::Solution;
use crate::model::verdict::Verdict;
use crate::results::document::Detail;
use crate::results::stress::StressResult;
use crate::run::Data;
use crate::text::one_line;

const PLAN_LINES: usize = 60;

pub struct Search {
    pub seed: u64,
    pub time: Option<Duration>,
    pub runs: u64,
    pub max_size: u64,
    pub shrink_time: Duration,
}

impl Search {
    /// The first is the smallest: size 1 for a generator of one's own, the empty input for a built-in one.
    pub(super) fn request(&self, data: &TestData, run: u64) -> InputRequest {
        let order = self.order(run);
        InputRequest {
            size: if run == 0 { data.problem.jury.generator.is_some().into() } else { order.size },
            ..order
        }
    }

    /// Most faults show on small inputs, which are also the cheapest. Every eighth run is larger,
    /// under a ceiling that keeps rising.
    fn order(&self, run: u64) -> InputRequest {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(run);
        let shape = [Shape::Random, Shape::Random, Shape::Edge, Shape::Worst][random.random_range(0..4)];
        let ceiling = (4u64 << (run / 8).min(60)).min(self.max_size);
        let size = match run % 8 {
            7 if ceiling < self.max_size || run % 512 == 255 => ceiling,
            7 => (ceiling as f64).powf(random.random::<f64>().powi(2)) as u64 + 12,

            _ => random.random_range(1..=(run / 2 + 1).min(12)),
        };
        // A generator may read its seed into a 32-bit integer.
        InputRequest { shape, seed: random.random_range(0..1 << 31), size: size.min(self.max_size) }
    }
}

/// Also returns the failing input and its answer, byte for byte. `tell` hears of each stage.
pub fn stress(
    data: &TestData,
    solution: &Solution,
    search: &Search,
    tell: &dyn Fn(&str),
) -> Result<(StressResult, [Vec<u8>; 2])> {
    let runner = &data.engine.case_runner(data.problem)?;
    let subject = data.engine.on_one(|worker| {
        Subject::new(data, runner, solution, worker)
            .map_err(|failure| failure.into_error(one_line(&solution.name)))
    })?;
    let (started, passed) = (Instant::now(), AtomicU64::new(0));
    let runs = (0..search.runs)
        .take_while(|&run| run == 0 || search.time.is_none_or(|time| started.elapsed() < time));
    // The first run that tried each input.
    let tried = Mutex::new(HashMap::new());
    let found = data.engine.find_first(runs, |worker, run| {
        let order = search.request(data, run);
        let input = generated(data, worker, order)?;
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(&input);
        lock(&tried).entry(digest).and_modify(|first: &mut u64| *first = run.min(*first)).or_insert(run);
        let trial = subject.try_on(worker, input.clone()).map_err(|error| order.noted(error, &input))?;
        passed.fetch_add(1, Ordering::Relaxed);
        Ok((trial.attempt.ruling.verdict != Verdict::Ac).then_some((run, order, trial)))
    })?;
    let mut finding = StressResult {
        problem: data.problem.name.clone(),
        solution: solution.name.clone(),
        sandbox: data.engine.sandbox.level.to_string(),
        seed: search.seed,
        runs: passed.into_inner(),
        inputs: lock(&tried)
            .values()
            .filter(|&&first| found.as_ref().is_none_or(|found| first <= found.0))
            .count(),
        seconds: started.elapsed().as_secs_f64(),
        ..StressResult::default()
    };
    let Some((run, order, trial)) = found else {
        return Ok((StressResult { verdict: Verdict::Ac, ..finding }, Default::default()));
    };
    (finding.found, finding.runs, finding.bytes_before_shrinking) = (true, run + 1, trial.input.len());
    tell(&format!("{} on run {}, at size {}; shrinking", trial.attempt.ruling.verdict, run + 1, order.size));
    let (trial, is_finished) = shrink(&subject, trial, order, search.shrink_time)?;
    let text = |bytes: &[u8]| Some(String::from_utf8_lossy(bytes).into_owned());
    let attempt = trial.attempt;
    let finding = StressResult {
        input: text(&trial.input),
        expected: text(&trial.answer[..trial.answer.len().min(KEPT)]).filter(|_| data.can_answer()),
        actual: text(&attempt.output),
        verdict: attempt.ruling.verdict,
        message: attempt.ruling.message,
        plan: runner.plan(Data::Memory(&trial.input), PLAN_LINES),
        detail: Detail { input: String::new(), diff: String::new(), plan: String::new(), ..attempt.detail },
        shrinking_stopped: !is_finished,
        ..finding
    };
    Ok((finding, [trial.input, trial.answer]))
}
