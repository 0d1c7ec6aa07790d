//! Small wrappers for system calls that `rustix` does not offer.

use std::ffi::CString;
use std::fmt::Display;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Names the step in an error, since "Operation not permitted" alone explains nothing.
pub trait Step<T> {
    fn step(self, name: impl Display) -> io::Result<T>;
}

impl<T, E: Into<io::Error>> Step<T> for Result<T, E> {
    fn step(self, name: impl Display) -> io::Result<T> {
        self.map_err(Into::into).map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))
    }
}

pub fn check(result: impl Into<i64>) -> io::Result<i64> {
    let result = result.into();
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Returns the child's id in the parent, and `None` in the child.
pub fn fork() -> io::Result<Option<i32>> {
    // SAFETY: only the manager calls this, and it has one thread.
    let pid = check(unsafe { libc::fork() })?;
    Ok((pid != 0).then_some(pid as i32))
}

pub fn unshare(flags: libc::c_int) -> io::Result<()> {
    // SAFETY: takes no pointers; callers have one thread, so no other relies on shared descriptors.
    check(unsafe { libc::unshare(flags) }).map(drop)
}

/// Closes whatever the judge's own parent left open, which programs would otherwise inherit.
pub fn close_inherited_descriptors() -> io::Result<()> {
    // SAFETY: called first thing in the helper, when nothing owns a descriptor above 2.
    check(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) }).map(drop)
}

/// Ignored and blocked signals survive `exec`; programs must start with the defaults.
pub fn reset_signals() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    block_only(&[]);
}

/// For this thread, and whatever it starts from now on.
pub fn block_only(signals: &[libc::c_int]) {
    // SAFETY: an all-zero `sigset_t` is the empty set, and it outlives the calls.
    unsafe {
        let mut set = std::mem::zeroed();
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
    }
}

/// A write past `ulimit -f` then fails with an error, and does not kill the judge.
pub fn survive_file_size_limit() {
    // SAFETY: installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

pub fn kill(pid: i32) {
    // SAFETY: takes no pointers. A process that has already gone needs no killing.
    unsafe { libc::kill(pid, libc::SIGKILL) };
}

pub struct Reaped {
    pub pid: i32,
    pub status: i32,
    /// Includes the children that it had waited for.
    pub cpu: Duration,
    pub peak_rss: u64,
}

/// Reaps a child: `Ok(None)` if none has ended yet, `Err` if there are none at all.
pub fn reap(block: bool) -> io::Result<Option<Reaped>> {
    let flags = libc::__WALL | if block { 0 } else { libc::WNOHANG };
    let mut status = 0;
    // SAFETY: `rusage` is plain data, and both pointers are valid for the call.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (check(libc::wait4(-1, &mut status, flags, &mut usage))?, usage)
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let (cpu, peak_rss) = (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 * 1024);
    Ok((pid != 0).then_some(Reaped { pid: pid as i32, status, cpu, peak_rss }))
}

/// Makes a mount and everything below it read-only, with no set-id programs.
pub fn make_read_only(mount: &Path) -> io::Result<()> {
    let path = CString::new(mount.as_os_str().as_bytes())?;
    // The kernel's `mount_attr`: set, clear, propagation, user namespace.
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    let (at, size) = (libc::AT_FDCWD, size_of_val(&attributes));
    // SAFETY: the path and the attributes outlive the call, and `size` is theirs.
    check(unsafe {
        libc::syscall(libc::SYS_mount_setattr, at, path.as_ptr(), libc::AT_RECURSIVE, &attributes, size)
    })
    .map(drop)
}

/// Sets a limit for good, or keeps the present ceiling where that is lower. Does not allocate.
pub fn limit(resource: Resource, value: u64) -> io::Result<()> {
    let set = |value| setrlimit(resource, Rlimit { current: value, maximum: value });
    Ok(set(Some(value)).or_else(|_| set(getrlimit(resource).maximum))?)
}

/// A limit that the program may raise, as contest code does with its stack.
pub fn soft_limit(resource: Resource, value: u64) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    Ok(setrlimit(resource, Rlimit { current: Some(value.min(maximum.unwrap_or(value))), maximum })?)
}

/// Of all the threads of a process, without its children.
pub fn cpu_time_of(pid: i32) -> io::Result<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both pointers are valid for their calls.
    match unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0
    } {
        true => Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32)),
        false => Err(io::ErrorKind::NotFound.into()),
    }
}

/// For this thread alone, and for good.
pub fn reach_files_as(id: u32) {
    // SAFETY: neither call takes a pointer.
    unsafe {
        libc::syscall(libc::SYS_setfsgid, id);
        libc::syscall(libc::SYS_setfsuid, id);
    }
}
