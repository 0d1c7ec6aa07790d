//! Hard caps on memory and tasks, where a cgroup v2 subtree has been delegated to the judge.
//!
//! The meter still decides verdicts. The caps are a backstop for what sampling can miss.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::model::error::{Blame, Result};
use crate::model::limits::Limits;
use crate::sandbox::sys::Step;

const MOUNT: &str = "/sys/fs/cgroup";
/// Room for the runner, page tables and kernel objects.
const SLACK: u64 = 32 << 20;

pub struct Delegation {
    pub folder: PathBuf,
    /// Where the judge moved itself, since a cgroup with controllers for children holds no process.
    own_leaf: Option<PathBuf>,
    leaves: AtomicU32,
}

impl Delegation {
    /// The cgroup named by `JUDGE_CGROUP`, or the judge's own if that is marked as delegated and
    /// holds nothing else. Being root is no delegation.
    pub fn find() -> Result<Option<Self>> {
        if let Some(folder) = std::env::var_os("JUDGE_CGROUP").filter(|folder| !folder.is_empty()) {
            let folder = PathBuf::from(folder);
            return Self::claim(&folder)
                .or_judge(format_args!("cannot use JUDGE_CGROUP {}", folder.display()))
                .map(Some);
        }
        Ok(own_delegated_cgroup().and_then(|folder| Self::claim(&folder).ok()))
    }

    fn claim(folder: &Path) -> io::Result<Self> {
        let controllers = fs::read_to_string(folder.join("cgroup.controllers"))?;
        if !["memory", "pids"].iter().all(|needed| controllers.split_whitespace().any(|name| name == *needed))
        {
            return Err(io::Error::other("it lacks the memory or the pids controller"));
        }
        remove_leaves_of_killed_judges(folder);
        let mut delegation = Self { folder: folder.into(), own_leaf: None, leaves: AtomicU32::new(0) };
        if holds_only_this_process(folder) {
            let leaf = folder.join(format!("judge-{}", std::process::id()));
            fs::create_dir(&leaf)?;
            fs::write(delegation.own_leaf.insert(leaf).join("cgroup.procs"), "0")?;
        }
        fs::write(folder.join("cgroup.subtree_control"), "+memory +pids").step("enabling its controllers")?;
        Ok(delegation)
    }
}

fn remove_leaves_of_killed_judges(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let owner = name.strip_prefix("judge-").and_then(|rest| rest.split('-').next()?.parse::<u32>().ok());
        if owner.is_some_and(|pid| !Path::new(&format!("/proc/{pid}")).exists()) {
            // The kernel refuses while anything is still in it.
            let _ = fs::remove_dir(entry.path());
        }
    }
}

fn holds_only_this_process(folder: &Path) -> bool {
    fs::read_to_string(folder.join("cgroup.procs"))
        .is_ok_and(|pids| pids.trim() == std::process::id().to_string())
}

fn own_delegated_cgroup() -> Option<PathBuf> {
    let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
    let folder = Path::new(MOUNT).join(memberships.lines().find_map(|line| line.strip_prefix("0::/"))?);
    let user = rustix::process::geteuid();
    let is_ours = !user.is_root() && fs::metadata(&folder).ok()?.uid() == user.as_raw();
    let is_marked = |name: &&str| rustix::fs::getxattr(&folder, *name, &mut [0u8; 8]).is_ok();
    let delegated = is_ours || ["user.delegate", "trusted.delegate"].iter().any(is_marked);
    (delegated && holds_only_this_process(&folder)).then_some(folder)
}

impl Drop for Delegation {
    fn drop(&mut self) {
        // Leave the subtree as it was found. Whoever delegated it removes it in the end anyway.
        if let Some(leaf) = &self.own_leaf {
            let _ = fs::write(self.folder.join("cgroup.subtree_control"), "-memory -pids");
            let _ = fs::write(self.folder.join("cgroup.procs"), "0");
            let _ = fs::remove_dir(leaf);
        }
    }
}

/// The cgroup of one runner and its programs.
pub struct Leaf {
    _delegation: Arc<Delegation>,
    folder: PathBuf,
    procs: File,
    memory: u64,
    kills: u64,
}

impl Leaf {
    pub fn new(delegation: &Arc<Delegation>) -> io::Result<Self> {
        let number = delegation.leaves.fetch_add(1, Ordering::Relaxed);
        let folder = delegation.folder.join(format!("judge-{}-{number}", std::process::id()));
        fs::create_dir(&folder).step("making a cgroup")?;
        let procs = File::options().write(true).open(folder.join("cgroup.procs"))?;
        let leaf = Self { _delegation: Arc::clone(delegation), folder, procs, memory: 0, kills: 0 };
        fs::write(leaf.folder.join("pids.max"), (Limits::TASKS + 8).to_string())?;
        if leaf.folder.join("memory.swap.max").exists() {
            fs::write(leaf.folder.join("memory.swap.max"), "0")?;
        }
        Ok(leaf)
    }

    /// The runner joins by writing to this.
    pub fn entrance(&self) -> BorrowedFd<'_> {
        self.procs.as_fd()
    }

    pub fn cap_memory(&mut self, limit: u64) -> io::Result<()> {
        if std::mem::replace(&mut self.memory, limit) != limit {
            fs::write(self.folder.join("memory.max"), (limit + limit / 16 + SLACK).to_string())?;
        }
        Ok(())
    }

    /// Whether the cap has been hit beyond reclaim since this was last asked.
    pub fn killed_for_memory(&mut self) -> bool {
        let events = fs::read_to_string(self.folder.join("memory.events")).unwrap_or_default();
        let kills = events.lines().find_map(|line| line.strip_prefix("oom ")?.parse().ok()).unwrap_or(0);
        std::mem::replace(&mut self.kills, kills) < kills
    }
}

impl Drop for Leaf {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.folder);
    }
}
