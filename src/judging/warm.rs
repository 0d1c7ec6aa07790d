//! When a case is tried warm, and when that result may stand.

use std::io;
use std::mem::swap;
use std::sync::atomic::Ordering::Relaxed;

use super::attempt::{Attempt, Candidate, Test};
use crate::build::{Builder, Program};
use crate::judging::machine::Worker;
use crate::model::limits::Exit;
use crate::model::verdict::Verdict;
use crate::model::warm::{LARGEST_WARM_MESSAGE, LONGEST_WARM_RUN, Serving};

/// After this many a program stays cold.
const MOST_SETBACKS: u8 = 3;
/// A server costs more than a cold run, so it takes this many cases, or runs in a row that could share it.
const WORTH_A_SERVER: usize = 4;

/// `None` where the case has to run cold. So every TLE, MLE, OLE, signal and JE comes from a cold run.
pub fn try_warm(
    builder: &Builder,
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    case_count: usize,
    attempt: impl FnOnce(&mut Worker) -> io::Result<Attempt>,
) -> Option<Attempt> {
    let warmth = who.program.warm.as_ref()?;
    if warmth.setbacks.load(Relaxed) >= MOST_SETBACKS || warmth.is_heavy.load(Relaxed) {
        return None;
    }
    let start = &warmth.plan.start;
    if start.serving != Serving::Forks && test.input.size_at_most().ok()? >= LARGEST_WARM_MESSAGE as u64 {
        return None;
    }
    let kind = if start.serving == Serving::Forks { start.env.concat() } else { who.program.key.clone() };
    let in_a_row = if worker.warm_demand.0 == kind { worker.warm_demand.1 + 1 } else { 1 };
    worker.warm_demand = (kind, in_a_row);
    if case_count.max(in_a_row) < WORTH_A_SERVER {
        return None;
    }
    if warm_up(builder, worker, who).is_err() {
        warmth.setbacks.store(MOST_SETBACKS, Relaxed);
        return None;
    }
    swap(&mut worker.sandbox, &mut worker.warm_sandbox);
    let attempt = attempt(worker);
    swap(&mut worker.sandbox, &mut worker.warm_sandbox);
    let attempt = attempt.ok().filter(|attempt| {
        matches!(attempt.outcome.exit, Exit::Code(_))
            && !attempt.outcome.usage.syscall_was_interrupted
            && matches!(attempt.ruling.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re)
    });
    if attempt.is_none() {
        let _ = warmth.setbacks.fetch_update(Relaxed, Relaxed, |count| count.checked_add(1));
    }
    attempt.map(|attempt| Attempt { warm: true, ..attempt })
}

/// Has the worker's warm sandbox ready for this program.
pub fn warm_up(builder: &Builder, worker: &mut Worker, who: Candidate<&Program>) -> io::Result<()> {
    let warmth = who
        .program
        .warm
        .as_ref()
        .ok_or_else(|| io::Error::other("its command is not one that the judge can share"))?;
    let as_server = |job| builder.server_job(warmth, job, &mut worker.sandbox);
    worker.warm_sandbox.warm_up(who.program.job(who.limits, &[]), &warmth.plan, as_server)
}

/// A program's next case is likely to cost what its last did.
pub fn learn_from_cold(who: Candidate<&Program>, attempt: &Attempt) {
    if let Some(warmth) = &who.program.warm {
        let usage = attempt.outcome.usage;
        let is_long =
            usage.cpu > LONGEST_WARM_RUN.min(who.limits.cpu / 2) || usage.wall > LONGEST_WARM_RUN * 3;
        let is_wordy =
            warmth.plan.start.serving != Serving::Forks && usage.output.0 >= LARGEST_WARM_MESSAGE as u64;
        warmth.is_heavy.store(is_long || is_wordy || usage.memory.0 > who.limits.memory.0 / 2, Relaxed);
    }
}
