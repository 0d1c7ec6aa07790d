//! Interactive runs, and whose fault it is when one fails.

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::relay::{Ending, Side, relay};
use crate::judging::attempt::{Attempt, Candidate, Judgment, Test};
use crate::judging::custom_checker::{CustomChecker, PassFiles};
use crate::judging::machine::{Machine, Worker};
use crate::judging::program::ProgramCase;
use crate::model::case::Streams;
use crate::model::judging::{Judging, Protocol};
use crate::model::limits::{Exit, Stop};
use crate::model::verdict::{Ruling, Verdict};
use crate::run::{Collect, Execution, FileState, Observation, until_sound};
use crate::sandbox::{Interrupt, pipe};
use crate::text::units::show_time;

/// What a testlib interactor writes for a checker.
const WRITTEN: &str = "test.out";

/// Keeps the calling thread on one CPU while it lives.
struct Pinned(CpuSet);

impl Pinned {
    fn to(cpu: usize) -> io::Result<Self> {
        let (before, mut only) = (sched_getaffinity(None)?, CpuSet::new());
        only.set(cpu);
        sched_setaffinity(None, &only)?;
        Ok(Self(before))
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _ = sched_setaffinity(None, &self.0);
    }
}

/// One try of the solution and then the interactor, side by side.
fn run_pair(
    worker: &mut Worker,
    [ours, theirs]: [&Execution; 2],
    (who, program): (Candidate, &CustomChecker),
    interrupt: &Interrupt,
) -> io::Result<(Observation, Observation, Ending)> {
    let ((our_input, to_solution), (their_input, to_interactor)) = (pipe()?, pipe()?);
    [&to_solution, &to_interactor]
        .into_iter()
        .try_for_each(|outlet| fcntl_setfl(outlet, OFlags::NONBLOCK))?;
    let interactor = Side::new(worker.jury_executor.start(theirs, their_input.as_fd())?, to_solution);
    let solution = Side::new(worker.executor.start(ours, our_input.as_fd())?, to_interactor);
    drop((our_input, their_input));

    let mut sides = [solution, interactor];
    let accepts = if matches!(program.protocol, Protocol::Testlib { .. }) { 0 } else { 42 };
    let (pinned, times) = (Pinned::to(worker.cpu)?, [who.limits.wall(), program.limits.cpu]);
    let ending = relay(&mut sides, accepts, times, interrupt, worker.comparer.spare())?;
    drop(pinned);
    let [solution, interactor] = sides;
    let (solution, interactor) = (solution.run.finish()?, interactor.run.finish()?);
    Ok((
        worker.executor.complete(ours, solution)?,
        worker.jury_executor.complete(theirs, interactor)?,
        ending,
    ))
}

pub fn interact(
    machine: &Machine,
    (program, file_checker): (&CustomChecker, Option<&Judging<CustomChecker>>),
    worker: &mut Worker,
    who: Candidate,
    test: &Test,
    carried: &mut PassFiles,
) -> io::Result<Attempt> {
    let (mut ours, mut theirs) =
        (who.execution(&test.options.solution_args), program.execution(test, carried));
    ours.lay_over(test.files());
    if file_checker.is_some() {
        theirs.collects = Collect::Named(vec![WRITTEN]);
    }
    if who.ignores_cpu_waits {
        // The first attempt may have spent its wall time waiting for the interactor.
        ours.job.wall += program.limits.cpu;
    }
    theirs.job.wall = ours.job.wall * if who.ignores_cpu_waits { 4 } else { 1 } + program.limits.cpu;
    // Taking turns is several times faster on one CPU than across two.
    (ours.job.pin, theirs.job.pin) = (Some(worker.cpu), Some(worker.cpu));
    let once = || run_pair(worker, [&ours, &theirs], (who, program), machine.interrupt());
    let (mut solution, mut interactor, ending) = until_sound(machine.interrupt(), once, |ran| ran.0.outcome)?;

    let Judgment { mut ruling, mut detail } =
        program.read_ruling(&worker.jury_executor, test, &interactor, carried)?;
    if let Some(judging) = file_checker
        && (ruling.verdict == Verdict::Ac || ruling.credit.is_some())
        && solution.outcome.exit == Exit::Code(0)
    {
        let mut written = Observation::default();
        if let Some(FileState::Written(content)) = interactor.files.remove(WRITTEN) {
            written.stdout = content;
        }
        let test = &Test { answer: Some(test.answer_or_empty()), ..*test };
        let checked =
            ProgramCase { judging, streams: &Streams::default(), test }.judge_observed(worker, &written)?;
        // The checker cannot give back what the interactor withheld.
        if ruling.verdict == Verdict::Ac || checked.ruling.verdict != Verdict::Ac {
            (ruling, detail.checker) = (checked.ruling, checked.detail.checker);
        }
    }
    let usage = &mut solution.outcome.usage;
    // A slow interactor earns a second, longer run, but more time would not end a flood.
    usage.starved = match ending.flooded {
        true => Duration::ZERO,
        false => usage.starved.max(interactor.outcome.usage.cpu + interactor.outcome.usage.starved),
    };
    if ending.kept_going {
        let time = show_time(Duration::from_secs(usage.wall.as_secs().max(1)));
        ruling = Ruling::new(Verdict::Tle, format!("still keeping the interactor busy after {time}"));
    }
    let rejected_first =
        ending.interactor_was_first && ruling.verdict == Verdict::Wa && ruling.credit.is_none();
    let overrules = ruling.verdict == Verdict::Je
        || rejected_first
        || solution.outcome.exit == Exit::Stopped(Stop::Asked) && usage.output <= who.limits.output;
    let mut attempt = Attempt::new(who, &mut solution, Judgment { ruling: ruling.clone(), detail });
    // A solution may crash on the end of file that a stopped interactor leaves it.
    let was_cut_short = attempt.hit_wall_limit() || attempt.ruling.verdict == Verdict::Re;
    if overrules || (ending.kept_going && was_cut_short) {
        attempt.ruling = if ruling.verdict == Verdict::Ac {
            Ruling::new(Verdict::Je, "the solution was stopped after it was accepted")
        } else {
            ruling
        };
    }
    if attempt.ruling.verdict.is_failure() {
        attempt.detail.transcript = ending.transcript.text();
        attempt.detail.hint = match attempt.ruling.verdict {
            _ if attempt.hit_wall_limit() && ending.both_waited => {
                "both sides were waiting; flush standard output after every line"
            }
            Verdict::Tle if ending.flooded => "it kept writing without reading the replies",
            Verdict::Re | Verdict::Mle => &attempt.detail.hint,
            _ => "",
        }
        .into();
    }
    Ok(attempt)
}
