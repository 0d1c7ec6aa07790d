//! What the runner does each time that a traced program stops.

use std::collections::{HashMap, HashSet};
use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{PTRACE_CONT, PTRACE_LISTEN, PTRACE_SYSCALL};

use super::calls::{self, Call};
use super::tracee::{Registers, Tracee};
use super::view::{View, c_path};
use crate::model::limits::{Limits, Refusal};
use crate::sandbox::helpers::meter::{descendants, parent_of};
use crate::sandbox::protocol::Launch;
use crate::sandbox::sys::{self, Step};

const OPTIONS: i32 = libc::PTRACE_O_EXITKILL
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE;
const END_OF_CALL: i32 = libc::SIGTRAP | 0x80;

/// Why a run may not go on. Its thread is left stopped.
#[derive(Clone, Copy, PartialEq)]
pub enum Halt {
    TooManyTasks,
    NeedsRedirection,
}

/// What the tracer has seen of the present run.
#[derive(Default)]
pub struct Seen {
    pub halt: Option<Halt>,
    pub refusal: Option<Refusal>,
    pub has_written: bool,
    /// A redirected run was told something else than the host would have told it.
    pub was_led: bool,
}

#[derive(Default)]
pub struct Tracer {
    pub(super) view: View,
    /// The version of Landlock, at that level.
    pub(super) landlock: Option<u32>,
    user: u32,
    pub(super) is_redirected: bool,
    redirects_after_fork: bool,
    /// Never below the true count, so that counting is needed only near the limit.
    tasks_at_most: u32,
    pub(super) redirected: HashMap<i32, Redirected>,
    /// The threads that a signal has stopped.
    stopped: HashSet<i32>,
    pub seen: Seen,
}

/// What becomes of a call.
pub(super) enum Ruling {
    Proceeds,
    ProceedsRedirected,
    Returns(i64),
    Halts(Halt),
}

pub(super) fn fails(error: i32) -> Ruling {
    Ruling::Returns(-i64::from(error))
}

pub(super) fn is_own(thread: i32) -> bool {
    descendants().iter().any(|process| process.threads.contains(&thread))
}

impl Tracer {
    pub fn new(base: &Path, system: &[PathBuf], landlock: Option<u32>, user: u32) -> Self {
        Self { view: View::new(base, system), landlock, user, ..Self::default() }
    }

    /// Takes hold of a child that has yet to become a program, and so of all that it will start.
    pub fn seize(pid: i32) -> io::Result<()> {
        Tracee(pid).request(libc::PTRACE_SEIZE, 0, OPTIONS as u64).step("tracing a program with ptrace")
    }

    /// Call when nothing is left of the last run.
    pub fn begin(&mut self, launch: &Launch) {
        self.view.adopt(launch);
        (self.is_redirected, self.redirects_after_fork) = (launch.is_redirected, launch.redirects_after_fork);
        (self.tasks_at_most, self.seen) = (1, Seen::default());
        self.redirected.clear();
        self.stopped.clear();
    }

    /// The run does not stop at its first `exec`, so that path is redirected beforehand.
    pub fn first_executable(&self, path: CString) -> io::Result<CString> {
        let redirected =
            self.is_redirected.then(|| self.view.redirection(OsStr::from_bytes(path.as_bytes()).as_ref()));
        redirected.flatten().map_or(Ok(path), |path| c_path(&path))
    }

    pub fn holds_a_stopped_thread(&self) -> bool {
        !self.stopped.is_empty()
    }

    pub fn forget(&mut self, thread: i32) {
        self.stopped.remove(&thread);
        self.redirected.remove(&thread);
    }

    /// `status` is what `wait` said of the stop. An error can only be that the thread has been killed meanwhile.
    pub fn attend(&mut self, thread: i32, status: i32) {
        let (tracee, signal, event) = (Tracee(thread), libc::WSTOPSIG(status), status >> 16);
        let resume = |request, signal: i32| drop(tracee.request(request, 0, signal as u64));
        let ruling = match event {
            0 if signal == END_OF_CALL => {
                let _ = self.restore(tracee);
                Ruling::Proceeds
            }
            0 => {
                let _ = tracee.undo_needless_interruption();
                return resume(PTRACE_CONT, signal);
            }
            libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => {
                self.stopped.insert(thread);
                return resume(PTRACE_LISTEN, 0);
            }
            libc::PTRACE_EVENT_STOP => {
                self.stopped.remove(&thread);
                Ruling::Proceeds
            }
            libc::PTRACE_EVENT_SECCOMP => {
                let Ok(registers) = tracee.registers() else { return };
                let ruling = self.rule_on_call(tracee, registers);
                let ruling = ruling.unwrap_or_else(|error| match error.raw_os_error() {
                    // How `ptrace` says that an address is bad.
                    Some(libc::EIO) | None => fails(libc::EFAULT),
                    Some(error) => fails(error),
                });
                if let Ruling::Returns(result) = ruling {
                    let _ = tracee.answer(registers, result);
                }
                ruling
            }
            _ => self.rule_on_new_task(event != libc::PTRACE_EVENT_CLONE),
        };
        match ruling {
            Ruling::Halts(halt) => self.seen.halt = Some(halt),
            Ruling::ProceedsRedirected => resume(PTRACE_SYSCALL, 0),
            _ => resume(PTRACE_CONT, 0),
        }
    }

    fn rule_on_new_task(&mut self, is_process: bool) -> Ruling {
        self.tasks_at_most += 1;
        if self.tasks_at_most > Limits::TASKS {
            self.tasks_at_most = descendants().iter().map(|process| process.threads.len() as u32).sum();
        }
        if self.tasks_at_most > Limits::TASKS {
            Ruling::Halts(Halt::TooManyTasks)
        } else if is_process && self.redirects_after_fork && !self.is_redirected {
            Ruling::Halts(Halt::NeedsRedirection)
        } else {
            Ruling::Proceeds
        }
    }

    pub(super) fn refuse(&mut self, refusal: Refusal, error: i32) -> Ruling {
        self.seen.refusal.get_or_insert(refusal);
        fails(error)
    }

    fn rule_on_call(&mut self, tracee: Tracee, mut registers: Registers) -> io::Result<Ruling> {
        let number = registers.number();
        let arguments = [0, 1, 2, 3, 4].map(|place| *registers.argument(place));
        Ok(match calls::find(number) {
            // The program's own filter may ask for a stop too.
            None => fails(libc::ENOSYS),
            Some(Call::Paths(..))
                if number == libc::SYS_truncate && self.landlock.is_some_and(|abi| abi < 3) =>
            {
                self.refuse(Refusal::Truncating, libc::EPERM)
            }
            Some(Call::Paths(first, second)) => self.rule_on_paths(tracee, registers, first, second)?,
            Some(Call::Refused(refusal, error)) => self.refuse(refusal, error),
            Some(Call::Signals) => {
                // The target is in a register, so it cannot change after this check. Group 0 is the
                // sender's own, which the filter keeps from being the runner's.
                let target = (arguments[0] as i32).saturating_abs();
                if target == 0 || is_own(target) { Ruling::Proceeds } else { fails(libc::EPERM) }
            }
            Some(Call::SetsOwner(place)) => {
                let group = if self.user == rustix::process::geteuid().as_raw() {
                    rustix::process::getegid().as_raw()
                } else {
                    self.user
                };
                let stays = |place: usize, own: u32| [u32::MAX, own].contains(&(arguments[place] as u32));
                if stays(place, self.user) && stays(place + 1, group) {
                    Ruling::Returns(0)
                } else {
                    fails(libc::EPERM)
                }
            }
            Some(Call::SetsMode(path, place)) => self.change(tracee, &arguments, path, true, |file| {
                sys::set_mode_exempt(&c_path(file)?, arguments[place] as u32 & 0o1777)
            })?,
            Some(Call::SetsTimes(path, place)) => {
                let read = |index: u64| tracee.word(arguments[place].wrapping_add(8 * index));
                let times =
                    if arguments[place] == 0 { None } else { Some([read(0)?, read(1)?, read(2)?, read(3)?]) };
                let follows = arguments[place + 1] & libc::AT_SYMLINK_NOFOLLOW as u64 == 0;
                self.change(tracee, &arguments, path, follows, |file| {
                    sys::set_times_exempt(&c_path(file)?, times)
                })?
            }
            Some(Call::AsksWorkingFolder) => {
                let real =
                    std::fs::read_link(format!("/proc/{}/cwd", tracee.0)).ok().filter(|real| real.exists());
                let Some(seen) = real.and_then(|real| self.view.as_seen(&real)) else {
                    return Ok(Ruling::Proceeds);
                };
                match c_path(&seen)?.as_bytes_with_nul() {
                    seen if seen.len() as u64 > arguments[1] => fails(libc::ERANGE),
                    seen => self.tell(tracee, arguments[0], seen)?,
                }
            }
            // The runner stands for PID 1.
            Some(Call::AsksParent) if parent_of(tracee.0) == Some(rustix::process::getpid().as_raw_pid()) => {
                self.seen.was_led = true;
                Ruling::Returns(1)
            }
            Some(Call::AsksParent) => Ruling::Proceeds,
        })
    }

    pub(super) fn tell(&mut self, tracee: Tracee, address: u64, bytes: &[u8]) -> io::Result<Ruling> {
        self.seen.was_led = true;
        tracee.write(address, bytes).map(|()| Ruling::Returns(bytes.len() as i64))
    }
}

/// A call whose paths have been replaced, until it returns.
pub(super) struct Redirected {
    pub original: Registers,
    pub executes: bool,
    pub copy: Option<PathBuf>,
}

impl Drop for Redirected {
    fn drop(&mut self) {
        let _ = self.copy.iter().try_for_each(|copy| sys::remove_exempt(&c_path(copy)?));
    }
}
