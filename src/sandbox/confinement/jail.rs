//! The file system that programs see at the `namespaces` level.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive, mount_change,
    mount_move, mount_remount, unmount,
};

use super::exposure::DEVICES;
use crate::sandbox::protocol::{Arrangement, NOBODY, ProgramFolder};
use crate::sandbox::scratch;
use crate::sandbox::sys::Step;

/// The jail is built on a tmpfs over /sys, in the manager's private mount namespace. Nothing is needed
/// from there, and no folder is made on the host for a killed judge to leave behind.
const STAGE: &str = "/sys";
/// The jail's own files, which only the manager can write.
const SKELETON: &str = "/sys/skeleton";
/// The same files read-only, with everything else mounted on them.
const ROOT: &str = "/sys/root";
/// Out of any program's reach.
const ASIDE: &str = "/sys/aside";

pub const WORK: &str = "/tmp";
/// In the working folder, what stands for Gradescope's `/autograder`.
pub const AUTOGRADER: &str = ".autograder";
pub const PROGRAM: &str = "/program";

const PLAIN: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

#[derive(Default)]
pub struct Jail {
    has_program: bool,
    has_scratch: bool,
    mounts_aside: usize,
    /// Exposed paths that each fresh scratch folder covers up.
    below_scratch: Vec<PathBuf>,
    /// The other exposed paths, in the order of their mounts.
    exposed: Vec<Exposed>,
}

struct Exposed {
    mount: PathBuf,
    /// The mount point and the folders that were made for it, deepest first.
    made: Vec<PathBuf>,
}

impl Exposed {
    fn hide(&self) -> io::Result<()> {
        unmount(&self.mount, UnmountFlags::DETACH).step("hiding a toolchain")?;
        self.made
            .iter()
            .try_for_each(|path| if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) })
    }
}

fn within(root: &str, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    Path::new(root).join(path.strip_prefix("/").unwrap_or(path))
}

impl Jail {
    pub fn build(system: &[PathBuf]) -> io::Result<Self> {
        mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
            .step("making mounts private")?;
        mount("tmpfs", STAGE, "tmpfs", PLAIN, c"mode=755").step("mounting the jail")?;
        for folder in [WORK, PROGRAM, "/proc", "/dev"] {
            fs::create_dir_all(within(SKELETON, folder))?;
        }
        fs::create_dir(ROOT)?;
        fs::create_dir(ASIDE)?;
        mount_bind(SKELETON, ROOT)?;
        make_read_only(Path::new(ROOT)).step("making the jail read-only")?;
        for path in system.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new)) {
            match fs::read_link(path) {
                // Such as /lib, where /usr is merged. It means the same inside.
                Ok(target) if !path.starts_with("/etc") => {
                    fs::create_dir_all(within(SKELETON, path.parent().unwrap_or(path)))?;
                    symlink(target, within(SKELETON, path))?;
                }
                _ => drop(expose(path, SKELETON)?),
            }
        }
        let own = "/proc/self/fd";
        for (name, target) in
            [("fd", own), ("stdin", "fd/0"), ("stdout", "fd/1"), ("stderr", "fd/2"), ("shm", WORK)]
        {
            symlink(target, within(SKELETON, "/dev").join(name))?;
        }
        // It leads nowhere unless a suite asks for it.
        symlink(format!("{WORK}/{AUTOGRADER}"), within(SKELETON, "/autograder"))?;
        rustix::system::sethostname(b"judge")?;
        Ok(Self::default())
    }

    /// Unmounting waits for every CPU, so it is left for [`Self::clear_up`], which no run waits for.
    fn set_aside(&mut self, mount: &Path) -> io::Result<()> {
        mount_move(mount, ASIDE).step("putting a folder away")?;
        self.mounts_aside += 1;
        Ok(())
    }

    pub fn clear_up(&mut self) -> io::Result<()> {
        (0..std::mem::take(&mut self.mounts_aside))
            .try_for_each(|_| Ok(unmount(ASIDE, UnmountFlags::DETACH)?))
    }

    /// Returns the scratch folder.
    pub fn arrange(&mut self, change: &Arrangement) -> io::Result<File> {
        if let Some(reads) = &change.reads {
            self.exposed.drain(..).rev().try_for_each(|exposed| exposed.hide())?;
            self.below_scratch.clear();
            for path in reads {
                if path.starts_with(WORK) {
                    self.below_scratch.push(path.clone())
                } else {
                    self.exposed.extend(expose(path, SKELETON)?)
                }
            }
        }
        if let Some(program) = &change.program {
            let target = within(ROOT, PROGRAM);
            if self.has_program {
                self.set_aside(&target)?;
            }
            self.has_program = matches!(program, ProgramFolder::At(_));
            if let ProgramFolder::At(program) = program {
                mount_bind(program, &target).step(program.display())?;
                make_read_only(&target)?;
            }
        }
        let work = within(ROOT, WORK);
        if let Some(size) = change.scratch {
            if std::mem::replace(&mut self.has_scratch, true) {
                self.set_aside(&work)?;
            }
            let options = CString::new(format!(
                "size={size},nr_inodes={},mode=777,uid={NOBODY},gid={NOBODY}",
                scratch::MOST_FILES
            ))?;
            mount("tmpfs", &work, "tmpfs", PLAIN | MountFlags::NOATIME, &*options)
                .step("mounting the scratch folder")?;
            self.below_scratch.iter().try_for_each(|path| expose(path, ROOT).map(drop))?;
        }
        scratch::backdate(&work)
    }
}

/// Shows a host path read-only at the same place, making its mount point under `writable`.
fn expose(path: &Path, writable: &str) -> io::Result<Option<Exposed>> {
    let Ok(kind) = fs::metadata(path) else { return Ok(None) };
    let (point, target) = (within(writable, path), within(ROOT, path));
    let mut made = Vec::new();
    if target.symlink_metadata().is_err() {
        made.extend(point.ancestors().take_while(|path| path.symlink_metadata().is_err()).map(PathBuf::from));
        fs::create_dir_all(if kind.is_dir() { &point } else { point.parent().unwrap_or(&point) })?;
        if !kind.is_dir() {
            File::create(&point)?;
        }
    }
    bind_read_only(path, &target).step(format_args!("exposing {}", path.display()))?;
    Ok(Some(Exposed { mount: target, made }))
}

fn bind_read_only(path: &Path, target: &Path) -> io::Result<()> {
    // The kernel refuses this where the host has mounted something below, which is rare.
    if mount_bind(path, target).is_ok() {
        return make_read_only(target);
    }
    mount_bind_recursive(path, target)?;
    let (mounts, top) = (fs::read("/proc/self/mountinfo")?, target.canonicalize()?);
    let places =
        mounts.split(|&byte| byte == b'\n').filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    // A mount that another covers, or that the judge cannot reach, is out of a program's reach too.
    let mut below = places.map(unescaped).filter(|place| place.starts_with(&top) && place.exists());
    below.try_for_each(|place| match make_read_only(&place) {
        Err(error) if error.raw_os_error() == Some(libc::EINVAL) && place != top => Ok(()),
        made => made,
    })
}

/// The kernel writes blanks and backslashes in octal.
fn unescaped(place: &[u8]) -> PathBuf {
    let mut parts = place.split(|&byte| byte == b'\\');
    let mut path = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}

/// With no set-id programs. A user namespace may not lift what the host has forbidden.
fn make_read_only(mount: &Path) -> io::Result<()> {
    let host = MountFlags::from_bits_truncate(rustix::fs::statvfs(mount)?.f_flag.bits() as u32);
    let kept = host & (MountFlags::NODEV | MountFlags::NOEXEC);
    Ok(mount_remount(mount, kept | MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID, "")?)
}

/// Moves the runner in. With no capability left and no descriptor of a folder outside, there is no
/// way out of a chroot; being in one also makes the kernel refuse new user namespaces.
pub fn enter() -> io::Result<()> {
    let flags = PLAIN | MountFlags::NOEXEC | MountFlags::RDONLY;
    mount("proc", within(ROOT, "/proc"), "proc", flags, None).step("mounting /proc")?;
    rustix::process::chroot(ROOT).step("entering the jail")?;
    Ok(rustix::process::chdir("/")?)
}
