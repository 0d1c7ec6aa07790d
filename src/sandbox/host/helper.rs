//! The judge's hold on one sandbox's helper processes: starting them, their state, and ending them.

use std::fs;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{getegid, geteuid};
use tempfile::TempDir;

use super::cgroup::Leaf;
use super::config::SandboxConfig;
use super::disguise::Disguise;
use super::lasting::LastingFiles;
use crate::sandbox::confinement::privileges::{OwnUser, unprivileged_id};
use crate::sandbox::helpers::manager::HELPER_ARGUMENT;
use crate::sandbox::level::Level;
use crate::sandbox::protocol::{Channel, Launch, NOBODY, Setup, ToManager};
use crate::sandbox::scratch::{self, Scratch};
use crate::sandbox::sys::Step;

pub type Identity = (Option<PathBuf>, Option<String>);

pub(in crate::sandbox) struct Helper {
    process: Child,
    pub manager: Channel,
    pub runner: Channel,
    pub cgroup: Option<Leaf>,
    pub counter: Option<OwnedFd>,
    base: Option<TempDir>,
    /// The user whom programs run as, where that is not the judge's own.
    pub run_as: Option<u32>,
    _own_user: Option<OwnUser>,
    pub(super) disguise: Disguise,
    /// The program and the command that last turned out to need redirection.
    pub redirects: Option<Identity>,
    /// What the last job asked to read, and the part of that which is mounted for it.
    pub asked_reads: Vec<PathBuf>,
    pub reads: Vec<PathBuf>,
    pub program: Option<PathBuf>,
    /// The scratch folder and its size.
    pub scratch: Option<(OwnedFd, u64)>,
    pub scratch_used: bool,
    /// The judge has put files in the scratch folder.
    pub holds_files: bool,
    pub lasting: LastingFiles,
    /// What the judge has put in the scratch folder for the next run.
    pub staged: Option<u64>,
    /// For the next run, made while the judge would otherwise wait for this one.
    pub pipes: Option<[(PipeReader, PipeWriter); 2]>,
    /// What the runner last started, unless anything has been arranged since.
    pub last: Option<Launch>,
    /// A run was started and its end was not seen, so the helper's state is unknown.
    pub broken: bool,
    /// The last run was given up because its program had been stopped.
    pub excused_stop: bool,
    pub server_is_spent: bool,
}

impl Helper {
    pub fn start(config: &SandboxConfig, counts: bool) -> io::Result<Self> {
        let base = match config.level {
            Level::Namespaces => None,
            _ => Some(tempfile::Builder::new().prefix("judge-").tempdir().step("making a scratch folder")?),
        };
        let real_base = base.as_ref().map(|base| base.path().canonicalize()).transpose()?;
        let own_user = (config.level == Level::User).then(OwnUser::claim).transpose()?;
        let run_as = match config.level {
            Level::Landlock => unprivileged_id(),
            _ => own_user.as_ref().map(|user| user.id),
        };
        let cgroup = config.cgroup.as_ref().map(Leaf::new).transpose()?;
        let ((manager, manager_end), (runner, runner_end)) = (Channel::pair()?, Channel::pair()?);
        let process = Command::new("/proc/self/exe")
            .arg0("judge")
            .arg(HELPER_ARGUMENT)
            .env_clear()
            // Out of the terminal's group, so that Ctrl-C reaches the judge alone.
            .process_group(0)
            .stdin(manager_end)
            .stdout(runner_end)
            .stderr(Stdio::null())
            .spawn()
            .step("starting the sandbox helper")?;
        let mut helper = Self {
            process,
            manager,
            runner,
            cgroup,
            counter: None,
            base,
            run_as,
            _own_user: own_user,
            disguise: real_base.as_deref().map(Disguise::of).unwrap_or_default(),
            redirects: None,
            asked_reads: Vec::new(),
            reads: Vec::new(),
            program: None,
            scratch: None,
            scratch_used: false,
            holds_files: false,
            lasting: LastingFiles::default(),
            staged: None,
            pipes: None,
            last: None,
            broken: false,
            excused_stop: false,
            server_is_spent: false,
        };
        let base = real_base.unwrap_or_default();
        let setup = Setup { level: config.level, system: config.system.clone(), base, run_as, counts };
        let entrance: Vec<_> = helper.cgroup.iter().map(Leaf::entrance).collect();
        helper.manager.send(&ToManager::Setup(setup), &entrance)?;
        if config.level == Level::Namespaces {
            helper.manager.reply()?;
            helper.run_as = map_ids(helper.process.id()).step("mapping user ids")?;
            helper.manager.send(&ToManager::Mapped { run_as: helper.run_as }, &[])?;
        }
        helper.counter = helper.manager.reply()?.1.pop();
        helper.runner.reply()?;
        Ok(helper)
    }

    pub fn scratch(&self) -> io::Result<Scratch> {
        let folder = self.scratch.as_ref().ok_or_else(|| io::Error::other("the sandbox helper died"))?;
        Scratch::new(&folder.0, self.run_as)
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
