//! Where a traced program's paths lead, and where they would lead at the `namespaces` level.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use crate::sandbox::confinement::exposure::{DEVICES, is_covered};
use crate::sandbox::confinement::jail::WORK;
use crate::sandbox::protocol::Launch;
use crate::sandbox::sys;

/// At the `namespaces` level, both are the working folder.
const SHARED: [&str; 2] = [WORK, "/dev/shm"];
/// What a process may be shown of itself, or of another in its run.
const FACTS: &str =
    "auxv cgroup cmdline comm environ io limits maps mountinfo mounts smaps smaps_rollup stat statm status";
const LARGEST_FACT: u64 = 16 << 20;
const MOST_LINKS: usize = 40;

#[derive(Default)]
pub struct View {
    /// Holds `work/` and `program/`.
    pub base: PathBuf,
    pub system: Vec<PathBuf>,
    reads: Vec<PathBuf>,
    mirrors: Vec<(PathBuf, PathBuf)>,
}

/// Keeps a slash at the end, which a call may depend on.
fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let mut moved = to.join(path.strip_prefix(from).ok()?);
    moved.extend(path.as_os_str().as_bytes().ends_with(b"/").then_some(""));
    Some(moved)
}

impl View {
    pub fn new(base: &Path, system: &[PathBuf]) -> Self {
        Self { base: base.into(), system: system.into(), ..Self::default() }
    }

    pub fn adopt(&mut self, launch: &Launch) {
        self.reads.clone_from(&launch.reads);
        self.mirrors.clone_from(&launch.mirrors);
    }

    pub fn work(&self) -> PathBuf {
        self.base.join("work")
    }

    /// Whether a run is shown the host's own files at this path.
    fn is_shown(&self, path: &Path) -> bool {
        let mirrors = self.mirrors.iter().map(|mirror| &mirror.1);
        let mut shown = self.reads.iter().chain(mirrors).chain([&self.base]);
        let is_on_the_way = |folder: &Path| folder.starts_with(path) && path != Path::new(WORK);
        shown.any(|folder| path.starts_with(folder) || is_on_the_way(folder))
    }

    /// Whether the `namespaces` level has anything at this path.
    pub fn is_present(&self, path: &Path) -> bool {
        let devices = DEVICES.iter().chain(&["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc"]);
        let mut tops = self.system.iter().map(PathBuf::as_path).chain(devices.map(Path::new));
        tops.any(|top| path.starts_with(top) || top.starts_with(path))
            || self.is_shown(path)
            || path == Path::new(WORK)
    }

    /// Whether this folder is there only on the way to others, and so holds less than the host's.
    pub fn is_only_passed_through(&self, real: &Path) -> bool {
        let tops = self.system.iter().chain(&self.reads).chain(self.mirrors.iter().map(|mirror| &mirror.1));
        let is_inside = tops.chain([&self.base]).any(|top| real.starts_with(top));
        !is_inside && !real.starts_with("/proc") && real.is_dir()
    }

    /// Where a redirected run is led instead, if anywhere.
    pub fn redirection(&self, path: &Path) -> Option<PathBuf> {
        let mirrored = self.mirrors.iter().find_map(|(private, mirror)| moved(path, private, mirror));
        let shared = || SHARED.iter().find_map(|folder| moved(path, folder.as_ref(), &self.work()));
        mirrored.or_else(|| shared().filter(|_| !self.is_shown(path)))
    }

    /// A path that enters or leaves a redirected folder by way of `..` or of its `start`, made whole and plain.
    pub fn straightened(&self, given: &Path, start: impl FnOnce() -> Option<PathBuf>) -> Option<PathBuf> {
        let goes_up = given.components().any(|part| part == Component::ParentDir);
        let first = given.components().find(|part| *part != Component::CurDir)?;
        if !goes_up && !["tmp", "dev", "shm"].iter().any(|name| first.as_os_str() == *name) {
            return None;
        }
        let real = if given.is_absolute() { PathBuf::new() } else { start()? };
        let (mut path, mut parts) = (self.as_seen(&real).unwrap_or(real), given.components());
        let mut has_left = false;
        while let Some(part) = parts.next() {
            let led = self.redirection(&path);
            let is_folder = || led.as_ref().unwrap_or(&path).symlink_metadata().is_ok_and(|it| it.is_dir());
            match part {
                Component::ParentDir if is_folder() => {
                    (has_left, _) = (has_left || led.is_some(), path.pop())
                }
                // Only the kernel knows where a link leads.
                Component::ParentDir => path.extend([part].into_iter().chain(&mut parts)),
                _ => path.push(part),
            }
        }
        path.extend(given.as_os_str().as_bytes().ends_with(b"/").then_some(""));
        (has_left || self.redirection(&path).is_some()).then_some(path)
    }

    /// The path by which a redirected run knows a real one, if that differs.
    pub fn as_seen(&self, real: &Path) -> Option<PathBuf> {
        let mirrored = self.mirrors.iter().find_map(|(private, mirror)| moved(real, mirror, private));
        let seen = mirrored.or_else(|| moved(real, &self.work(), WORK.as_ref()));
        seen.map(|path| path.components().collect())
    }

    /// The error that changing a file outside the working folder would give at the `namespaces` level.
    pub fn error_outside(&self, real: &Path) -> i32 {
        let folder = real.parent().unwrap_or(real);
        let is_there = ["/", "/dev"].map(Path::new).contains(&folder)
            || folder.starts_with("/proc")
            || is_covered(folder, &self.system)
            || self.is_shown(folder);
        if is_there { libc::EROFS } else { libc::ENOENT }
    }

    /// Landlock shows `/proc/self` only to a run's first process. This copies one such file for another.
    pub fn copy_of_fact(&self, thread: i32, path: &Path, is_own: impl Fn(i32) -> bool) -> Option<PathBuf> {
        let path = from_outside(thread, None, path.strip_prefix("/proc").map(|_| path).ok()?);
        let (pid, name) = path.to_str()?.strip_prefix("/proc/")?.split_once('/')?;
        if !FACTS.split(' ').any(|fact| fact == name) || !is_own(pid.parse().ok()?) {
            return None;
        }
        let copy = self.base.join(format!("program/.proc-{thread}"));
        let mut file = sys::create_exempt(&c_path(&copy).ok()?).ok()?;
        io::copy(&mut File::open(&path).ok()?.take(LARGEST_FACT), &mut file).ok().map(|_| copy)
    }
}

pub fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

/// A path that leads the tracer where `path` leads `thread`, from `folder` or else its working folder.
pub fn from_outside(thread: i32, folder: Option<i32>, path: &Path) -> PathBuf {
    let own = PathBuf::from(format!("/proc/{thread}"));
    let aliases = [
        ("/proc/self", ""),
        ("/proc/thread-self", ""),
        ("/proc/mounts", "/mounts"),
        ("/dev/fd", "/fd"),
        ("/dev/stdin", "/fd/0"),
        ("/dev/stdout", "/fd/1"),
        ("/dev/stderr", "/fd/2"),
    ];
    let aliased = aliases.iter().find_map(|(alias, real)| Some((*real, path.strip_prefix(alias).ok()?)));
    let (start, rest) = match (aliased, folder.filter(|folder| *folder != libc::AT_FDCWD)) {
        (Some((real, rest)), _) => (real.into(), rest),
        (None, Some(folder)) => (format!("/fd/{folder}"), path),
        (None, None) => ("/cwd".into(), path),
    };
    let mut whole = OsString::from(own);
    whole.push(start);
    PathBuf::from(whole).join(rest).components().collect()
}

/// The file itself, which no later rename can exchange, and its real path.
pub fn pin(path: &Path, follows: bool) -> io::Result<(OwnedFd, PathBuf)> {
    let flags = OFlags::PATH | OFlags::CLOEXEC | if follows { OFlags::empty() } else { OFlags::NOFOLLOW };
    let file = rustix::fs::open(path, flags, Mode::empty())?;
    let real = fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    Ok((file, real))
}

/// The real path of a file that may not exist yet. `None` where that is too long for the kernel to tell.
pub fn locate(path: &Path, follows: bool) -> Option<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in (0..MOST_LINKS).filter(|_| follows) {
        // A link that leads nowhere yet says where the file will be made.
        let Some(target) = fs::read_link(&path).ok().filter(|_| !path.exists()) else { break };
        path.set_file_name(target);
    }
    for above in path.ancestors() {
        match pin(above, follows || above != path) {
            Ok((_, real)) => return Some(real.join(path.strip_prefix(above).ok()?).components().collect()),
            Err(error) if error.raw_os_error() == Some(libc::ENAMETOOLONG) && above.exists() => return None,
            Err(_) => {}
        }
    }
    None
}
