//! Interactive runs. The judge relays between solution and interactor, so that it can keep a
//! transcript and decide when each side learns that the other has ended.
//!
//! That settles who failed first without a race. When a solution dies, the interactor is not told
//! until it has used up what it was sent and is waiting for more. If it rejects before then, the
//! solution had already given a wrong answer.

use std::fs::File;
use std::io::{
    PipeWriter, Write, {self},
};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::attempt::{Attempt, Candidate, Test, stage_solution};
use super::jury::Jury;
use super::pool::Worker;
use super::referee::Carried;
use crate::model::limits::{Exit, Stop};
use crate::model::problem::Protocol;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{Interrupt, Run, pipe};
use crate::text::excerpt;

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

/// The first and the last lines of a conversation.
#[derive(Default)]
struct Transcript {
    lines: Vec<(usize, Vec<u8>)>,
    was_cut: bool,
}

impl Transcript {
    const EACH_END: usize = 10;
    const WIDTH: usize = 100;

    /// Passes over the middle of a flood, since the solution's clock runs while the judge is busy.
    fn record(&mut self, speaker: usize, bytes: &[u8]) {
        let head = memchr::memchr_iter(b'\n', bytes).nth(Self::EACH_END).map_or(bytes.len(), |at| at + 1);
        let (head, rest) = bytes.split_at(head);
        let tail = memchr::memrchr_iter(b'\n', rest).nth(Self::EACH_END).map_or(0, |at| at + 1);
        for piece in [head, &rest[tail..]].iter().flat_map(|part| part.split_inclusive(|&byte| byte == b'\n'))
        {
            match self.lines.last_mut() {
                Some((last, line)) if *last == speaker && !line.ends_with(b"\n") => line.extend(piece),
                _ => self.lines.push((speaker, piece.to_vec())),
            }
            if let Some((_, line)) = self.lines.last_mut().filter(|(_, line)| line.len() > Self::WIDTH + 2) {
                line.drain(Self::WIDTH + 1..line.len() - 1);
            }
            if self.lines.len() > 2 * Self::EACH_END {
                self.lines.remove(Self::EACH_END);
                self.was_cut = true;
            }
        }
    }

    fn text(&self) -> String {
        let line = |(index, (speaker, line)): (usize, &(usize, Vec<u8>))| {
            let gap = if self.was_cut && index == Self::EACH_END { "…\n" } else { "" };
            format!("{gap}{} {}\n", [">", "<"][*speaker], excerpt(line, Self::WIDTH, 1))
        };
        self.lines.iter().enumerate().map(line).collect()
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

impl Jury<'_> {
    pub(super) fn converse(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        patient: bool,
        carried: &mut Carried,
    ) -> io::Result<Attempt> {
        let seat =
            self.interactor.as_ref().ok_or_else(|| io::Error::other("the problem has no interactor"))?;
        let mut theirs = self.brief(worker, seat, test, None, carried)?;
        let mut ours = stage_solution(&mut worker.sandbox, who, test, patient)?;
        if patient {
            // The first attempt may have spent its wall time waiting for the interactor.
            ours.wall += self.problem.helper_limits.cpu;
        }
        theirs.wall = ours.wall * if patient { 4 } else { 1 } + self.problem.helper_limits.cpu;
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
        let is_testlib = matches!(seat.0.protocol, Protocol::Testlib { .. });
        let pinned = Pinned::to(worker.cpu)?;
        let ended_first = relay(
            &mut sides,
            if is_testlib { 0 } else { 42 },
            self.engine.interrupt(),
            &mut transcript,
            worker.comparer.spare(),
        )?;
        drop(pinned);
        let [solution, interactor] = sides;
        let (mut solution, interactor) = (solution.run.finish()?, interactor.run.finish()?);

        let (mut word, mut checker) =
            self.debrief(&worker.checker_sandbox, seat.0, test, &interactor, carried)?;
        if self.problem.checks_interactor_file
            && (word.verdict == Verdict::Ac || word.credit.is_some())
            && solution.outcome.exit == Exit::Code(0)
        {
            let scratch = worker.checker_sandbox.scratch()?;
            let written = scratch.files("test.out").pop().map_or("/dev/null".into(), |file| file.1);
            let checked = self.rule_on(worker, test, &mut File::open(written)?)?;
            // The checker cannot give back what the interactor withheld.
            if word.verdict == Verdict::Ac || checked.0.verdict != Verdict::Ac {
                (word, checker) = checked;
            }
        }
        let usage = &mut solution.outcome.usage;
        usage.starved = usage.starved.max(interactor.outcome.usage.cpu + interactor.outcome.usage.starved);
        let rejected_first = ended_first && word.verdict == Verdict::Wa && word.credit.is_none();
        let overrules = word.verdict == Verdict::Je
            || rejected_first
            || solution.outcome.exit == Exit::Stopped(Stop::Asked) && usage.output <= who.limits.output;
        let mut attempt =
            Attempt::new(who, &solution, word.clone(), Detail { checker, ..Detail::default() }, Vec::new());
        if overrules {
            attempt.ruling = if word.verdict == Verdict::Ac {
                Ruling::new(Verdict::Je, "the solution was stopped after it was accepted")
            } else {
                word
            };
        }
        if attempt.ruling.verdict.is_failure() {
            attempt.detail.transcript = transcript.text();
            attempt.detail.hint = match attempt.met_the_wall() {
                true => "both sides were waiting; flush standard output after every line".into(),
                false => String::new(),
            };
        }
        Ok(attempt)
    }
}
