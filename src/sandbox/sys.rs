//! Small wrappers for system calls that `rustix` does not offer.

use std::ffi::CStr;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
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
    let entries = std::fs::read_dir("/proc/self/fd")?.flatten();
    let open = Vec::from_iter(entries.filter_map(|entry| entry.file_name().to_str()?.parse::<i32>().ok()));
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: called first thing in the helper, when nothing owns a descriptor above 2.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// The runner is under the filter that its programs inherit. A call that carries this secret passes that filter.
static EXEMPTION: AtomicU64 = AtomicU64::new(0);

/// No program can learn it: `exec` clears registers and memory, and the runner's own are out of reach.
pub fn draw_exemption() -> io::Result<u64> {
    let mut secret = [0; 8];
    File::open("/dev/urandom")?.read_exact(&mut secret)?;
    EXEMPTION.store(u64::from_ne_bytes(secret), Relaxed);
    Ok(exemption())
}

pub fn exemption() -> u64 {
    EXEMPTION.load(Relaxed)
}

/// A system call with the exemption as its unused sixth argument. Does not allocate.
///
/// # Safety
///
/// The arguments must be valid for that call.
pub unsafe fn exempt(call: libc::c_long, [a, b, c, d]: [u64; 4]) -> io::Result<i64> {
    // SAFETY: the caller answers for the arguments.
    check(unsafe { libc::syscall(call, a, b, c, d, 0u64, exemption()) })
}

/// For a call that starts with a folder and a path, and whose other arguments are numbers.
fn exempt_at(call: libc::c_long, path: &CStr, [c, d]: [u64; 2]) -> io::Result<i64> {
    // SAFETY: the path outlives the call.
    unsafe { exempt(call, [libc::AT_FDCWD as u64, path.as_ptr() as u64, c, d]) }
}

pub fn create_exempt(path: &CStr) -> io::Result<File> {
    let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL | libc::O_CLOEXEC;
    let file = exempt_at(libc::SYS_openat, path, [flags as u64, 0o444])?;
    // SAFETY: a successful call returned a new descriptor.
    Ok(unsafe { File::from_raw_fd(file as i32) })
}

pub fn remove_exempt(path: &CStr) -> io::Result<()> {
    exempt_at(libc::SYS_unlinkat, path, [0, 0]).map(drop)
}

pub fn set_mode_exempt(path: &CStr, mode: u32) -> io::Result<()> {
    exempt_at(libc::SYS_fchmodat, path, [mode.into(), 0]).map(drop)
}

/// `times` are the words of two `timespec`s.
pub fn set_times_exempt(path: &CStr, times: Option<[u64; 4]>) -> io::Result<()> {
    let times = times.as_ref().map_or(std::ptr::null(), |times| times.as_ptr());
    // SAFETY: the path and the times outlive the call.
    unsafe { exempt(libc::SYS_utimensat, [libc::AT_FDCWD as u64, path.as_ptr() as u64, times as u64, 0]) }
        .map(drop)
}

/// A child that takes another user marks the memory that it has borrowed, and the next child could not be traced.
pub fn become_traceable() -> io::Result<()> {
    // SAFETY: takes no pointers.
    unsafe { exempt(libc::SYS_prctl, [libc::PR_SET_DUMPABLE as u64, 1, 0, 0]) }.map(drop)
}

/// Blocks SIGCHLD, and returns a descriptor to read it from.
pub fn child_signals() -> io::Result<OwnedFd> {
    let set = block_only(&[libc::SIGCHLD]);
    // SAFETY: the set outlives the call, which returns a new descriptor if it succeeds.
    unsafe {
        let signals = check(libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK))?;
        Ok(OwnedFd::from_raw_fd(signals as i32))
    }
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
pub fn block_only(signals: &[libc::c_int]) -> libc::sigset_t {
    // SAFETY: an all-zero `sigset_t` is the empty set, and it outlives the calls.
    unsafe {
        let mut set = std::mem::zeroed();
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
        set
    }
}

/// A write past `ulimit -f` then fails with an error, and does not kill the judge.
pub fn survive_file_size_limit() {
    // SAFETY: installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

pub fn kill(pid: i32) {
    // SAFETY: takes no pointers. A process that has already gone needs no killing.
    let _ = unsafe { exempt(libc::SYS_kill, [pid as u64, libc::SIGKILL as u64, 0, 0]) };
}

pub struct Reaped {
    pub pid: i32,
    pub status: i32,
    /// Includes the children that it had waited for.
    pub cpu: Duration,
    pub peak_rss: u64,
}

impl Reaped {
    /// Only a traced thread is reported for that.
    pub fn has_only_stopped(&self) -> bool {
        libc::WIFSTOPPED(self.status)
    }
}

/// Reaps a child: `Ok(None)` if none has ended yet, `Err` if there are none at all.
pub fn reap(block: bool) -> io::Result<Option<Reaped>> {
    static CHARGED_MICROS: AtomicU64 = AtomicU64::new(0);
    let (flags, mut status) = (libc::__WALL | if block { 0 } else { libc::WNOHANG }, 0);
    // SAFETY: `rusage` is plain data.
    let [mut own, mut all]: [libc::rusage; 2] = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are valid for the call.
    let pid = check(unsafe { libc::wait4(-1, &mut status, flags, &mut own) })? as i32;
    let mut reaped = Reaped { pid, status, cpu: Duration::ZERO, peak_rss: own.ru_maxrss as u64 * 1024 };
    if pid != 0 && !reaped.has_only_stopped() {
        // A traced process is reported here and then to its parent. The kernel's total counts it once.
        // SAFETY: the pointer is valid for the call.
        check(unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut all) })?;
        let micros = |time: libc::timeval| time.tv_sec as u64 * 1_000_000 + time.tv_usec as u64;
        let total = micros(all.ru_utime) + micros(all.ru_stime);
        reaped.cpu = Duration::from_micros(total.saturating_sub(CHARGED_MICROS.swap(total, Relaxed)));
    }
    Ok((pid != 0).then_some(reaped))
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

/// In a container, root may not look into another user's processes. That user may, so root goes by its id for files.
pub fn reach_files_as(id: u32) -> io::Result<()> {
    let held = rustix::thread::capabilities(None)?;
    // SAFETY: neither call takes a pointer.
    unsafe {
        libc::syscall(libc::SYS_setfsgid, id);
        libc::syscall(libc::SYS_setfsuid, id);
    }
    Ok(rustix::thread::set_capabilities(None, held)?)
}
