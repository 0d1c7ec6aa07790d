//! Counting the instructions of cases that have passed, in runs of their own, which can change no verdict.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::plan::Event;
use super::pool::{Engine, allowed_cpus};
use super::schedule::prepared::PreparedProblem;
use crate::judging::{Candidate, CaseRunner, Test, Worker};
use crate::model::error::lock;
use crate::model::judging::Judging;
use crate::model::limits::Limits;
use crate::model::verdict::Verdict;
use crate::results::counts::{Count, CountMethod};
use crate::results::document::SolutionResult;
use crate::run::{Execution, Executor, Instrument};
use crate::sandbox::{Job, Sandbox};
use crate::text::count;
use crate::text::units::Bytes;
use crate::toolchain::tool::Tool;

/// Far beyond what cachegrind adds to a case's time, so that only a run that has gone astray meets it.
const SLOWDOWN: f64 = 500.0;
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
        _ => who.program.language.instruments.count_tolerance.map_err(String::from),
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

/// Each process writes a log of its own, whose name ends in its id.
const CACHEGRIND_LOG: &str = ".cachegrind.";

/// What counts instructions on this machine.
pub enum Counter {
    Hardware,
    Cachegrind(Tool),
    /// Nothing does, for this reason.
    Missing(String),
}

impl Counter {
    /// Hardware, unless it is not there or a baseline's counts are cachegrind's.
    pub fn find(engine: &Engine, baseline: Option<CountMethod>) -> Self {
        let cachegrind = || {
            match engine.builder.tool("valgrind") {
            Ok(Some(tool)) => Self::Cachegrind(tool),
            Ok(None) => Self::Missing(
                "there are no hardware counters here, and no valgrind; install it with `apt install valgrind`".into(),
            ),
            Err(why) => Self::Missing(why),
        }
        };
        match (baseline == Some(CountMethod::Cachegrind)).then(cachegrind) {
            Some(found @ Self::Cachegrind(_)) => found,
            _ if has_hardware_counters(engine) => Self::Hardware,
            _ => cachegrind(),
        }
    }

    /// The instructions of one run that may take `cpu`. The error says why there is no count.
    pub(super) fn count(
        &self,
        worker: &mut Worker,
        runner: &CaseRunner,
        who: Candidate,
        test: &Test,
        cpu: Duration,
    ) -> Result<u64, String> {
        let arguments = &cachegrind_arguments(who.limits.memory);
        let instrument = match self {
            Self::Cachegrind(tool) => Instrument::Tool { tool, arguments, log: CACHEGRIND_LOG },
            _ => Instrument::Counter,
        };
        let attempt =
            runner.run_under(worker, who, test, (instrument, cpu)).map_err(|cause| cause.to_string())?;
        match attempt.ruling.verdict {
            Verdict::Ac => {
                attempt.measured.instructions.map_or_else(|| cachegrind_count(&attempt.measured.logs), Ok)
            }
            verdict => Err(format!("the run that was to be counted got {verdict}")),
        }
    }

    pub fn method(&self) -> Option<CountMethod> {
        match self {
            Self::Hardware => Some(CountMethod::Hardware),
            Self::Cachegrind(_) => Some(CountMethod::Cachegrind),
            Self::Missing(_) => None,
        }
    }
}

/// A virtual machine may open a counter that never counts. A processor with two kinds of core counts on
/// only one of them, and lists the other kind first or last.
fn has_hardware_counters(engine: &Engine) -> bool {
    let Ok(cpus) = allowed_cpus() else { return false };
    [cpus.first(), cpus.last()].into_iter().all(|cpu| {
        let job = Job {
            pin: cpu.copied(),
            ..Job::new(["/bin/sh", "-c", ":"].map(String::from).into(), Limits::DEFAULT)
        };
        let execution = Execution { instrument: Some(Instrument::Counter), ..Execution::new(job) };
        Executor::new(Sandbox::new(Arc::clone(&engine.sandbox))).stream_once(&execution, |_| Ok(())).is_ok()
    })
}

fn cachegrind_arguments(stack: Bytes) -> Vec<String> {
    let fixed = "--tool=cachegrind --cache-sim=no --branch-sim=no --vgdb=no --cachegrind-out-file=/dev/null";
    let own =
        [format!("--log-file={CACHEGRIND_LOG}%p"), format!("--main-stacksize={}", stack.0.min(1 << 30))];
    fixed.split(' ').map(String::from).chain(own).collect()
}

/// The error says why the logs give no count.
fn cachegrind_count(logs: &[String]) -> Result<u64, String> {
    // A forked process starts with its parent's count, and `exec` loses it, so no sum would be true.
    if logs.len() > 1 {
        return Err("cachegrind cannot count a program that starts other processes".into());
    }
    let total = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "I", "refs:", number] => number.replace(',', "").parse().ok().filter(|&count| count > 0),
        _ => None,
    };
    let total = logs.iter().flat_map(|log| log.lines().rev()).find_map(total);
    total.ok_or_else(|| "cachegrind did not follow the program to its end".into())
}
