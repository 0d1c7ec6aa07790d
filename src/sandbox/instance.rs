//! The judge's side of one sandbox: starts its helpers, and replaces them when they fail.

use std::fs::{
    File, {self},
};
use std::io::{
    PipeReader, PipeWriter, {self},
};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{getegid, geteuid};
use tempfile::TempDir;

use super::cgroup::Leaf;
use super::exposure::is_covered;
use super::level::{Level, SandboxConfig};
use super::manager::HELPER_ARGUMENT;
use super::protocol::{Arrangement, Channel, Launch, NOBODY, Setup, ToManager, ToRunner};
use super::run::{Finished, Run, pipe};
use super::scratch::{
    Scratch, {self},
};
use super::sys::Step;
use crate::model::limits::Limits;

/// One program to run. It starts in an empty scratch folder, the only place it can write.
#[derive(Clone)]
pub struct Job {
    pub argv: Vec<String>,
    pub env: Vec<String>,
    /// Toolchain folders, readable at their own paths.
    pub reads: Vec<PathBuf>,
    /// The folder that `PROGRAM_DIR` stands for.
    pub program: Option<PathBuf>,
    pub limits: Limits,
    pub cpu_cutoff: Duration,
    pub wall: Duration,
    /// Time spent waiting for a CPU does not count against the wall limit.
    pub patient: bool,
    /// Otherwise only passing the memory limit matters, which is far cheaper to watch for.
    pub reports_memory: bool,
    /// The one CPU to run on.
    pub pin: Option<usize>,
}

impl Job {
    pub fn new(argv: Vec<String>, limits: Limits) -> Self {
        let (cpu_cutoff, wall) = (limits.cpu, limits.wall());
        Self {
            argv,
            env: Vec::new(),
            reads: Vec::new(),
            program: None,
            limits,
            cpu_cutoff,
            wall,
            patient: false,
            reports_memory: true,
            pin: None,
        }
    }

    pub fn patient(self) -> Self {
        Self { patient: true, ..self }
    }
}

pub struct Sandbox {
    config: Arc<SandboxConfig>,
    helper: Option<Helper>,
}

pub(super) struct Helper {
    process: Child,
    manager: Channel,
    pub runner: Channel,
    pub cgroup: Option<Leaf>,
    base: Option<TempDir>,
    reads: Vec<PathBuf>,
    program: PathBuf,
    /// The scratch folder and its size.
    scratch: Option<(OwnedFd, u64)>,
    pub scratch_used: bool,
    /// What the judge has put in the scratch folder for the next run.
    staged: Option<u64>,
    /// For the next run, made while the judge would otherwise wait for this one.
    pipes: Option<[(PipeReader, PipeWriter); 2]>,
    /// What the runner last started, unless anything has been arranged since.
    last: Option<Launch>,
    /// A run was started and its end was not seen, so the helper's state is unknown.
    pub broken: bool,
}

impl Sandbox {
    pub fn new(config: Arc<SandboxConfig>) -> Self {
        Self { config, helper: None }
    }

    pub fn config(&self) -> &Arc<SandboxConfig> {
        &self.config
    }

    /// An empty scratch folder with room for `bytes` of the judge's files, for the next run of `job`.
    pub fn stage(&mut self, job: &Job, bytes: u64) -> io::Result<Scratch> {
        self.arrange(job, Some(bytes))?;
        self.scratch()
    }

    /// The scratch folder as the last run left it.
    pub fn scratch(&self) -> io::Result<Scratch> {
        let folder = self.helper.as_ref().and_then(|helper| helper.scratch.as_ref());
        Scratch::new(&folder.ok_or_else(|| io::Error::other("the sandbox helper died"))?.0)
    }

    /// Starts `job` and captures its output.
    pub fn start(&mut self, job: &Job, stdin: BorrowedFd) -> io::Result<Run<'_>> {
        if self.helper.as_ref().is_none_or(|helper| helper.broken || helper.staged.is_none()) {
            self.arrange(job, None)?;
        }
        let Self { config, helper: Some(helper) } = self else {
            return Err(io::Error::other("no sandbox helper"));
        };
        let was_staged = helper.staged.take().is_some();
        let staged = match &helper.scratch {
            Some((folder, _)) if was_staged => Scratch::new(folder)?.size(config.level),
            _ => 0,
        };
        let launch = Launch {
            argv: job.argv.clone(),
            env: job.env.clone(),
            reads: if config.level == Level::Landlock { readable(config, job) } else { Vec::new() },
            cpu: job.cpu_cutoff,
            wall: job.wall,
            patient: job.patient,
            memory: job.limits.memory.0,
            reports_memory: job.reports_memory,
            staged,
            pin: job.pin,
        };
        let [(stdout, stdout_end), (stderr, stderr_end)] =
            helper.pipes.take().map_or_else(output_pipes, Ok)?;
        helper.broken = true;
        if let Some(cgroup) = &mut helper.cgroup {
            cgroup.cap_memory(launch.memory)?;
        }
        let request = if !was_staged && helper.last.as_ref() == Some(&launch) {
            ToRunner::Again
        } else {
            ToRunner::Launch(helper.last.insert(launch).clone())
        };
        helper.runner.send(&request, &[stdin, stdout_end.as_fd(), stderr_end.as_fd()])?;
        helper.pipes = output_pipes().ok();
        Ok(Run::new(helper, config, stdout, stderr, job.limits.output))
    }

    /// Runs `job` with no input, discarding its output.
    pub fn run_quietly(&mut self, job: &Job) -> io::Result<Finished> {
        self.start(job, File::open("/dev/null")?.as_fd())?.finish()
    }

    /// Brings the sandbox to the state that `job` needs. Usually that takes no message at all.
    fn arrange(&mut self, job: &Job, staged: Option<u64>) -> io::Result<()> {
        self.helper.take_if(|helper| helper.broken);
        let helper = match &mut self.helper {
            Some(helper) => helper,
            empty => empty.insert(Helper::start(&self.config)?),
        };
        let program = job.program.as_deref().unwrap_or(Path::new(""));
        // Over the limit by what can be written between samples, so that it is MLE and not a failed write.
        let size = job.limits.memory.0 + staged.unwrap_or(0) + (16 << 20);
        let mut change = Arrangement::default();
        if self.config.level == Level::Namespaces {
            change.reads = readable(&self.config, job);
            change.reads.retain(|path| !is_covered(path, &helper.reads));
        }
        change.program = (helper.program != program).then(|| program.to_path_buf());
        let fits = helper.scratch.as_ref().is_some_and(|scratch| scratch.1 == size);
        // A toolchain below /tmp is mounted inside the scratch folder, which hides changes to it.
        let nested = change.reads.iter().chain(&helper.reads).any(|path| path.starts_with("/tmp"));
        if helper.scratch_used || !fits || nested || change.program.is_some() {
            change.scratch = Some(size);
        }
        if change.scratch.is_some() || !change.reads.is_empty() {
            helper.broken = true;
            helper.reads.extend(change.reads.iter().cloned());
            (helper.scratch, helper.last) = (None, None);
            helper.manager.send(&ToManager::Arrange(change), &[])?;
            helper.scratch = helper.manager.reply()?.1.pop().map(|folder| (folder, size));
            helper.program = program.to_path_buf();
            helper.broken = false;
        }
        (helper.staged, helper.scratch_used) = (staged, staged.is_some());
        Ok(())
    }
}

fn output_pipes() -> io::Result<[(PipeReader, PipeWriter); 2]> {
    Ok([pipe()?, pipe()?])
}

fn readable(config: &SandboxConfig, job: &Job) -> Vec<PathBuf> {
    config.secrets.carve(job.reads.iter().filter(|path| !is_covered(path, &config.system)).cloned())
}

impl Helper {
    fn start(config: &SandboxConfig) -> io::Result<Self> {
        let base = match config.level {
            Level::Namespaces => None,
            _ => Some(tempfile::Builder::new().prefix("judge-").tempdir().step("making a scratch folder")?),
        };
        let cgroup = config.cgroup.as_ref().map(Leaf::new).transpose()?;
        let ((manager, keeper_end), (runner, runner_end)) = (Channel::pair()?, Channel::pair()?);
        let process = Command::new("/proc/self/exe")
            .arg0("judge")
            .arg(HELPER_ARGUMENT)
            .env_clear()
            // Out of the terminal's group, so that Ctrl-C reaches the judge alone.
            .process_group(0)
            .stdin(keeper_end)
            .stdout(runner_end)
            .stderr(Stdio::null())
            .spawn()
            .step("starting the sandbox helper")?;
        let (reads, program) = (Vec::new(), PathBuf::new());
        let mut helper = Self {
            process,
            manager,
            runner,
            cgroup,
            base,
            reads,
            program,
            scratch: None,
            scratch_used: false,
            staged: None,
            pipes: None,
            last: None,
            broken: false,
        };
        let base =
            helper.base.as_ref().map(|base| base.path().canonicalize()).transpose()?.unwrap_or_default();
        let setup = Setup { level: config.level, system: config.system.clone(), base };
        let entrance: Vec<_> = helper.cgroup.iter().map(Leaf::entrance).collect();
        helper.manager.send(&ToManager::Setup(setup), &entrance)?;
        if config.level == Level::Namespaces {
            helper.manager.reply()?;
            let run_as = map_ids(helper.process.id()).step("mapping user ids")?;
            helper.manager.send(&ToManager::Mapped { run_as }, &[])?;
        }
        helper.manager.reply()?;
        helper.runner.reply()?;
        Ok(helper)
    }

    /// Whether the disk under the scratch folder is so full that it may have failed a program.
    pub fn disk_is_full(&self) -> bool {
        let space = self.base.as_ref().and_then(|base| rustix::fs::statvfs(base.path()).ok());
        space.is_some_and(|space| space.f_bavail * space.f_frsize < 1 << 20)
    }
}

/// Programs always see themselves as `NOBODY`. Under root that is real, and the manager stays root so
/// that it can reach toolchains in root's home. Otherwise it is the judge's own user in disguise.
fn map_ids(pid: u32) -> io::Result<Option<u32>> {
    let write = |file: &str, text: &str| fs::write(format!("/proc/{pid}/{file}"), text);
    let both = format!("0 0 1\n{NOBODY} {NOBODY} 1");
    if geteuid().is_root() && write("uid_map", &both).is_ok() {
        let own = getegid().as_raw();
        write("gid_map", &format!("0 {own} 1\n{NOBODY} {NOBODY} 1"))?;
        return Ok(Some(NOBODY));
    }
    write("setgroups", "deny")?;
    write("uid_map", &format!("{NOBODY} {} 1", geteuid().as_raw()))?;
    write("gid_map", &format!("{NOBODY} {} 1", getegid().as_raw()))?;
    Ok(None)
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.runner.hang_up();
        self.manager.hang_up();
        // The manager outlives every process of the sandbox.
        let _ = self.process.wait();
        if let Some(base) = &self.base {
            let _ = scratch::remove(base.path());
        }
    }
}
