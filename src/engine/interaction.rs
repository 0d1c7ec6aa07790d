//! Interactive runs. The judge relays between solution and interactor, so that it can keep a
//! transcript and decide when each side learns that the other has ended.
//!
//! That settles who failed first without a race. When a solution dies, the interactor is not told
//! until it has used up what it was sent and is waiting for more. If it rejects before then, the
//! solution had already given a wrong answer.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::attempt::{Attempt, Candidate, Test, stage_solution};
use super::custom_checker::{CustomChecker, PassFiles};
use super::output_check::check_output;
use super::pool::{Engine, Worker};
use super::transcript::Transcript;
use crate::build::Program;
use crate::model::judging::{Judging, Protocol};
use crate::model::limits::{Exit, Stop};
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{Interrupt, Run, pipe};

/// A side that is this far ahead of its reader waits, as it would on a pipe.
const BACKLOG: usize = 1 << 20;

/// One side, with what it has said that the other has yet to be given.
struct Side<'a> {
    run: Run<'a>,
    backlog: Vec<u8>,
    /// The other side's input, until it is closed.
    outlet: Option<PipeWriter>,
}

impl Side<'_> {
    fn forward(&mut self) {
        let Some(outlet) = self.outlet.as_mut().filter(|_| !self.backlog.is_empty()) else { return };
        match outlet.write(&self.backlog) {
            Ok(count) => drop(self.backlog.drain(..count)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // The reader has ended.
            Err(_) => self.backlog.clear(),
        }
    }

    fn has_said_all(&self) -> bool {
        self.run.is_over() && self.backlog.is_empty()
    }
}

/// Relays until both have ended. Returns whether the interactor ended without having seen the end
/// of its input.
fn relay(
    sides: &mut [Side; 2],
    accepts: i32,
    interrupt: &Interrupt,
    transcript: &mut Transcript,
    buffer: &mut [u8],
) -> io::Result<bool> {
    let (mut ended_first, mut asked) = (None, false);
    loop {
        let [solution, interactor] = &mut *sides;
        if let Some(outcome) = interactor.run.outcome().filter(|_| ended_first.is_none()) {
            ended_first = Some(solution.outlet.is_some());
            // testlib's partial scores are not rejections.
            if ![Exit::Code(accepts), Exit::Code(7)].contains(&outcome.exit) {
                solution.run.stop()?;
            }
        }
        if interactor.has_said_all() {
            interactor.outlet = None;
        }
        if solution.has_said_all() {
            let ended_well = solution.run.outcome().is_some_and(|outcome| outcome.exit == Exit::Code(0));
            if ended_well || interactor.run.is_idle() {
                solution.outlet = None;
            } else if !std::mem::replace(&mut asked, true) {
                interactor.run.ask_when_idle()?;
            }
        }
        if sides.iter().all(|side| side.run.is_over()) {
            return Ok(ended_first == Some(true));
        }
        let mut polled = Vec::with_capacity(8);
        for side in &*sides {
            let [helper, stderr, stdout] = side.run.descriptors();
            let stdout = if side.backlog.len() < BACKLOG { stdout } else { interrupt.as_fd() };
            polled.extend([helper, stderr, stdout].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)));
            polled.push(match side.outlet.as_ref().filter(|_| !side.backlog.is_empty()) {
                Some(outlet) => PollFd::new(outlet, PollFlags::OUT),
                None => PollFd::new(interrupt, PollFlags::IN),
            });
        }
        rustix::io::retry_on_intr(|| poll(&mut polled, None))?;
        let ready: Vec<bool> = polled.iter().map(|fd| !fd.revents().is_empty()).collect();
        for (speaker, (side, ready)) in sides.iter_mut().zip(ready.chunks(4)).enumerate() {
            let count = side.run.attend([ready[0], ready[1], ready[2]], buffer)?;
            transcript.record(speaker, &buffer[..count]);
            side.backlog.extend(&buffer[..count]);
            side.forward();
        }
    }
}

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
    engine: &Engine,
    (program, file_checker): (&CustomChecker, Option<&Judging<CustomChecker>>),
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    patient: bool,
    carried: &mut PassFiles,
) -> io::Result<Attempt> {
    let mut theirs = program.stage(worker, test, None, carried)?;
    let mut ours = stage_solution(&mut worker.sandbox, who, test, patient)?;
    if patient {
        // The first attempt may have spent its wall time waiting for the interactor.
        ours.wall += program.limits.cpu;
    }
    theirs.wall = ours.wall * if patient { 4 } else { 1 } + program.limits.cpu;
    // Taking turns is several times faster on one CPU than across two.
    (ours.pin, theirs.pin) = (Some(worker.cpu), Some(worker.cpu));
    let ((our_input, to_solution), (their_input, to_interactor)) = (pipe()?, pipe()?);
    [&to_solution, &to_interactor]
        .into_iter()
        .try_for_each(|outlet| fcntl_setfl(outlet, OFlags::NONBLOCK))?;
    let interactor = Side {
        run: worker.checker_sandbox.start(&theirs, their_input.as_fd())?,
        backlog: Vec::new(),
        outlet: Some(to_solution),
    };
    let solution = Side {
        run: worker.sandbox.start(&ours, our_input.as_fd())?,
        backlog: Vec::new(),
        outlet: Some(to_interactor),
    };
    drop((our_input, their_input));

    let (mut sides, mut transcript) = ([solution, interactor], Transcript::default());
    let is_testlib = matches!(program.protocol, Protocol::Testlib { .. });
    let pinned = Pinned::to(worker.cpu)?;
    let ended_first = relay(
        &mut sides,
        if is_testlib { 0 } else { 42 },
        engine.interrupt(),
        &mut transcript,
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
    usage.starved = usage.starved.max(interactor.outcome.usage.cpu + interactor.outcome.usage.starved);
    let rejected_first = ended_first && ruling.verdict == Verdict::Wa && ruling.credit.is_none();
    let overrules = ruling.verdict == Verdict::Je
        || rejected_first
        || solution.outcome.exit == Exit::Stopped(Stop::Asked) && usage.output <= who.limits.output;
    let mut attempt =
        Attempt::new(who, &solution, ruling.clone(), Detail { checker, ..Detail::default() }, Vec::new());
    if overrules {
        attempt.ruling = if ruling.verdict == Verdict::Ac {
            Ruling::new(Verdict::Je, "the solution was stopped after it was accepted")
        } else {
            ruling
        };
    }
    if attempt.ruling.verdict.is_failure() {
        attempt.detail.transcript = transcript.text();
        attempt.detail.hint = match attempt.hit_wall_limit() {
            true => "both sides were waiting; flush standard output after every line".into(),
            false => String::new(),
        };
    }
    Ok(attempt)
}
