//! The one place that stages a run, starts it warm or cold, and tries it again.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use super::data::Output;
use super::execution::Execution;
use super::folder::{collect, snapshot, stage};
use super::instrument::{FileWatch, Instrument};
use super::observation::Observation;
use super::warm::{Demand, WarmOption};
use crate::model::limits::{Exit, Outcome, Stop};
use crate::model::warm::WarmPlan;
use crate::sandbox::Level;
use crate::sandbox::{Finished, Interrupt, Job, Repeat, Run, Sandbox, SandboxConfig, Scratch};

/// Makes one run at a time. Its sandboxes cost nothing until they are used.
pub struct Executor {
    sandbox: Sandbox,
    /// Keeps a started runtime, which builds and cold runs would end.
    warm_sandbox: Sandbox,
    /// Earlier ones of those, the latest last. Students differ in what they import, and so in their server.
    idle_sandboxes: Vec<Sandbox>,
    demand: Demand,
    watch: FileWatch,
    buffer: Vec<u8>,
}

impl Executor {
    pub fn new(sandbox: Sandbox) -> Self {
        let warm_sandbox = Sandbox::new(Arc::clone(sandbox.config()));
        Self {
            sandbox,
            warm_sandbox,
            idle_sandboxes: Vec::new(),
            demand: Demand::default(),
            watch: FileWatch::default(),
            buffer: vec![0; 128 << 10],
        }
    }

    pub fn config(&self) -> &Arc<SandboxConfig> {
        self.sandbox.config()
    }

    /// The working folder as the last cold run left it.
    pub fn folder(&self) -> io::Result<Scratch> {
        self.sandbox.scratch()
    }

    /// An error is the judge's own. Whatever the program does is in the observation.
    pub fn observe(&mut self, execution: &Execution) -> io::Result<Observation> {
        self.observe_unmasked(execution)?.masked(&execution.masks)
    }

    fn observe_unmasked(&mut self, execution: &Execution) -> io::Result<Observation> {
        let Some(typing) = &execution.typing else {
            let (stdout, seen) = self.stream(execution, |run| Output::read(run.take(execution.keeps)))?;
            let Some(as_rows) = execution.as_rows else { return Ok(Observation { stdout, ..seen }) };
            let has_check = !execution.input.head(1 << 16)?.trim_ascii().is_empty();
            return Ok(Observation { stdout: as_rows(&stdout.bytes()?, has_check).into(), ..seen });
        };
        let input = typing.lines_of(execution.input)?;
        let ((printed, conversation), mut seen) =
            self.stream(execution, |run| typing.converse(run, &input))?;
        seen.outcome.exit = conversation.exit(seen.outcome.exit);
        Ok(Observation { stdout: printed.into(), conversation: Some(conversation), ..seen })
    }

    /// As [`Self::observe`], but `read` takes standard output as it arrives, anew for each try.
    pub fn stream<T>(
        &mut self,
        execution: &Execution,
        mut read: impl FnMut(&mut Run) -> io::Result<T>,
    ) -> io::Result<(T, Observation)> {
        let warm =
            execution.warm.as_ref().filter(|_| execution.typing.is_none() && execution.instrument.is_none());
        if let Some(ran) = warm.and_then(|warm| self.try_warm(warm, execution, &mut read)) {
            return Ok(ran);
        }
        let config = Arc::clone(self.config());
        let once = || self.stream_once(execution, &mut read);
        let ran = until_sound(&config.interrupt, once, |ran| ran.1.outcome)?;
        warm.inspect(|warm| warm.learn_from_cold(&ran.1));
        Ok(ran)
    }

    /// For many tests in one run. Each solution has only a few such runs, so the executor learns from them all.
    pub fn stream_warm_or_once<T>(
        &mut self,
        execution: &Execution,
        mut read: impl FnMut(&mut Run) -> io::Result<T>,
    ) -> io::Result<(T, Observation)> {
        // At that level each solution would start a server of its own.
        let may_gain = self.config().level != Level::User && self.demand.overlong_suites < MOST_OVERLONG;
        if let Some(warm) = execution.warm.as_ref().filter(|_| may_gain && execution.instrument.is_none()) {
            let ran = self.try_warm(warm, execution, &mut read);
            let failed = i8::from(warm.has_had_a_setback()) - i8::from(ran.is_some());
            self.demand.overlong_suites = self.demand.overlong_suites.saturating_add_signed(failed);
            if let Some(ran) = ran {
                return Ok(ran);
            }
        }
        self.stream_once(execution, read)
    }

    /// One cold try, for a caller that has another way to go on.
    pub fn stream_once<T>(
        &mut self,
        execution: &Execution,
        read: impl FnOnce(&mut Run) -> io::Result<T>,
    ) -> io::Result<(T, Observation)> {
        let input = execution.input.sealed(&mut self.buffer)?;
        let mut run = self.start(execution, input.as_fd())?;
        // The program now runs while the judge does its own share of the work.
        drop(input);
        let output = read(&mut run)?;
        let finished = run.finish()?;
        Ok((output, self.complete(execution, finished)?))
    }

    /// For a caller that feeds the run itself, and then calls [`Self::complete`].
    pub fn start(&mut self, execution: &Execution, stdin: BorrowedFd) -> io::Result<Run<'_>> {
        let instrumented = execution.instrument.and_then(|instrument| instrument.job(&execution.job));
        let job = instrumented.as_ref().unwrap_or(&execution.job);
        Instrument::attach(execution.instrument, &mut self.sandbox);
        // An untouched folder serves again.
        if !execution.files.is_empty() || execution.inherits.is_some() {
            let staged = stage(&mut self.sandbox, job, execution)
                .and_then(|scratch| self.watch.begin(execution.instrument, &scratch, &execution.files));
            // No later run may find half of these files.
            staged.inspect_err(|_| self.sandbox = Sandbox::new(Arc::clone(self.config())))?;
        }
        if let Some(typing) = &execution.typing {
            self.sandbox.start_on_terminal(job, typing.shows_errors)
        } else {
            self.sandbox.start(job, stdin)
        }
    }

    /// The observation of the run that has just ended, with its files and the instrument's findings.
    pub fn complete(&mut self, execution: &Execution, finished: Finished) -> io::Result<Observation> {
        let mut seen =
            Observation { outcome: finished.outcome, stderr: finished.stderr, ..Observation::default() };
        if matches!(seen.outcome.exit, Exit::Code(_)) || execution.typing.is_some() {
            seen.files = collect(&self.sandbox, execution)?;
        }
        if let Some(instrument) = execution.instrument {
            seen.files.retain(|name, _| !instrument.leaves(name));
            seen.measured = instrument.measure(&mut self.sandbox, &mut self.watch)?;
        }
        if execution.bequeaths && matches!(seen.outcome.exit, Exit::Code(_) | Exit::Stopped(Stop::Asked)) {
            seen.measured.folder = Some(snapshot(&self.sandbox, execution)?);
        }
        Ok(seen)
    }

    /// `None` where the run has to be cold. So every TLE, MLE, OLE and signal comes from a cold run.
    fn try_warm<T>(
        &mut self,
        warm: &WarmOption,
        execution: &Execution,
        read: impl FnOnce(&mut Run) -> io::Result<T>,
    ) -> Option<(T, Observation)> {
        if !warm.is_worth_trying(execution.input, &mut self.demand) {
            return None;
        }
        if self
            .warm_up(warm.job.clone(), &warm.warmth.plan, |job| warm.servers.server_job(warm.warmth, job))
            .is_err()
        {
            warm.give_up();
            return None;
        }
        let ran = self.stream_warm(execution, read).ok().filter(|ran| warm.may_stand(&ran.1));
        if ran.is_none() {
            warm.note_setback();
        }
        ran
    }

    /// Has a server ready for `job`. If one has to be started, `as_server` makes its job.
    pub fn warm_up(
        &mut self,
        job: Job,
        plan: &WarmPlan,
        as_server: impl FnOnce(Job) -> io::Result<Job>,
    ) -> io::Result<()> {
        if !self.warm_sandbox.forks_for(&job, &plan.start) {
            let fitting = self.idle_sandboxes.iter().position(|idle| idle.forks_for(&job, &plan.start));
            let next = fitting.map(|at| self.idle_sandboxes.remove(at));
            let next = next.or_else(|| {
                self.warm_sandbox.is_shared_by_programs().then(|| Sandbox::new(Arc::clone(self.config())))
            });
            let last = next.map(|next| std::mem::replace(&mut self.warm_sandbox, next));
            self.idle_sandboxes.extend(last.filter(Sandbox::is_shared_by_programs));
            self.idle_sandboxes.drain(..self.idle_sandboxes.len().saturating_sub(MOST_IDLE));
        }
        self.warm_sandbox.warm_up(job, plan, as_server)
    }

    /// One try in the server of [`Self::warm_up`].
    pub fn stream_warm<T>(
        &mut self,
        execution: &Execution,
        read: impl FnOnce(&mut Run) -> io::Result<T>,
    ) -> io::Result<(T, Observation)> {
        std::mem::swap(&mut self.sandbox, &mut self.warm_sandbox);
        let ran = self.stream_once(execution, read);
        std::mem::swap(&mut self.sandbox, &mut self.warm_sandbox);
        ran.map(|(output, seen)| (output, Observation { was_warm: true, ..seen }))
    }
}

/// An idle interpreter holds some 10 MiB, or 30 with NumPy.
const MOST_IDLE: usize = 5;
const MOST_OVERLONG: u8 = 4;
const TRIES: usize = 3;
/// Tries that a pause spoils, or that show a need for redirection, are counted apart.
const MOST_SPOILED: usize = 20;

/// Runs again where the judge, and not the program, may be why a run went as it did.
///
/// The first try that shows what the program itself does. No verdict is looked at, so no retry can favour a program
/// that passes by chance.
pub fn until_sound<T>(
    interrupt: &Interrupt,
    mut once: impl FnMut() -> io::Result<T>,
    outcome_of: impl Fn(&T) -> Outcome,
) -> io::Result<T> {
    let (mut failures, mut spoiled, mut was_excused) = (0, 0, false);
    while !interrupt.is_raised() {
        let tried = once();
        match tried.as_ref().map(&outcome_of) {
            // Nothing tells who sent a signal, but a program that kills itself does so again.
            Ok(outcome) if outcome.exit.may_be_from_outside() && !was_excused => was_excused = true,
            Err(error) if Repeat::caused(error) && spoiled < MOST_SPOILED => spoiled += 1,
            // A sandbox replaces a helper that has failed. What the surroundings do not allow would only fail again.
            Err(error) if error.kind() != io::ErrorKind::Unsupported && failures + 1 < TRIES => failures += 1,
            _ => return tried,
        }
    }
    Err(io::Error::other("interrupted"))
}
