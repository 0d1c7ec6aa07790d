//! Interactive runs, and whose fault it is when one fails.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::relay::{Side, relay};
use crate::build::Program;
use crate::judging::attempt::{Attempt, Candidate, Test, stage_solution};
use crate::judging::machine::{Machine, Worker};
use crate::judging::program::custom_checker::{CustomChecker, PassFiles};
use crate::judging::program::output_check::check_output;
use crate::model::judging::{Judging, Protocol};
use crate::model::limits::{Exit, Stop};
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::pipe;
use crate::text::units::show_time;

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

pub fn interact(
    machine: &Machine,
    (program, file_checker): (&CustomChecker, Option<&Judging<CustomChecker>>),
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    carried: &mut PassFiles,
) -> io::Result<Attempt> {
    let mut theirs = program.stage(worker, test, None, carried)?;
    let mut ours = stage_solution(&mut worker.sandbox, who, test)?;
    if who.is_patient() {
        // The first attempt may have spent its wall time waiting for the interactor.
        ours.wall += program.limits.cpu;
    }
    theirs.wall = ours.wall * if who.is_patient() { 4 } else { 1 } + program.limits.cpu;
    // Taking turns is several times faster on one CPU than across two.
    (ours.pin, theirs.pin) = (Some(worker.cpu), Some(worker.cpu));
    let ((our_input, to_solution), (their_input, to_interactor)) = (pipe()?, pipe()?);
    [&to_solution, &to_interactor]
        .into_iter()
        .try_for_each(|outlet| fcntl_setfl(outlet, OFlags::NONBLOCK))?;
    let interactor = Side::new(worker.checker_sandbox.start(&theirs, their_input.as_fd())?, to_solution);
    let solution = Side::new(worker.sandbox.start(&ours, our_input.as_fd())?, to_interactor);
    drop((our_input, their_input));

    let mut sides = [solution, interactor];
    let is_testlib = matches!(program.protocol, Protocol::Testlib { .. });
    let pinned = Pinned::to(worker.cpu)?;
    let ending = relay(
        &mut sides,
        if is_testlib { 0 } else { 42 },
        [who.limits.wall(), program.limits.cpu],
        machine.interrupt(),
        worker.comparer.spare(),
    )?;
    drop(pinned);
    let [solution, interactor] = sides;
    let (mut solution, interactor) = (solution.run.finish()?, interactor.run.finish()?);

    let (mut ruling, mut checker) =
        program.read_ruling(&worker.checker_sandbox, test, &interactor, carried)?;
    if let Some(file_checker) = file_checker
        && (ruling.verdict == Verdict::Ac || ruling.credit.is_some())
        && solution.outcome.exit == Exit::Code(0)
    {
        let scratch = worker.checker_sandbox.scratch()?;
        let written = scratch.files("test.out").pop().map_or("/dev/null".into(), |file| file.1);
        let checked = check_output(worker, file_checker, test, &mut File::open(written)?)?;
        // The checker cannot give back what the interactor withheld.
        if ruling.verdict == Verdict::Ac || checked.0.verdict != Verdict::Ac {
            (ruling, checker) = checked;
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
    let mut attempt =
        Attempt::new(who, &solution, ruling.clone(), Detail { checker, ..Detail::default() }, Vec::new());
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
