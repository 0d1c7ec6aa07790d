//! Counting the instructions of cases that have passed, in runs of their own, which can change no verdict.

use std::sync::Mutex;
use std::time::Duration;

use super::counter::Counter;
use super::plan::Event;
use super::pool::Engine;
use super::schedule::prepared::PreparedProblem;
use crate::judging::{Candidate, Worker};
use crate::model::error::lock;
use crate::model::judging::Judging;
use crate::model::verdict::Verdict;
use crate::results::counts::Count;
use crate::results::document::SolutionResult;
use crate::text::count;

/// Far beyond what cachegrind adds to a case's time, so that only a run that has gone astray meets it.
const SLOWDOWN: f64 = 500.0;
const READY_BUILT_TOLERANCE: f64 = 0.01;
const START: Duration = Duration::from_secs(30);

/// A solution that has its verdict.
pub struct Judged<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    pub who: Candidate<'a>,
    pub result: &'a mut SolutionResult,
}

/// Gives each case its count, or its solution the reason why not.
pub fn count_instructions(
    engine: &Engine,
    counter: &Counter,
    repeats: usize,
    mut all: Vec<Judged>,
    events: &(dyn Fn(Event) + Sync),
) {
    all.retain_mut(|judged| {
        match tolerance(counter, judged) {
            Ok(tolerance) => judged.result.count_tolerance = Some(tolerance),
            Err(why) => judged.result.not_counted = vec![why],
        }
        judged.result.count_tolerance.is_some()
    });
    let passed = Vec::from_iter(all.iter().enumerate().flat_map(|(solution, judged)| {
        let cases = judged.result.cases.iter().enumerate();
        cases.filter(|(_, case)| case.verdict == Verdict::Ac).map(move |(case, _)| (solution, case))
    }));
    events(Event::Counting { cases: passed.len() });
    let waiting = Mutex::new(passed.into_iter());
    let next = || lock(&waiting).next().filter(|_| !engine.interrupt().is_raised());
    let counted = engine.on_all(|worker| {
        Vec::from_iter(std::iter::from_fn(next).map(|(solution, case)| {
            let count = count_case(worker, counter, &all[solution], case, repeats);
            events(Event::Advanced { cases: 1, ran: true });
            (solution, case, count)
        }))
    });
    let mut reasons = vec![Vec::new(); all.len()];
    for (solution, case, count) in counted.into_iter().flatten() {
        match count {
            Ok(count) => all[solution].result.cases[case].set_count(count),
            Err(why) => reasons[solution].push(why),
        }
    }
    for (Judged { result, .. }, mut reasons) in all.into_iter().zip(reasons) {
        reasons.extend((result.passed()..result.cases.len()).map(|_| "not passed".to_owned()));
        reasons.sort();
        let explained = |alike: &[String]| format!("{} ({})", count(alike.len(), "case"), alike[0]);
        result.not_counted = reasons.chunk_by(String::eq).map(explained).collect();
    }
}

/// The error says why none of its cases is counted.
fn tolerance(counter: &Counter, Judged { prepared, who, result }: &Judged) -> Result<f64, String> {
    match (counter, &prepared.problem.judging) {
        (Counter::Missing(_), _) => Err("there is nothing here to count with".into()),
        (_, Judging::Interactive { .. }) => Err("the problem is interactive".into()),
        (_, Judging::Suite(_)) => Err("a suite's count would be mostly its test framework's".into()),
        _ if prepared.problem.passes > 1 => Err("the problem has several passes".into()),
        _ if result.passed() == 0 => Err("it passed no case".into()),
        _ => match who.program.language.instruments.count_tolerance {
            Err(_) if who.program.is_machine_code() => Ok(READY_BUILT_TOLERANCE),
            of_language => of_language.map_err(String::from),
        },
    }
}

/// Repeats until two counts are the same, since more would only say so again.
fn count_case(
    worker: &mut Worker,
    counter: &Counter,
    Judged { prepared, who, result }: &Judged,
    case: usize,
    repeats: usize,
) -> Result<Count, String> {
    let options = prepared.test(case).options;
    if options.shell().is_some() || !options.steps().is_empty() {
        return Err("`shell` and `steps` make several runs".into());
    }
    let taken = Duration::try_from_secs_f64(result.cases[case].cpu_ms / 1000.0 * SLOWDOWN);
    let cpu = who.limits.cpu + START + taken.unwrap_or_default();
    let mut once = || counter.count(worker, &prepared.runner, *who, &prepared.test(case), cpu);
    let mut count = Count::exactly(once()?);
    for _ in 0..repeats {
        count = count.with(Count::exactly(once()?));
        if count.least == count.most {
            break;
        }
    }
    Ok(count)
}
