//! The `landlock` level: each program confines itself before it is executed.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, Errno, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, make_bitflags,
};
use rustix::fs::{Mode, OFlags, open};
use rustix::thread::{CapabilitySet, capabilities};

use super::exposure::DEVICES;
use super::privileges::drop_privileges;
use crate::sandbox::sys::{Step, check};

/// Rights of later versions are left alone until they have been tested here.
const NEWEST_ABI: u32 = 6;

/// Each run adds a rule for its own `/proc/self` to a ruleset, and the later ones pay for copying it.
/// It grants them nothing: it is bound to an inode that no later process gets, even with the same id.
const RUNS_FOR_A_RULESET: u32 = 32;

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{Execute | ReadFile | ReadDir});
/// The rights that make sense for a file that is not a folder.
const FILE_RIGHTS: BitFlags<AccessFs> = make_bitflags!(AccessFs::{Execute | WriteFile | ReadFile | Truncate});

/// What programs read to learn of the machine.
const MACHINE_FACTS: [&str; 12] = [
    "/proc/filesystems",
    "/proc/loadavg",
    "/proc/uptime",
    "/proc/version",
    "/proc/sys",
    "/proc/cgroups",
    "/proc/vmstat",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];

/// The version of Landlock that the kernel offers. The seccomp filter makes up for what it lacks.
pub fn abi() -> io::Result<u32> {
    // SAFETY: with flag 1 and no attributes, the call only reports a version.
    check(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0, 0, 1) }).map(|abi| abi as u32)
}

type Rule = (PathBuf, BitFlags<AccessFs>);

pub struct Confinement {
    abi: ABI,
    rules: Vec<Rule>,
    /// A server's rules, which cover the folders and the `/proc/self` of runs that are still to come.
    server_rules: [Rule; 2],
    run_as: Option<u32>,
    prepared: Option<Prepared>,
}

pub struct Prepared {
    ruleset: RulesetCreated,
    run_as: Option<u32>,
    kept: CapabilitySet,
    runs: u32,
}

impl Confinement {
    pub fn new(system: &[PathBuf], work: &Path, program: &Path, run_as: Option<u32>) -> io::Result<Self> {
        let abi = abi().step("Landlock is not available")?;
        let used = ABI::from(abi.min(NEWEST_ABI) as i32);
        // A rule on a link would land on its target, which may be hidden on purpose.
        let system = system.iter().filter(|path| !path.is_symlink() || path.starts_with("/etc")).cloned();
        let readable = system.chain(MACHINE_FACTS.map(PathBuf::from)).chain([program.to_path_buf()]);
        let mut rules: Vec<_> = readable.map(|path| (path, READ)).collect();
        rules.extend(DEVICES.map(|device| (device.into(), AccessFs::ReadFile | AccessFs::WriteFile)));
        rules.push(("/proc".into(), AccessFs::ReadDir.into()));
        let write = AccessFs::from_all(used) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        rules.push((work.into(), write));
        let server_rules = [(work.parent().unwrap_or(work).into(), write), ("/proc".into(), READ)];
        Ok(Self { abi: used, rules, server_rules, run_as, prepared: None })
    }

    /// Denies all that this version can. A right that the kernel lacks is an error, never left out.
    fn deny_all(&self) -> Result<RulesetCreated, RulesetError> {
        let mut ruleset = Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(self.abi))?;
        let (network, scopes) = (AccessNet::from_all(self.abi), Scope::from_all(self.abi));
        if !network.is_empty() {
            ruleset = ruleset.handle_access(network)?;
        }
        if !scopes.is_empty() {
            ruleset = ruleset.scope(scopes)?;
        }
        ruleset.create()
    }

    /// Call when `reads` may differ from the last run's, or a folder may have been replaced.
    pub fn forget_rules(&mut self) {
        self.prepared = None;
    }

    pub fn for_next_run(&mut self, reads: &[PathBuf]) -> io::Result<&Prepared> {
        let usable = self.prepared.take().filter(|prepared| prepared.runs < RUNS_FOR_A_RULESET);
        let prepared = usable.map_or_else(|| self.prepare(reads, &[]), Ok)?;
        Ok(self.prepared.insert(Prepared { runs: prepared.runs + 1, ..prepared }))
    }

    /// Wider than a run's rules, which each of the server's children enters before it sees a program.
    pub fn for_server(&mut self, reads: &[PathBuf]) -> io::Result<&Prepared> {
        let prepared = self.prepare(reads, &self.server_rules)?;
        Ok(self.prepared.insert(Prepared { runs: RUNS_FOR_A_RULESET, ..prepared }))
    }

    fn prepare(&self, reads: &[PathBuf], more: &[Rule]) -> io::Result<Prepared> {
        let mut ruleset = self.deny_all().map_err(io::Error::other)?;
        let rules = self
            .rules
            .iter()
            .chain(more)
            .map(|(path, rights)| (path, *rights))
            .chain(reads.iter().map(|path| (path, READ)));
        let mut behind_private_folder = false;
        for (path, rights) in rules {
            let Ok(target) = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) else { continue };
            let rights = if path.is_dir() { rights } else { rights & FILE_RIGHTS };
            ruleset = ruleset
                .add_rule(PathBeneath::new(target, rights))
                .map_err(io::Error::other)
                .step(path.display())?;
            let is_private = |folder: &Path| folder.metadata().is_ok_and(|folder| folder.mode() & 1 == 0);
            behind_private_folder |= self.run_as.is_some() && path.ancestors().skip(1).any(is_private);
        }
        // Without mounts, nobody cannot reach a toolchain in root's home. It gets the right to pass
        // through folders; Landlock still decides what it can open.
        let held = capabilities(None)?.permitted;
        let mut ways_through = [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE].into_iter();
        let kept = ways_through
            .find(|way| behind_private_folder && held.contains(*way))
            .unwrap_or(CapabilitySet::empty());
        Ok(Prepared { ruleset, run_as: self.run_as, kept, runs: 0 })
    }
}

impl Prepared {
    pub fn descriptor(&self) -> io::Result<OwnedFd> {
        Option::from(self.ruleset.try_clone()?).ok_or_else(|| io::ErrorKind::Unsupported.into())
    }

    /// Confines the calling process, which has a descriptor table of its own. Does not allocate.
    pub fn enter(&self) -> io::Result<()> {
        let without_allocating = |error: RulesetError| io::Error::from_raw_os_error(*Errno::from(error));
        let itself = open(c"/proc/self", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let rule = PathBeneath::new(itself, AccessFs::ReadFile | AccessFs::ReadDir);
        let ruleset = self.ruleset.try_clone()?.add_rule(rule).map_err(without_allocating)?;
        drop_privileges(self.run_as, self.kept)?;
        let status = ruleset.restrict_self().map_err(without_allocating)?;
        if status.ruleset != RulesetStatus::FullyEnforced || !status.no_new_privs {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(())
    }
}
