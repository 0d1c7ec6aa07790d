//! The judge's side of one sandbox: prepares and starts each job, and replaces helpers that fail.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::config::SandboxConfig;
use super::disguise::Disguising;
use super::helper::Helper;
use super::lasting::Wanted;
use super::recording::Recording;
use super::run::{Run, Terms, pipe};
use super::starts::Start;
use super::terminal::Terminal;
use crate::model::warm::{Serving, WarmPlan, WarmStart};
use crate::sandbox::confinement::exposure::is_covered;
use crate::sandbox::job::Job;
use crate::sandbox::level::Level;
use crate::sandbox::protocol::Reply;
use crate::sandbox::protocol::{Arrangement, Launch, PROGRAM_DIR, ProgramFolder, ToManager, ToRunner};
use crate::sandbox::scratch::{Scratch, UNSEEN_WRITES};

pub struct Sandbox {
    config: Arc<SandboxConfig>,
    helper: Option<Helper>,
    /// Runs lose what hides memory from the meter: children that nobody waits for, and mapping the
    /// input. That may break a program, so only its memory means anything.
    pub audits_memory: bool,
    /// With it, each run is recorded.
    pub recording: Option<Recording>,
    counts: bool,
    /// After [`Self::warm_up`], what makes every run.
    server: Option<RunningServer>,
}

struct RunningServer {
    job: Job,
    start: WarmStart,
    note: String,
    /// Where it forks its runs.
    measured: Option<Start>,
}

impl Sandbox {
    pub fn new(config: Arc<SandboxConfig>) -> Self {
        Self { config, helper: None, audits_memory: false, recording: None, counts: false, server: None }
    }

    /// For one run, whose [`Self::instructions`] the processor counts.
    pub fn counting(config: Arc<SandboxConfig>) -> Self {
        Self { counts: true, ..Self::new(config) }
    }

    pub fn instructions(mut self) -> io::Result<u64> {
        let counter = self.helper.as_mut().and_then(|helper| helper.counter.take());
        super::counter::read(counter.ok_or_else(|| io::Error::other("the sandbox helper died"))?)
    }

    pub fn config(&self) -> &Arc<SandboxConfig> {
        &self.config
    }

    /// A scratch folder that holds only `lasting`, with room for `bytes` of the judge's files, for the next run of `job`.
    pub fn stage(&mut self, job: &Job, bytes: u64, lasting: &Wanted) -> io::Result<Scratch> {
        self.arrange(job, Some(bytes), lasting)?;
        let scratch = self.scratch()?;
        self.helper.iter_mut().try_for_each(|helper| helper.lasting.fill(&scratch, lasting))?;
        Ok(scratch)
    }

    /// Where a link in the working folder must lead, for `job` to reach `target` through it.
    pub fn way_to(&self, job: &Job, target: &str) -> io::Result<String> {
        let mirrors = launch_of(&self.config, job, 0)?.mirrors;
        let copy = mirrors
            .iter()
            .find_map(|(private, copy)| Some(copy.join(Path::new(target).strip_prefix(private).ok()?)));
        Ok(copy.map_or(target.into(), |copy| copy.to_string_lossy().into()))
    }

    /// The scratch folder as the last run left it.
    pub fn scratch(&self) -> io::Result<Scratch> {
        self.helper.as_ref().ok_or_else(|| io::Error::other("the sandbox helper died"))?.scratch()
    }

    /// A file that the last run wrote, in which its folder's path reads as `/tmp`.
    pub fn disguised(&self, file: File) -> impl Read + use<> {
        Disguising::new(self.helper.as_ref().map(|helper| helper.disguise.clone()).unwrap_or_default())
            .reading(file)
    }

    /// Whether its server forks the runs of any program that has this command and start.
    pub fn forks_for(&self, job: &Job, start: &WarmStart) -> bool {
        let is_same = |server: &RunningServer| server.start == *start && server.job.argv == job.argv;
        self.is_shared_by_programs() && self.server.as_ref().is_some_and(is_same)
    }

    pub fn is_shared_by_programs(&self) -> bool {
        self.server
            .as_ref()
            .is_some_and(|server| server.start.serving == Serving::Forks && server.job.program.is_none())
    }

    /// From now on this sandbox runs only `job`, with any further arguments, and runs it warm.
    /// A run that comes within half of a limit, or does anything unusual, is an error.
    /// If a server has to be started, `as_server` makes that one's job of it.
    pub fn warm_up(
        &mut self,
        mut job: Job,
        WarmPlan { start, note }: &WarmPlan,
        as_server: impl FnOnce(Job) -> io::Result<Job>,
    ) -> io::Result<()> {
        let forks_runs = start.serving == Serving::Forks;
        // At the `user` level, only the tracer keeps a run out of its server's memory, so programs share no server.
        job.program.take_if(|_| forks_runs && self.config.level != Level::User);
        let is_fit = self.helper.as_ref().is_some_and(|helper| !helper.broken && !helper.server_is_spent);
        let measured = self.server.as_ref().and_then(|server| server.measured.as_ref());
        let is_fit = is_fit && !measured.is_some_and(|start| self.config.starts.wants_another(start));
        if let Some(server) =
            self.server.as_mut().filter(|server| is_fit && server.job == job && server.start == *start)
        {
            server.note.clone_from(note);
            return Ok(());
        }
        (self.helper, self.server) = (None, None);
        let own = as_server(job.clone())?;
        let scratch = self.stage(&own, 0, &Wanted::new())?;
        start.files.iter().try_for_each(|(name, text)| scratch.write(name, text.as_bytes(), 0o777))?;
        let launch = launch_of(&self.config, &own, 0)?;
        let is_redirected = launch.is_redirected || (forks_runs && self.config.level.traces());
        let mut launch = Launch { forks_runs, is_redirected, ..launch };
        launch.env.extend(start.env.iter().cloned());
        launch
            .env
            .extend((forks_runs && self.config.level == Level::Landlock).then(|| "JUDGE_LANDLOCK=1".into()));
        let helper = self.helper.as_mut().ok_or_else(|| io::Error::other("no sandbox helper"))?;
        if let Some(cgroup) = &mut helper.cgroup {
            cgroup.cap_memory(launch.memory)?;
        }
        helper.runner.send(&ToRunner::Serve(launch, start.serving), &[])?;
        let measured = match helper.runner.reply()?.0 {
            Reply::Serving(cpu) if forks_runs => {
                Some(self.config.starts.add([&job.argv[..1], &start.env].concat().join(" "), cpu))
            }
            _ => None,
        };
        (helper.staged, helper.scratch_used) = (None, true);
        self.server = Some(RunningServer { job, start: start.clone(), note: note.clone(), measured });
        Ok(())
    }

    /// Starts `job` and captures its output.
    pub fn start(&mut self, job: &Job, stdin: BorrowedFd) -> io::Result<Run<'_>> {
        self.start_with(job, stdin, None)
    }

    /// Its input and output are a terminal, on which [`Run::type_in`] types. It is idle whenever it waits for that.
    pub fn start_on_terminal(&mut self, job: &Job, shows_errors: bool) -> io::Result<Run<'_>> {
        let Terminal { near, far, path } = Terminal::open()?;
        self.start_with(job, far.as_fd(), Some((near, path, shows_errors)))
    }

    fn start_with(
        &mut self,
        job: &Job,
        stdin: BorrowedFd,
        terminal: Option<(PipeReader, PathBuf, bool)>,
    ) -> io::Result<Run<'_>> {
        // A compiler that serves many builds runs no candidate's code, and uses no folder.
        let compiles = self.server.as_ref().is_some_and(|server| server.start.serving == Serving::Compiles);
        if self.helper.as_ref().is_none_or(|helper| helper.broken || (helper.staged.is_none() && !compiles)) {
            self.arrange(job, None, &Wanted::new())?;
        }
        let Self { config, helper: Some(helper), audits_memory, server, recording, counts } = self else {
            return Err(io::Error::other("no sandbox helper"));
        };
        let was_staged = helper.staged.take().is_some();
        let staged = match &helper.scratch {
            Some(_) if was_staged => {
                let scratch = helper.scratch()?;
                helper.scratch_used |= config.level != Level::Namespaces || scratch.backdate().is_err();
                scratch.size(config.level)
            }
            _ => 0,
        };
        let mut recording = recording.as_mut();
        if let Some(recording) = &mut recording {
            recording.begin(job, stdin, was_staged.then(|| helper.scratch()).transpose()?)?;
        }
        let mut launch = Launch { audits_memory: *audits_memory, ..launch_of(config, job, staged)? };
        let identity = config.level.traces().then(|| (job.program.clone(), job.argv.first().cloned()));
        match server {
            Some(server) => launch = server.request(launch)?,
            // A counter serves one run, so there can be no second try.
            None => launch.is_redirected |= identity.is_some() && (*counts || helper.redirects == identity),
        }
        let [(stdout, stdout_end), (stderr, stderr_end)] =
            helper.pipes.take().map_or_else(output_pipes, Ok)?;
        let errors = if matches!(terminal, Some((.., true))) { stdin } else { stderr_end.as_fd() };
        let (stdout, stdout_end) = match terminal {
            None => (stdout, stdout_end.as_fd()),
            Some((near, path, _)) => {
                // So that a program can open it again as /dev/stdin.
                std::os::unix::fs::fchown(stdin, helper.run_as, None)?;
                launch.on_terminal = true;
                launch.env.push("TERM=dumb".into());
                launch.reads.extend(config.level.traces().then_some(path));
                (near, stdin)
            }
        };
        helper.broken = true;
        if let Some(cgroup) = &mut helper.cgroup {
            cgroup.cap_memory(job.limits.memory.0)?;
        }
        let request = if !was_staged && helper.last.as_ref() == Some(&launch) {
            ToRunner::Again
        } else {
            ToRunner::Launch(helper.last.insert(launch).clone())
        };
        let measured = server.as_mut().and_then(|server| server.measured.as_mut());
        let terms = Terms {
            overcharged: measured.map(|start| config.starts.excess(start)).unwrap_or_default(),
            limits: job.limits,
            renewals: job.renewals,
            is_solution: job.is_solution,
            // Of the programs that the judge builds, all but solutions may answer with their exit code.
            answers_by_code: job.program.is_some() && !job.is_solution,
            started: Instant::now(),
            identity,
        };
        helper.runner.send(&request, &[stdin, stdout_end, errors])?;
        helper.pipes = output_pipes().ok();
        Ok(Run::new(helper, config, stdout, stderr, terms, recording))
    }

    /// Brings the sandbox to the state that `job` needs. Usually that takes no message at all.
    fn arrange(&mut self, job: &Job, staged: Option<u64>, lasting: &Wanted) -> io::Result<()> {
        if self.helper.take_if(|helper| helper.broken).is_some() && self.server.take().is_some() {
            return Err(io::Error::other("the server has gone"));
        }
        let helper = match &mut self.helper {
            Some(helper) => helper,
            empty => empty.insert(Helper::start(&self.config, self.counts)?),
        };

        // Over the limit by what can be written between samples, so that it is MLE and not a failed write.
        let size = job.limits.memory.0 + staged.unwrap_or(0).next_multiple_of(1 << 20) + UNSEEN_WRITES;
        let mut change = Arrangement::default();
        if self.config.level == Level::Namespaces && helper.asked_reads != job.reads {
            helper.asked_reads.clone_from(&job.reads);
            change.reads = Some(readable(&self.config, job)).filter(|reads| *reads != helper.reads);
        }
        change.program = (helper.program != job.program)
            .then(|| job.program.clone().map_or(ProgramFolder::Absent, ProgramFolder::At));
        let fits = helper.scratch.as_ref().is_some_and(|scratch| scratch.1 == size);
        // A toolchain below /tmp is mounted inside the scratch folder, which hides changes to it.
        let nested = change.reads.iter().flatten().chain(&helper.reads).any(|path| path.starts_with("/tmp"));
        // Where no run has touched the folder itself, removing the judge's files is cheaper than a new one.
        let is_emptied = |(folder, _): &(OwnedFd, u64)| {
            self.config.level == Level::Namespaces && Scratch::new(folder, None).is_ok_and(|it| it.empty())
        };
        let may_stay = fits && !nested && change.program.is_none();
        let old =
            helper.scratch.as_ref().filter(|_| may_stay && change.reads.is_none() && !lasting.is_empty());
        let old = old.and_then(|(folder, _)| Scratch::new(folder, None).ok());
        if !helper.lasting.keep(old.as_ref(), lasting)
            && (helper.scratch_used
                || !may_stay
                || (helper.holds_files && !helper.scratch.as_ref().is_some_and(is_emptied)))
        {
            change.scratch = Some(size);
        }
        helper.last.take_if(|_| helper.holds_files);
        if change.scratch.is_some() || change.reads.is_some() {
            helper.broken = true;
            if let Some(reads) = &change.reads {
                helper.reads.clone_from(reads);
            }
            (helper.scratch, helper.last) = (None, None);
            helper.manager.send(&ToManager::Arrange(change), &[])?;
            helper.scratch = helper.manager.reply()?.1.pop().map(|folder| (folder, size));
            helper.program.clone_from(&job.program);
            helper.broken = false;
        }
        (helper.staged, helper.holds_files, helper.scratch_used) = (staged, staged.is_some(), false);
        Ok(())
    }
}

impl RunningServer {
    fn request(&self, launch: Launch) -> io::Result<Launch> {
        let (cpu, memory) = (self.job.limits.cpu / 2, launch.memory / 2);
        // The server's limit on the size of a file leaves no room for the judge's own.
        let arguments = launch.argv.strip_prefix(&self.job.argv[..]).filter(|_| launch.staged < memory);
        let arguments = arguments.ok_or_else(|| io::Error::other("the server cannot make this run"))?;
        let argv = [std::slice::from_ref(&self.note), arguments].concat();
        let wall = (launch.wall / 2).min(self.start.serving.longest_run() * 3);
        Ok(Launch { argv, env: Vec::new(), cpu, wall, memory, ignores_cpu_waits: true, ..launch })
    }
}

fn launch_of(config: &SandboxConfig, job: &Job, staged: u64) -> io::Result<Launch> {
    let reads = if config.level.traces() { readable(config, job) } else { Vec::new() };
    let mirrors = if config.level == Level::User { config.mirror.show(&reads)? } else { Vec::new() };
    let is_compiled =
        job.argv.first().is_some_and(|word| word.starts_with(PROGRAM_DIR)) && job.starts_in.is_none();
    let is_redirected = !mirrors.is_empty()
        || (config.level.traces() && (job.is_redirected || (job.program.is_some() && !is_compiled)));
    let redirects_after_fork = config.level == Level::Landlock && job.program.is_some();
    let enter = |folder: &String| ["/bin/sh", "-c", "cd \"./$0\" && exec \"$@\"", folder].map(String::from);
    Ok(Launch {
        argv: job.starts_in.iter().flat_map(enter).chain(job.argv.iter().cloned()).collect(),
        env: job.env.clone(),
        reads,
        cpu: job.cpu_cutoff,
        wall: job.wall,
        renewals: job.renewals,
        ignores_cpu_waits: job.ignores_cpu_waits,
        memory: job.limits.memory.0,
        reports_memory: job.reports_memory,
        audits_memory: false,
        staged,
        pin: job.pin,
        forks_runs: false,
        on_terminal: false,
        is_redirected,
        redirects_after_fork,
        mirrors,
    })
}

fn output_pipes() -> io::Result<[(PipeReader, PipeWriter); 2]> {
    Ok([pipe()?, pipe()?])
}

fn readable(config: &SandboxConfig, job: &Job) -> Vec<PathBuf> {
    config.secrets.carve(job.reads.iter().filter(|path| !is_covered(path, &config.system)).cloned())
}
