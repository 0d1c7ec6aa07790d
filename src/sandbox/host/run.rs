//! A program while it runs: its output as a stream, then its outcome.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, fchmod};
use rustix::io::Errno;

use super::config::SandboxConfig;
use super::disguise::Disguising;
use super::helper::{Helper, Identity};
use super::pause;
use super::recording::{Recording, keep};
use crate::model::limits::{Exit, Limits, Outcome, Stop, Usage};
use crate::sandbox::protocol::{Reply, ToRunner};
use crate::text::units::Bytes;

/// Kept from each end of standard error.
pub const STDERR_KEPT: usize = 8 << 10;

/// Most runs end sooner than this with less output than a pipe holds. Until then the judge waits
/// for the outcome alone, which saves being woken for every write.
const QUIET_START: Duration = Duration::from_millis(4);

/// A pipe that a program under another user id can open again as `/dev/stdin` or `/dev/stdout`.
pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    fchmod(&reader, Mode::from_raw_mode(0o666))?;
    Ok((reader, writer))
}

/// The error of a run that says nothing of its program. The caller runs it again.
#[derive(Debug)]
pub struct Repeat;

impl Repeat {
    pub fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Self>())
    }
}

impl std::fmt::Display for Repeat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the run was paused each time that it was tried; run the judge again")
    }
}

impl std::error::Error for Repeat {}

pub struct Finished {
    pub outcome: Outcome,
    /// Its start and its end.
    pub stderr: Vec<u8>,
}

/// What a run needs to know of its job.
pub(in crate::sandbox) struct Terms {
    pub limits: Limits,
    pub renewals: u32,
    /// The part of its CPU time that only a slow start of its server has added.
    pub overcharged: Duration,
    pub is_solution: bool,
    pub answers_by_code: bool,
    pub started: Instant,
    /// Where it is traced.
    pub identity: Option<Identity>,
}

pub struct Run<'a> {
    helper: &'a mut Helper,
    config: &'a SandboxConfig,
    /// `None` once drained to its end.
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    stderr_kept: Vec<u8>,
    recording: Option<&'a mut Recording>,
    printed: u64,
    terms: Terms,
    was_stopped: bool,
    needs_redirection: bool,
    disguising: Disguising,
    waited: bool,
    idle: bool,
    outcome: Option<Outcome>,
}

impl<'a> Run<'a> {
    pub(in crate::sandbox) fn new(
        helper: &'a mut Helper,
        config: &'a SandboxConfig,
        stdout: PipeReader,
        stderr: PipeReader,
        terms: Terms,
        recording: Option<&'a mut Recording>,
    ) -> Self {
        Self {
            recording,
            disguising: Disguising::new(helper.disguise.clone()),
            helper,
            config,
            stdout: Some(stdout),
            stderr: Some(stderr),
            stderr_kept: Vec::new(),
            printed: 0,
            terms,
            was_stopped: false,
            needs_redirection: false,
            waited: false,
            idle: false,
            outcome: None,
        }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Whether the run has ended and all its output has been read.
    pub fn is_over(&self) -> bool {
        self.outcome.is_some() && self.stdout.is_none()
    }

    /// Whether all its output has been read, though it may still be running.
    pub fn has_closed_output(&self) -> bool {
        self.stdout.is_none()
    }

    /// Whether the program has been blocked for a while, since [`Self::ask_when_idle`].
    pub fn is_idle(&self) -> bool {
        self.idle
    }

    pub fn ask_when_idle(&self) -> io::Result<()> {
        self.helper.runner.send(&ToRunner::ReportIdle, &[])
    }

    /// Reads a terminal's output until the program waits for input. Returns whether it does, and has not ended.
    pub fn read_until_waiting(&mut self, output: &mut Vec<u8>) -> io::Result<bool> {
        let start = output.len();
        let waits = self.read_plainly_until_waiting(output);
        self.disguising.disguise.apply(output, start);
        waits
    }

    fn read_plainly_until_waiting(&mut self, output: &mut Vec<u8>) -> io::Result<bool> {
        let mut buffer = [0; 4 << 10];
        while !self.idle && self.outcome.is_none() {
            // A terminal holds too little for a quiet start.
            self.waited = true;
            let ready = self.wait()?;
            let count = self.attend(ready, &mut buffer)?;
            output.extend(&buffer[..count]);
        }
        while self.outcome.is_none() {
            let [_, stderr, stdout] = self.descriptors();
            let mut polled = [stderr, stdout].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut polled, Some(&Timespec::default())))?;
            let [stderr, stdout] = polled.map(|fd| !fd.revents().is_empty());
            let count = self.attend([false, stderr, stdout], &mut buffer)?;
            output.extend(&buffer[..count]);
            if count == 0 && !stderr {
                return Ok(true);
            }
        }
        self.read_to_end(output)?;
        while self.read_stderr()? {}
        Ok(false)
    }

    /// Returns whether the program has taken over the terminal's editing, and so shows what is typed itself.
    pub fn type_in(&mut self, bytes: &[u8]) -> io::Result<bool> {
        let Some(terminal) = &self.stdout else { return Ok(false) };
        let echoes =
            !rustix::termios::tcgetattr(terminal)?.local_modes.contains(rustix::termios::LocalModes::ICANON);
        std::fs::File::from(terminal.as_fd().try_clone_to_owned()?).write_all(bytes)?;
        self.idle = false;
        self.ask_when_idle().map(|()| echoes)
    }

    /// What it has written to standard error since the last call.
    pub fn take_stderr(&mut self) -> Vec<u8> {
        self.disguising.disguise.apply(&mut self.stderr_kept, 0);
        std::mem::take(&mut self.stderr_kept)
    }

    /// For a run whose errors went to its terminal.
    pub fn keep_as_stderr(&mut self, last_words: &[u8]) {
        self.stderr_kept = last_words[last_words.len().saturating_sub(STDERR_KEPT)..].into();
    }

    pub fn stderr(&self) -> &[u8] {
        &self.stderr_kept
    }

    /// Starts the limits on time afresh.
    pub fn renew(&self) -> io::Result<()> {
        self.helper.runner.send(&ToRunner::Renew, &[])
    }

    pub fn stop(&self) -> io::Result<()> {
        self.helper.runner.send(&ToRunner::Stop, &[])
    }

    /// Discards the rest of the output, and waits for the end.
    pub fn finish(mut self) -> io::Result<Finished> {
        if !self.is_over() {
            io::copy(&mut self, &mut io::sink())?;
        }
        while self.read_stderr()? {}
        let mut outcome = self.outcome.ok_or_else(|| io::Error::other("the run has no outcome"))?;
        outcome.usage.output = Bytes(self.printed);
        if self.needs_redirection {
            return Err(io::Error::other(Repeat));
        }
        // A solution's verdict may show that no harm was done, and so does a build's success.
        let may_be_harmed =
            !self.terms.is_solution && (self.terms.answers_by_code || outcome.exit != Exit::Code(0));
        outcome.usage.refusal.filter(|_| may_be_harmed).map_or(Ok(()), |refusal| Err(refusal.as_error()))?;
        self.disguising.disguise.apply(&mut self.stderr_kept, 0);
        self.rule_out_pause(&outcome)?;
        self.rule_out_surroundings(&outcome)?;
        Ok(Finished { outcome, stderr: self.stderr_kept })
    }

    /// Fails with [`Repeat`] where a pause may be why the run was out of time.
    fn rule_out_pause(&mut self, outcome: &Outcome) -> io::Result<()> {
        let waited = outcome.exit == Exit::Stopped(Stop::Wall);
        // A virtual machine may charge its pause to whichever process was running.
        let is_late = waited || outcome.usage.cpu > self.terms.limits.cpu;
        // Nothing tells who stopped a program, so it is excused once. A solution is run again as starved.
        let excused = waited && self.was_stopped && !self.terms.is_solution && !self.helper.excused_stop;
        self.helper.excused_stop = excused;
        if excused || is_late && pause::happened_since(self.terms.started) {
            return Err(io::Error::other(Repeat));
        }
        Ok(())
    }

    /// Fails where the judge's shell may be why the run did.
    fn rule_out_surroundings(&self, outcome: &Outcome) -> io::Result<()> {
        match outcome.exit {
            Exit::Code(code) if code == 0 || self.terms.answers_by_code => return Ok(()),
            _ => {}
        }
        let in_all = self.terms.limits.with_time_factor(f64::from(self.terms.renewals + 1));
        let limits = self.config.inherited.iter().filter(|limit| limit.may_explain(&in_all, outcome));
        let causes: Vec<_> = limits.map(ToString::to_string).collect();
        if causes.is_empty() {
            return Ok(());
        }
        let message = format!("it failed, perhaps only because {}", causes.join(", or because "));
        Err(io::Error::new(io::ErrorKind::Unsupported, message))
    }

    /// The descriptors to poll for [`Self::attend`]: the helper, standard error and standard output.
    /// One that has nothing more to say is replaced by the interrupt, which is polled in any case.
    pub fn descriptors(&self) -> [BorrowedFd<'_>; 3] {
        let interrupt = self.config.interrupt.as_fd();
        let helper = if self.outcome.is_none() { self.helper.runner.as_fd() } else { interrupt };
        let [stderr, stdout] =
            [&self.stderr, &self.stdout].map(|pipe| pipe.as_ref().map_or(interrupt, AsFd::as_fd));
        [helper, stderr, stdout]
    }

    /// Serves those of [`Self::descriptors`] that are `ready`, and returns how much output it read.
    pub fn attend(&mut self, ready: [bool; 3], buffer: &mut [u8]) -> io::Result<usize> {
        if self.config.interrupt.is_raised() {
            return Err(io::Error::other("interrupted"));
        }
        if ready[0] && self.outcome.is_none() {
            self.read_reply()?;
        }
        if ready[1] {
            self.read_stderr()?;
        }
        if ready[2] { self.read_stdout(buffer) } else { Ok(0) }
    }

    fn read_reply(&mut self) -> io::Result<()> {
        let reply = self.helper.runner.reply();
        let out_of_memory = self.helper.cgroup.as_mut().is_some_and(|cgroup| cgroup.killed_for_memory());
        match reply {
            Ok((
                Reply::Done { mut outcome, scratch_used, was_stopped, server_is_spent, needs_redirection },
                _,
            )) => {
                if out_of_memory {
                    outcome.exit = Exit::Stopped(Stop::Memory);
                }
                outcome.usage.cpu = outcome.usage.cpu.saturating_sub(self.terms.overcharged);
                self.helper.scratch_used |= scratch_used;
                self.helper.server_is_spent = server_is_spent;
                self.helper.broken = false;
                self.needs_redirection = needs_redirection;
                if needs_redirection {
                    self.helper.redirects = self.terms.identity.take();
                }
                self.was_stopped = was_stopped;
                self.outcome = Some(outcome);
            }
            Ok(_) => self.idle = true,
            // The kernel may pick the runner when memory that no process maps fills the cgroup.
            Err(_) if out_of_memory => {
                let usage = Usage { wall: self.terms.started.elapsed(), ..Usage::default() };
                self.outcome = Some(Outcome { exit: Exit::Stopped(Stop::Memory), usage });
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn read_stdout(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = read_or_close(&mut self.stdout, buffer)?;
        self.recording.iter_mut().for_each(|recording| keep(&mut recording.stdout, &buffer[..count]));
        let before = self.printed;
        self.printed += count as u64;
        if self.printed > self.terms.limits.output.0 {
            if before <= self.terms.limits.output.0 && self.outcome.is_none() {
                self.stop()?;
            }
            return Ok(0);
        }
        if before < 1 << 16
            && self.printed >= 1 << 16
            && let Some(pipe) = &self.stdout
        {
            // Fewer switches for a large output. The kernel may refuse, which only costs time.
            let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
        }
        Ok(count)
    }

    /// Whether there was anything to read.
    fn read_stderr(&mut self) -> io::Result<bool> {
        let mut buffer = [0; 4 << 10];
        let count = read_or_close(&mut self.stderr, &mut buffer)?;
        self.recording.iter_mut().for_each(|recording| keep(&mut recording.stderr, &buffer[..count]));
        self.stderr_kept.extend(&buffer[..count]);
        if self.stderr_kept.len() > 2 * STDERR_KEPT {
            self.stderr_kept.drain(STDERR_KEPT..self.stderr_kept.len() - STDERR_KEPT);
        }
        Ok(count > 0)
    }

    fn wait(&mut self) -> io::Result<[bool; 3]> {
        let first = !std::mem::replace(&mut self.waited, true);
        let [helper, stderr, stdout] = self.descriptors();
        let mut polled = [self.config.interrupt.as_fd(), helper, stderr, stdout]
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        let quiet = Timespec::try_from(QUIET_START).ok().filter(|_| first);
        match poll(&mut polled[..if first { 2 } else { 4 }], quiet.as_ref()) {
            Ok(_) | Err(Errno::INTR) => Ok([1, 2, 3].map(|index| !polled[index].revents().is_empty())),
            Err(error) => Err(error.into()),
        }
    }
}

/// Standard output, which ends when the run has ended. Output past the limit is dropped.
impl Read for Run<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut disguising = std::mem::take(&mut self.disguising);
        let count = if buffer.is_empty() {
            Ok(0)
        } else {
            disguising.read(buffer, |buffer| self.read_plainly(buffer))
        };
        self.disguising = disguising;
        count
    }
}

impl Run<'_> {
    fn read_plainly(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.is_over() {
            let count = if self.outcome.is_some() {
                self.read_stdout(buffer)?
            } else {
                let ready = self.wait()?;
                self.attend(ready, buffer)?
            };
            if count > 0 {
                return Ok(count);
            }
        }
        Ok(0)
    }
}

/// Called only when the pipe is ready or its writers are dead or dying, so it cannot hang.
fn read_or_close(pipe: &mut Option<PipeReader>, buffer: &mut [u8]) -> io::Result<usize> {
    let Some(reader) = pipe else { return Ok(0) };
    let count = match rustix::io::retry_on_intr(|| rustix::io::read(&*reader, &mut *buffer)) {
        // How a terminal ends.
        Err(Errno::IO) => 0,
        count => count?,
    };
    if count == 0 {
        *pipe = None;
    }
    Ok(count)
}
