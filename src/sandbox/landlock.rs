//! The `landlock` level: each program confines itself before it is executed.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, open};
use rustix::thread::{CapabilitySet, capabilities, set_no_new_privs};

use super::exposure::DEVICES;
use super::privileges::{drop_privileges, unprivileged_id};
use super::seccomp::Filter;
use super::sys::{Step, check};

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const MAKE_DEVICE: u64 = 1 << 6 | 1 << 11;
const TRUNCATE: u64 = 1 << 14;
const READ: u64 = EXECUTE | READ_FILE | READ_DIR;
/// The rights that make sense for a file that is not a folder.
const FILE_RIGHTS: u64 = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;

/// What runtimes read to size themselves.
const MACHINE_FACTS: [&str; 5] = [
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];

#[repr(C, packed)]
struct PathBeneath {
    allowed: u64,
    parent: i32,
}

/// The version of Landlock that the kernel offers.
pub fn abi() -> io::Result<u32> {
    // SAFETY: with flag 1 and no attributes, the call only reports a version.
    check(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0, 0, 1) }).map(|abi| abi as u32)
}

pub struct Confinement {
    /// The kernel's `landlock_ruleset_attr`: files, network, scopes.
    handled: [u64; 3],
    rules: Vec<(PathBuf, u64)>,
    filter: Filter,
    run_as: Option<u32>,
}

pub struct Prepared<'a> {
    confinement: &'a Confinement,
    ruleset: OwnedFd,
    kept: CapabilitySet,
}

impl Confinement {
    pub fn new(system: &[PathBuf], work: &Path, program: &Path) -> io::Result<Self> {
        let abi = abi().step("Landlock is not available")?;
        let files = match abi {
            1 => (1 << 13) - 1,
            2 => (1 << 14) - 1,
            3 | 4 => (1 << 15) - 1,
            _ => (1 << 16) - 1,
        };
        let handled = [files, if abi >= 4 { 0b11 } else { 0 }, if abi >= 6 { 0b11 } else { 0 }];
        // A rule on a link would land on its target, which may be hidden on purpose.
        let system = system.iter().filter(|path| !path.is_symlink() || path.starts_with("/etc")).cloned();
        let readable = system.chain(MACHINE_FACTS.map(PathBuf::from)).chain([program.to_path_buf()]);
        let mut rules: Vec<_> = readable.map(|path| (path, READ)).collect();
        rules.extend(DEVICES.map(|device| (device.into(), READ_FILE | WRITE_FILE)));
        rules.push((work.into(), files & !MAKE_DEVICE));
        let run_as = unprivileged_id();
        Ok(Self { handled, rules, filter: Filter::for_landlock(abi, run_as.is_none()), run_as })
    }

    pub fn prepare(&self, reads: &[PathBuf]) -> io::Result<Prepared<'_>> {
        // SAFETY: the attributes outlive the call. An older kernel accepts the fields it lacks as zeros.
        let ruleset = check(unsafe {
            libc::syscall(libc::SYS_landlock_create_ruleset, &self.handled, size_of_val(&self.handled), 0)
        })?;
        // SAFETY: the call returned a new descriptor.
        let ruleset = unsafe { OwnedFd::from_raw_fd(ruleset as i32) };
        let rules = self
            .rules
            .iter()
            .map(|(path, rights)| (path, *rights))
            .chain(reads.iter().map(|path| (path, READ)));
        let mut behind_private_folder = false;
        for (path, rights) in rules {
            let Ok(target) = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) else { continue };
            let rights = if path.is_dir() { rights } else { rights & FILE_RIGHTS };
            allow(ruleset.as_fd(), target.as_fd(), rights & self.handled[0]).step(path.display())?;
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
        Ok(Prepared { confinement: self, ruleset, kept })
    }
}

impl Prepared<'_> {
    /// Confines the calling process and returns its seccomp listener. Does not allocate.
    pub fn enter(&self) -> io::Result<OwnedFd> {
        let itself = open(c"/proc/self", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        allow(self.ruleset.as_fd(), itself.as_fd(), READ_FILE | READ_DIR)?;
        drop_privileges(self.confinement.run_as, self.kept)?;
        set_no_new_privs(true)?;
        // SAFETY: takes a descriptor and no pointers.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0) })?;
        self.confinement.filter.install_with_listener()
    }
}

fn allow(ruleset: BorrowedFd, target: BorrowedFd, allowed: u64) -> io::Result<()> {
    let rule = PathBeneath { allowed, parent: target.as_raw_fd() };
    // SAFETY: rule type 1 takes a `landlock_path_beneath_attr`, which `rule` is and which outlives the call.
    check(unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset.as_raw_fd(), 1, &raw const rule, 0) })
        .map(drop)
}
