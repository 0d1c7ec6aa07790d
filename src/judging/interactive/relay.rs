//! The judge relays between solution and interactor, so that it can keep a transcript and decide when
//! each side learns that the other has ended.
//!
//! That settles who failed first without a race. When a solution dies, the interactor is not told
//! until it has used up what it was sent and is waiting for more. If it rejects before then, the
//! solution had already given a wrong answer.

use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};

use crate::model::limits::{Exit, Stop};
use crate::sandbox::{Interrupt, Run};
use crate::text::excerpt;

/// A side that is this far ahead of its reader waits, as it would on a pipe.
const BACKLOG: usize = 1 << 20;
/// More than this unread is not a side that waits for its turn.
const FAR_AHEAD: u64 = 4096;
/// How long the interactor may go on finding a wrong answer in what a stopped solution left.
const GRACE: Duration = Duration::from_secs(1);
/// How often to see whether the interactor is reading.
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// One side, with what it has said that the other has yet to be given.
pub struct Side<'a> {
    pub run: Run<'a>,
    backlog: Vec<u8>,
    /// The other side's input, until it is closed.
    outlet: Option<PipeWriter>,
    /// The same pipe once it is closed, only to ask what is left in it.
    leftovers: Option<OwnedFd>,
    said: u64,
    given: u64,
    last_spoke: Instant,
}

impl<'a> Side<'a> {
    pub fn new(run: Run<'a>, outlet: PipeWriter) -> Self {
        Self {
            run,
            backlog: Vec::new(),
            outlet: Some(outlet),
            leftovers: None,
            said: 0,
            given: 0,
            last_spoke: Instant::now(),
        }
    }

    fn forward(&mut self) {
        let Some(outlet) = self.outlet.as_mut().filter(|_| !self.backlog.is_empty()) else { return };
        match outlet.write(&self.backlog) {
            Ok(count) => self.given += self.backlog.drain(..count).len() as u64,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // The reader has ended.
            Err(_) => self.backlog.clear(),
        }
    }

    /// Gives the other side its end of file, which a further reader does not hold back.
    fn close_outlet(&mut self) {
        let Some(outlet) = self.outlet.take() else { return };
        if rustix::io::ioctl_fionread(&outlet).is_ok_and(|left| left > 0) {
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            self.leftovers =
                rustix::fs::open(format!("/proc/self/fd/{}", outlet.as_raw_fd()), flags, Mode::empty()).ok();
        }
    }

    /// How much of what it said the other side read, once its outlet is closed.
    fn received(&self) -> u64 {
        let left = self.leftovers.as_ref().and_then(|pipe| rustix::io::ioctl_fionread(pipe).ok());
        self.given.saturating_sub(left.unwrap_or(0))
    }

    fn has_said_all(&self) -> bool {
        self.run.has_closed_output() && self.backlog.is_empty()
    }

    /// How much of what it said the other side has yet to read.
    fn unread(&self) -> u64 {
        let in_pipe = self.outlet.as_ref().and_then(|pipe| rustix::io::ioctl_fionread(pipe).ok());
        self.backlog.len() as u64 + in_pipe.unwrap_or(0)
    }

    fn exit(&self) -> Option<Exit> {
        self.run.outcome().map(|outcome| outcome.exit)
    }
}

#[derive(Default)]
pub struct Ending {
    pub transcript: Transcript,
    /// The interactor ended without having seen the end of its input.
    pub interactor_was_first: bool,
    /// The interactor was stopped while it was still serving the solution.
    pub kept_going: bool,
    /// When the solution ended, each side had read everything and long been silent.
    pub both_waited: bool,
    /// When the solution ended, it was writing without reading the replies.
    pub flooded: bool,
}

/// Tells an interactor that works through what it is sent from one that hangs or spins.
struct Progress {
    read: u64,
    last_read: Instant,
    last_look: Instant,
}

impl Progress {
    fn look(&mut self, solution: &Side) {
        let read = solution.said.saturating_sub(solution.unread());
        self.last_look = Instant::now();
        if read > self.read && solution.outlet.is_some() {
            (self.read, self.last_read) = (read, self.last_look);
        }
    }

    /// An interactor reads in blocks, so replies to a solution that is far ahead count too.
    fn is_serving(&self, solution: &Side, interactor: &Side, lately: Duration) -> bool {
        self.last_read.elapsed() < lately
            || (interactor.last_spoke.elapsed() < lately && solution.unread() >= FAR_AHEAD)
    }
}

/// Relays until both have ended. `accepts` is the interactor's exit code for a right answer.
pub fn relay(
    sides: &mut [Side; 2],
    accepts: i32,
    [solution_wall, interactor_time]: [Duration; 2],
    interrupt: &Interrupt,
    buffer: &mut [u8],
) -> io::Result<Ending> {
    let (mut ending, started) = (Ending::default(), Instant::now());
    let mut progress = Progress { read: 0, last_read: started, last_look: started };
    let lately = || started.elapsed().min(interactor_time) / 4;
    let (mut solution_ended, mut interactor_ended, mut asked, mut was_cut) = (None, false, false, false);
    loop {
        let [solution, interactor] = &mut *sides;
        // What an interactor left unread is dropped when it ends, which is not reading.
        if progress.last_look.elapsed() > LOOK_EVERY && !interactor.run.has_closed_output() {
            progress.look(solution);
        }
        let floods = solution.backlog.len() >= BACKLOG / 2 && interactor.unread() >= FAR_AHEAD;
        if solution.exit().is_some() && solution_ended.is_none() {
            solution_ended = Some(Instant::now());
            ending.flooded |= floods;
            ending.both_waited = [&*solution, &*interactor].iter().all(|side| {
                side.outlet.is_some() && side.unread() == 0 && side.last_spoke.elapsed() > lately()
            });
        }
        if let Some(exit) = interactor.exit().filter(|_| !interactor_ended) {
            (interactor_ended, ending.interactor_was_first) = (true, solution.outlet.is_some());
            ending.kept_going = match exit {
                Exit::Stopped(Stop::Cpu | Stop::Wall) => progress.is_serving(solution, interactor, lately()),
                Exit::Stopped(Stop::Asked) => was_cut,
                _ => false,
            };
            // testlib's partial scores are not rejections.
            let is_content = [Exit::Code(accepts), Exit::Code(7)].contains(&exit);
            // The end of file may be all that it objects to, and a crash or an overrun to come is the cause.
            let answers_end_of_file = !ending.interactor_was_first && matches!(exit, Exit::Code(_));
            if !is_content && !answers_end_of_file {
                solution.run.stop()?;
            }
        }
        let is_overdue = match solution.exit() {
            Some(Exit::Stopped(_)) => solution_ended.is_some_and(|at| at.elapsed() > GRACE),
            Some(_) => false,
            // A second run has longer, which a flood must not use up.
            None => floods && started.elapsed() > solution_wall + GRACE,
        };
        if !(interactor_ended || was_cut)
            && is_overdue
            && solution.unread() >= FAR_AHEAD
            && progress.is_serving(solution, interactor, lately().min(GRACE / 2))
        {
            was_cut = true;
            ending.flooded |= floods;
            interactor.run.stop()?;
        }
        if interactor.has_said_all() {
            interactor.close_outlet();
        }
        if solution.has_said_all() {
            // An output also closes when its program crashes, just before the crash is known.
            if solution.exit() == Some(Exit::Code(0)) || interactor.run.is_idle() {
                solution.outlet = None;
            } else if !std::mem::replace(&mut asked, true) {
                interactor.run.ask_when_idle()?;
            }
        }
        if sides.iter().all(|side| side.run.is_over()) {
            sides[1].close_outlet();
            ending.transcript.keep_received(sides[1].received());
            return Ok(ending);
        }
        exchange(sides, interrupt, &mut ending.transcript, buffer)?;
    }
}

/// Waits until something happens, and passes on what was said.
fn exchange(
    sides: &mut [Side; 2],
    interrupt: &Interrupt,
    transcript: &mut Transcript,
    buffer: &mut [u8],
) -> io::Result<()> {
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
        if count > 0 {
            transcript.record(speaker, side.said, &buffer[..count]);
            side.backlog.extend(&buffer[..count]);
            (side.said, side.last_spoke) = (side.said + count as u64, Instant::now());
        }
        side.forward();
    }
    Ok(())
}

/// The first and the last lines of a conversation.
#[derive(Default)]
pub struct Transcript {
    /// The speaker, how many bytes they had said before the line, and the line.
    lines: Vec<(usize, u64, Vec<u8>)>,
    /// How many lines stand before the gap, if there is one.
    head: Option<usize>,
}

impl Transcript {
    const EACH_END: usize = 10;
    const WIDTH: usize = 100;

    /// Passes over the middle of a flood, since the solution's clock runs while the judge is busy.
    pub fn record(&mut self, speaker: usize, said: u64, bytes: &[u8]) {
        let head = memchr::memchr_iter(b'\n', bytes).nth(Self::EACH_END).map_or(bytes.len(), |at| at + 1);
        let (head, rest) = bytes.split_at(head);
        let tail = memchr::memrchr_iter(b'\n', rest).nth(Self::EACH_END).map_or(0, |at| at + 1);
        let mut at = 0;
        for piece in [head, &rest[tail..]].iter().flat_map(|part| part.split_inclusive(|&byte| byte == b'\n'))
        {
            if at == head.len() {
                at += tail;
            }
            match self.lines.last_mut() {
                Some((last, _, line)) if *last == speaker && !line.ends_with(b"\n") => line.extend(piece),
                _ => self.lines.push((speaker, said + at as u64, piece.to_vec())),
            }
            at += piece.len();
            if let Some((.., line)) = self.lines.last_mut().filter(|(.., line)| line.len() > Self::WIDTH + 2)
            {
                line.drain(Self::WIDTH + 1..line.len() - 1);
            }
            if self.lines.len() > 2 * Self::EACH_END {
                self.lines.remove(Self::EACH_END);
                self.head = Some(Self::EACH_END);
            }
        }
    }

    /// Drops the interactor's lines that start beyond the bytes that the solution read.
    pub fn keep_received(&mut self, received: u64) {
        let is_received = |(speaker, start, _): &(usize, u64, Vec<u8>)| *speaker == 0 || *start < received;
        self.head =
            self.head.map(|head| self.lines.iter().take(head).filter(|line| is_received(line)).count());
        self.lines.retain(is_received);
    }

    pub fn text(&self) -> String {
        let line = |(index, (speaker, _, line)): (usize, &(usize, u64, Vec<u8>))| {
            let gap = if self.head == Some(index) { "…\n" } else { "" };
            format!("{gap}{} {}\n", [">", "<"][*speaker], excerpt(line, Self::WIDTH, 1))
        };
        self.lines.iter().enumerate().map(line).collect()
    }
}
