//! The inner helper: starts each program, watches it, and clears up after it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{
    DumpableBehavior, Resource, Signal, getpid, set_child_subreaper, set_dumpable_behavior,
    set_parent_process_death_signal, setsid,
};
use rustix::thread::{CapabilitySet, set_no_new_privs};
use rustix::time::{ClockId, clock_gettime};

use super::footprint::Footprint;
use super::meter::{self, Meter};
use super::server::{Server, unfit};
use super::spawn::Spawner;
use super::waiting::waits_for;
use crate::model::limits::{Exit, Limits, Outcome, Refusal, Stop, Usage, View};
use crate::model::warm::Serving;
use crate::sandbox::confinement::landlock::{self, Confinement};
use crate::sandbox::confinement::{jail, privileges, seccomp};
use crate::sandbox::host::inherited::OPEN_FILES;
use crate::sandbox::host::pause::{RunClock, SHORTEST_PAUSE};
use crate::sandbox::level::Level;
use crate::sandbox::protocol::{Channel, Launch, Reply, Setup, ToRunner};
use crate::sandbox::scratch;
use crate::sandbox::sys::{self, Step};
use crate::sandbox::tracing::tracer::{Halt, Tracer};

const SAMPLE_EVERY: Duration = Duration::from_millis(5);
const SOONEST_LOOK: Duration = Duration::from_micros(40);
/// How long a program must stay blocked to count as idle.
const IDLE_AFTER: Duration = Duration::from_millis(200);
/// Even a run that ignores its waits for a CPU ends at this many times its wall limit.
const PATIENCE: u32 = 20;

fn own_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

struct Runner {
    level: Level,
    judge: Channel,
    work: PathBuf,
    /// The stamp of the scratch folder before its first run.
    stamp: Option<[i64; 5]>,
    spawner: Spawner,
    footprint: Footprint,
}

pub fn main(setup: &Setup, judge: Channel, prepared: io::Result<(Footprint, Option<u32>)>) -> ! {
    match prepared.and_then(|(footprint, run_as)| Ok((footprint, settle(setup, run_as)?))) {
        Err(error) => drop(judge.send(&Reply::Failed(error.to_string()), &[])),
        Ok((footprint, (work, spawner))) => {
            footprint.shrink();
            let mut runner = Runner { level: setup.level, judge, work, stamp: None, spawner, footprint };
            if let Err(error) = runner.serve() {
                runner.kill_all(|_| {});
                let _ = runner.judge.send(&Reply::Failed(error.to_string()), &[]);
            }
        }
    }
    std::process::exit(0)
}

/// Does once all that every program can inherit.
fn settle(setup: &Setup, run_as: Option<u32>) -> io::Result<(PathBuf, Spawner)> {
    setsid()?;
    // 1, unlike 0, also stops a core dump from being piped to the host's handler.
    sys::limit(Resource::Core, 1)?;
    sys::limit(Resource::Nofile, OPEN_FILES)?;
    if setup.level != Level::Namespaces {
        set_child_subreaper(Some(getpid()))?;
        let (work, program) = (setup.base.join("work"), setup.base.join("program"));
        let confinement = (setup.level == Level::Landlock)
            .then(|| Confinement::new(&setup.system, &work, &program, run_as));
        let confinement = confinement.transpose()?;
        let tracer = setup.level.traces().then(|| become_tracer(setup, run_as)).transpose()?;
        let spawner = Spawner::new(setup.level, [&work, &program], run_as, confinement, tracer)?;
        return Ok((work, spawner));
    }
    if !getpid().is_init() {
        return Err(io::Error::other("the runner is not PID 1 of its namespace"));
    }
    jail::enter()?;
    sys::limit(Resource::Nproc, most_processes())?;
    privileges::drop_privileges(run_as, CapabilitySet::empty()).step("dropping privileges")?;
    set_no_new_privs(true)?;
    // Programs share the runner's user id; this keeps them out of its memory and descriptors.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    set_parent_process_death_signal(Some(Signal::KILL))?;
    seccomp::Filter::for_namespaces().install().step("installing the seccomp filter")?;
    Ok((
        jail::WORK.into(),
        Spawner::new(setup.level, [jail::WORK, jail::PROGRAM].map(AsRef::as_ref), None, None, None)?,
    ))
}

/// The room to spare lets the meter see the limit passed. Before Linux 5.14 the count is of all the user's
/// processes, in any namespace, so it can only be a backstop.
fn most_processes() -> u64 {
    let release = rustix::system::uname().release().to_string_lossy().into_owned();
    let version = Vec::from_iter(release.split(['.', '-']).take(2).flat_map(str::parse::<u32>));
    if version[..] >= [5, 14][..] { u64::from(Limits::TASKS) + 8 } else { 16_384 }
}

fn become_tracer(setup: &Setup, run_as: Option<u32>) -> io::Result<Tracer> {
    let abi = (setup.level == Level::Landlock).then(landlock::abi).transpose()?;
    // It must not keep a folder of the judge's for links to lead to.
    rustix::process::chdir("/")?;
    run_as.into_iter().try_for_each(sys::reach_files_as)?;
    sys::draw_exemption()?;
    set_no_new_privs(true)?;
    seccomp::Filter::for_tracing(abi).install().step("installing the seccomp filter")?;
    Ok(Tracer::new(&setup.base, &setup.system, abi, run_as.unwrap_or(rustix::process::geteuid().as_raw())))
}

impl Runner {
    fn serve(&mut self) -> io::Result<()> {
        self.judge.send(&Reply::Ready, &[])?;
        let (mut last, mut server) = (None, None);
        loop {
            let (request, stdio) = self.judge.receive()?;
            let launch = match (request, &last) {
                (ToRunner::Launch(launch), _) => {
                    self.stamp = scratch::stamp(&self.work);
                    self.spawner.forget_last_launch();
                    &*last.insert(launch)
                }
                (ToRunner::Again, Some(launch)) => launch,
                (ToRunner::Again, None) => return Err(io::Error::other("there is no run to repeat")),
                (ToRunner::Serve(launch, serving), _) => {
                    self.spawner.forget_last_launch();
                    let started = server.insert(Server::start(&mut self.spawner, &launch, serving)?);
                    self.judge.send(&Reply::Serving(started.start.cpu), &[])?;
                    continue;
                }
                // Meant for a run that had already ended.
                (ToRunner::Stop | ToRunner::Renew | ToRunner::ReportIdle, _) => continue,
            };
            let [input, output, errors] =
                stdio.try_into().map_err(|_| io::Error::other("a run needs three descriptors"))?;
            let reply = match &mut server {
                Some(server) => self.run_warm(server, launch, input.as_fd(), [output, errors])?,
                None => self.run(launch, input.as_fd(), [output, errors])?,
            };
            self.judge.send(&reply, &[])?;
            // Freeing a large input takes a while, which the judge need not wait for.
            drop(input);
            if server.is_none()
                && matches!(reply, Reply::Done { outcome, .. } if outcome.usage.wall >= SAMPLE_EVERY)
            {
                self.footprint.shrink();
            }
        }
    }

    fn run(&mut self, launch: &Launch, input: BorrowedFd, outputs: [OwnedFd; 2]) -> io::Result<Reply> {
        let started = Instant::now();
        let [output, errors] = outputs;
        let pid = self.spawner.spawn(launch, [input, output.as_fd(), errors.as_fd()])?;
        // A program that closes its output and lives on must give its reader the end of file.
        drop(output);
        let mut meter = Meter::new(self.level, self.work.clone(), launch.staged, pid);
        let mut clock = RunClock::default();
        let stop = self.watch(launch, (None, input), &mut meter, &mut clock, started)?;
        let wall = started.elapsed();
        let needs_redirection = self.spawner.children.halt() == Some(Halt::NeedsRedirection);
        self.kill_all(|reaped| meter.add(reaped));
        let scratch_used = self.stamp.is_none() || scratch::stamp(&self.work) != self.stamp;
        let exit = match (stop, meter.status) {
            (Some(why), _) => Exit::Stopped(why),
            (None, Some(status)) if libc::WIFEXITED(status) => Exit::Code(libc::WEXITSTATUS(status)),
            // A file with no name may have passed the limit and gone between two samples.
            (None, Some(status)) if libc::WTERMSIG(status) == libc::SIGXFSZ => Exit::Stopped(Stop::Memory),
            (None, Some(status)) => Exit::Signal(libc::WTERMSIG(status)),
            (None, None) => return Err(io::Error::other("the program's exit status was lost")),
        };
        let in_doubt = !launch.audits_memory && meter.allow_for_unseen_input(launch.memory, input);
        let mut usage = meter.finish(wall, scratch_used || launch.staged > 0);
        usage.memory_in_doubt = in_doubt || meter.lost_a_large_child(launch.memory);
        usage.starved = usage.starved.max(clock.stopped).max(clock.lost);
        self.note_hindrance(launch, &mut usage, &meter, scratch_used, exit)?;
        Ok(Reply::Done {
            outcome: Outcome { exit, usage },
            scratch_used,
            was_stopped: clock.stopped > SHORTEST_PAUSE,
            server_is_spent: false,
            needs_redirection,
        })
    }

    /// Notes what a run met here that it would not have met at the `namespaces` level.
    fn note_hindrance(
        &mut self,
        launch: &Launch,
        usage: &mut Usage,
        meter: &Meter,
        scratch_used: bool,
        exit: Exit,
    ) -> io::Result<()> {
        let seen = self.spawner.children.take_seen();
        let may_have_written =
            seen.has_written || scratch_used || (self.level == Level::None && exit != Exit::Code(0));
        let room = if self.level != Level::Namespaces && may_have_written {
            scratch::room(&self.work)
        } else {
            u64::MAX
        };
        if room < 1 << 20 {
            return Err(io::Error::other("the disk that holds TMPDIR is full; free some space"));
        }
        let lacked_room = meter.lacked_room || room < scratch::UNSEEN_WRITES;
        usage.view = match () {
            () if self.level.traces() && !launch.is_redirected => View::Hosts,
            () if seen.was_led => View::Corrected,
            () => View::Usual,
        };
        usage.refusal = seen.refusal.or(lacked_room.then_some(Refusal::DiskSpace));
        Ok(())
    }

    /// Gives an outcome only for a run that exited by itself, within the limits of `launch`: half of a cold run's.
    fn run_warm(
        &mut self,
        server: &mut Server,
        launch: &Launch,
        input: BorrowedFd,
        outputs: [OwnedFd; 2],
    ) -> io::Result<Reply> {
        let (started, mut outputs) = (Instant::now(), Vec::from(outputs.map(File::from)));
        let used_before =
            server.begin(&mut self.spawner, launch, [input, outputs[0].as_fd(), outputs[1].as_fd()])?;
        let mut meter = Meter::new(self.level, self.work.clone(), launch.staged, server.pid);
        meter.skips_first = server.serving == Serving::Forks;
        if meter.skips_first {
            outputs.remove(0);
        }
        let own = if meter.skips_first { Duration::ZERO } else { used_before };
        let watched = Launch { cpu: own + launch.cpu.min(server.serving.longest_run()), ..launch.clone() };
        let stop = self.watch(
            &watched,
            (Some(server.as_fd()), input),
            &mut meter,
            &mut RunClock::default(),
            started,
        )?;
        if stop.is_some() || meter.status.is_some() {
            return Err(unfit("it did not end soon, and by itself"));
        }
        let served = server.end(used_before, launch.cpu * 2, outputs)?;
        meter.add(sys::Reaped { pid: 0, status: 0, cpu: served.cpu, peak_rss: served.memory });
        let scratch_used = self.stamp.is_none() || scratch::stamp(&self.work) != self.stamp;
        let mut usage =
            meter.finish(server.start.wall + started.elapsed(), scratch_used || launch.staged > 0);
        usage.cpu = if meter.skips_first { usage.cpu } else { served.cpu };
        if usage.cpu > launch.cpu
            || usage.memory.0 > launch.memory
            || meter.lost_a_large_child(launch.memory * 2)
        {
            return Err(unfit("it is near a limit"));
        }
        let exit = Exit::Code(served.code);
        self.note_hindrance(launch, &mut usage, &meter, scratch_used, exit)?;
        let outcome = Outcome { exit, usage };
        Ok(Reply::Done {
            outcome,
            scratch_used,
            was_stopped: false,
            server_is_spent: served.is_spent,
            needs_redirection: false,
        })
    }

    /// Returns when the program has ended or its server has answered, or with the reason to end it.
    fn watch(
        &mut self,
        launch: &Launch,
        (server, input): (Option<BorrowedFd>, BorrowedFd),
        meter: &mut Meter,
        clock: &mut RunClock,
        started: Instant,
    ) -> io::Result<Option<Stop>> {
        let children = &mut self.spawner.children;
        let mut next_sample = SAMPLE_EVERY;
        let (mut busy_at, mut asked_at) = (None, launch.on_terminal.then_some(Duration::ZERO));
        // The CPU time, wall time and wait for a CPU that earlier tests took.
        let (mut earlier, mut is_renewed, mut most_cpu) = ([Duration::ZERO; 3], false, Duration::ZERO);
        loop {
            let mut polled = [children.as_fd(), self.judge.as_fd(), server.unwrap_or(input)]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            // Most answers are taken at once, and the longer one takes the less often it is worth looking.
            let next_look =
                asked_at.map_or(Duration::MAX, |since| ((started.elapsed() - since) / 16).max(SOONEST_LOOK));
            let timeout = next_sample.saturating_sub(started.elapsed()).min(next_look);
            let timeout =
                Timespec::try_from(if children.may_have_news { Duration::ZERO } else { timeout }).ok();
            rustix::io::retry_on_intr(|| {
                poll(&mut polled[..2 + usize::from(server.is_some())], timeout.as_ref())
            })?;
            let [news, message, answer] = polled.map(|fd| fd.revents());
            if !news.is_empty() || children.may_have_news {
                children.attend(|reaped| {
                    meter.add(reaped);
                    meter.status.is_some()
                });
            }
            match children.halt() {
                Some(Halt::TooManyTasks) => return Ok(Some(Stop::Tasks)),
                Some(Halt::NeedsRedirection) => return Ok(Some(Stop::Asked)),
                None if meter.status.is_some() || !answer.is_empty() => return Ok(None),
                None => {}
            }
            if !message.is_empty() {
                match self.judge.receive()?.0 {
                    ToRunner::ReportIdle if launch.on_terminal => asked_at = Some(started.elapsed()),
                    ToRunner::ReportIdle => busy_at = Some(started.elapsed()),
                    ToRunner::Renew => is_renewed = true,
                    _ => return Ok(Some(Stop::Asked)),
                }
            }
            if asked_at.is_some() && waits_for(input)? {
                asked_at = None;
                self.judge.send(&Reply::Idle, &[])?;
            }
            let now = started.elapsed();
            if now < next_sample {
                continue;
            }
            let spent = own_cpu_time();
            let mut sample = meter.sample(if launch.reports_memory { 0 } else { launch.memory });
            sample.stopped |= children.tracer.as_ref().is_some_and(Tracer::holds_a_stopped_thread);
            let sampled = started.elapsed();
            let counted = clock.advance(next_sample, sampled, sample.stopped);
            most_cpu = most_cpu.max(sample.cpu);
            if std::mem::take(&mut is_renewed) {
                earlier = [
                    most_cpu,
                    counted,
                    if launch.ignores_cpu_waits { meter.measure_starvation() } else { Duration::ZERO },
                ];
            }
            let (cpu, counted) = (sample.cpu.saturating_sub(earlier[0]), counted.saturating_sub(earlier[1]));
            if sample.tasks > Limits::TASKS {
                return Ok(Some(Stop::Tasks));
            } else if sample.memory > launch.memory {
                return Ok(Some(Stop::Memory));
            } else if cpu > launch.cpu {
                return Ok(Some(Stop::Cpu));
            } else if counted > launch.wall {
                let starved = meter.measure_starvation().saturating_sub(earlier[2]);
                if !launch.ignores_cpu_waits || counted.saturating_sub(starved) > launch.wall {
                    return Ok(Some(Stop::Wall));
                } else if counted > launch.wall * PATIENCE {
                    return Err(io::Error::other("the machine is too busy to time a run"));
                }
            }
            match busy_at {
                Some(_) if sample.running || sample.stopped => busy_at = Some(now),
                Some(since) if now - since > IDLE_AFTER => {
                    busy_at = None;
                    self.judge.send(&Reply::Idle, &[])?;
                }
                _ => {}
            }
            // A large tree is slow to sample, and its forks wait meanwhile, so it gets as long again.
            // One slow sample of a small tree must not leave it unwatched.
            let cost = own_cpu_time().saturating_sub(spent);
            next_sample = sampled + cost.clamp(SAMPLE_EVERY, SAMPLE_EVERY * (10 + sample.tasks));
        }
    }

    fn kill_all(&self, mut account: impl FnMut(sys::Reaped)) {
        if self.level != Level::Namespaces {
            return meter::kill_descendants(account);
        }
        // Every orphan comes to PID 1, so having no child means that nothing is left.
        while let Ok(ended) = sys::reap(false) {
            ended
                .or_else(|| {
                    // From PID 1 this reaches the whole namespace and nothing else.
                    sys::kill(-1);
                    sys::reap(true).ok().flatten()
                })
                .map(&mut account);
        }
    }
}
