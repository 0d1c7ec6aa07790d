//! Counting one run's instructions, with the processor's counter or with cachegrind.

use std::sync::Arc;
use std::time::Duration;

use super::pool::{Engine, allowed_cpus};
use crate::judging::{Candidate, CaseRunner, Test, Worker};
use crate::model::limits::Limits;
use crate::model::verdict::Verdict;
use crate::results::counts::CountMethod;
use crate::run::{Execution, Executor, Instrument};
use crate::sandbox::{Job, Sandbox};
use crate::text::units::Bytes;
use crate::toolchain::tool::Tool;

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
