//! What the runner does each time that a traced program stops.

use std::collections::{HashMap, HashSet};
use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{PTRACE_CONT, PTRACE_LISTEN, PTRACE_SYSCALL};

use super::calls::{self, Call, Intent, PathArgument, WRITING};
use super::tracee::{Registers, Tracee};
use super::view::{View, c_path, from_outside, locate, pin};
use crate::model::limits::{Limits, Refusal};
use crate::sandbox::helpers::meter::descendants;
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
}

/// A call whose paths have been replaced, until it returns.
struct Redirected {
    original: Registers,
    executes: bool,
    copy: Option<PathBuf>,
}

impl Drop for Redirected {
    fn drop(&mut self) {
        let _ = self.copy.iter().try_for_each(|copy| sys::remove_exempt(&c_path(copy)?));
    }
}

#[derive(Default)]
pub struct Tracer {
    view: View,
    /// The version of Landlock, at that level.
    landlock: Option<u32>,
    user: u32,
    is_redirected: bool,
    redirects_after_fork: bool,
    /// Its own forks start runs.
    server: Option<i32>,
    /// Never below the true count, so that counting is needed only near the limit.
    tasks_at_most: u32,
    redirected: HashMap<i32, Redirected>,
    /// The threads that a signal has stopped.
    stopped: HashSet<i32>,
    pub seen: Seen,
}

/// What becomes of a call.
enum Ruling {
    Proceeds,
    ProceedsRedirected,
    Returns(i64),
    Halts(Halt),
}

fn fails(error: i32) -> Ruling {
    Ruling::Returns(-i64::from(error))
}

fn is_own(thread: i32) -> bool {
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
    pub fn begin(&mut self, launch: &Launch, server: Option<i32>) {
        self.view.adopt(launch);
        (self.is_redirected, self.redirects_after_fork) = (launch.is_redirected, launch.redirects_after_fork);
        (self.server, self.tasks_at_most, self.seen) = (server, 1, Seen::default());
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
            _ => self.rule_on_new_task(thread, event != libc::PTRACE_EVENT_CLONE),
        };
        match ruling {
            Ruling::Halts(halt) => self.seen.halt = Some(halt),
            Ruling::ProceedsRedirected => resume(PTRACE_SYSCALL, 0),
            _ => resume(PTRACE_CONT, 0),
        }
    }

    fn rule_on_new_task(&mut self, parent: i32, is_process: bool) -> Ruling {
        self.tasks_at_most += 1;
        if self.tasks_at_most > Limits::TASKS {
            self.tasks_at_most = descendants().iter().map(|process| process.threads.len() as u32).sum();
        }
        if self.tasks_at_most > Limits::TASKS {
            Ruling::Halts(Halt::TooManyTasks)
        } else if is_process
            && self.redirects_after_fork
            && !self.is_redirected
            && self.server != Some(parent)
        {
            Ruling::Halts(Halt::NeedsRedirection)
        } else {
            Ruling::Proceeds
        }
    }

    fn refuse(&mut self, refusal: Refusal, error: i32) -> Ruling {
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
                let Ok(real) = std::fs::read_link(format!("/proc/{}/cwd", tracee.0)) else {
                    return Ok(Ruling::Proceeds);
                };
                let seen = c_path(&self.view.as_seen(&real))?.into_bytes_with_nul();
                if !real.exists() || seen.len() as u64 > arguments[1] {
                    return Ok(Ruling::Proceeds);
                }
                tracee.write(arguments[0], &seen)?;
                Ruling::Returns(seen.len() as i64)
            }
        })
    }

    /// Changes a file's mode or dates on the program's behalf, so that no other thread can exchange the path.
    fn change(
        &self,
        tracee: Tracee,
        arguments: &[u64],
        PathArgument { folder, path, .. }: PathArgument,
        follows: bool,
        change: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<Ruling> {
        let given = path.map(|place| arguments[place]).filter(|address| *address != 0);
        let given = given.map(|address| tracee.path(address)).transpose()?.unwrap_or_default();
        let redirected = self.view.redirection(&given);
        if redirected.is_some() && !self.is_redirected {
            return Ok(Ruling::Halts(Halt::NeedsRedirection));
        }
        let is_descriptor = given.as_os_str().is_empty();
        let path =
            from_outside(tracee.0, folder.map(|place| arguments[place] as i32), &redirected.unwrap_or(given));
        match pin(&path, follows || is_descriptor) {
            Ok((file, real)) if real.starts_with(self.view.work()) => {
                change(format!("/proc/self/fd/{}", file.as_raw_fd()).as_ref()).map(|()| Ruling::Returns(0))
            }
            Ok((_, real)) => Ok(fails(self.view.error_outside(&real))),
            Err(_) => Ok(fails(libc::ENOENT)),
        }
    }

    fn rule_on_paths(
        &mut self,
        tracee: Tracee,
        original: Registers,
        first: PathArgument,
        second: Option<PathArgument>,
    ) -> io::Result<Ruling> {
        let mut call = Redirected { original, executes: first.intent == Intent::Execute, copy: None };
        let (mut registers, mut free_stack) = (original, original.free_stack());
        for PathArgument { folder, path, intent } in [first].into_iter().chain(second) {
            let Some(place) = path.filter(|&place| *registers.argument(place) != 0) else { continue };
            let given = tracee.path(*registers.argument(place))?;
            let intent = match intent {
                Intent::Open(flags) if *registers.argument(flags) as u32 & WRITING != 0 => Intent::Write,
                other => other,
            };
            let mut redirected = self.view.redirection(&given);
            if matches!(intent, Intent::Open(_)) && self.landlock.is_some() {
                call.copy = self.view.copy_of_fact(tracee.0, &given, is_own);
                redirected = redirected.or(call.copy.clone());
            }
            if let Some(path) = &redirected {
                if !self.is_redirected {
                    return Ok(Ruling::Halts(Halt::NeedsRedirection));
                }
                let bytes = [path.as_os_str().as_bytes(), b"\0"].concat();
                free_stack = free_stack.wrapping_sub(bytes.len() as u64) & !15;
                if tracee.write(free_stack, &bytes).is_err() {
                    return Ok(self.refuse(Refusal::SharedFolder, libc::EACCES));
                }
                *registers.argument(place) = free_stack;
            }
            if matches!(intent, Intent::Write | Intent::Make | Intent::Remove) {
                let folder = folder.map(|place| *registers.argument(place) as i32);
                let path = from_outside(tracee.0, folder, &redirected.unwrap_or(given));
                if let Some(ruling) = self.forbid(&path, intent) {
                    return Ok(ruling);
                }
            }
        }
        if free_stack == original.free_stack() {
            return Ok(Ruling::Proceeds);
        }
        tracee.set_registers(registers)?;
        self.redirected.insert(tracee.0, call);
        Ok(Ruling::ProceedsRedirected)
    }

    /// A program may change only its working folder. At the `user` level, nothing else keeps it out of `/var/tmp`.
    fn forbid(&mut self, path: &Path, intent: Intent) -> Option<Ruling> {
        let real = locate(path, intent == Intent::Write)?;
        if real.starts_with(self.view.work()) {
            self.seen.has_written = true;
            return None;
        }
        let changes_nothing = match intent {
            Intent::Write => path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()),
            _ => intent == Intent::Make && path.symlink_metadata().is_ok(),
        };
        (!changes_nothing).then(|| match self.view.redirection(&real) {
            Some(inside) if inside.starts_with(self.view.work()) && !self.is_redirected => {
                Ruling::Halts(Halt::NeedsRedirection)
            }
            Some(inside)
                if inside.parent().is_some_and(|it| it.starts_with(self.view.work()) && it.exists()) =>
            {
                self.refuse(Refusal::SharedFolder, libc::EACCES)
            }
            _ => fails(self.view.error_outside(&real)),
        })
    }

    /// Code may rely on a call's leaving the registers of its arguments as they were.
    fn restore(&mut self, tracee: Tracee) -> io::Result<()> {
        let Some(call) = self.redirected.remove(&tracee.0) else { return Ok(()) };
        let (result, mut original) = (*tracee.registers()?.result(), call.original);
        if call.executes && result == 0 {
            return Ok(());
        } else if call.executes && self.landlock.is_none() && result as i64 == -i64::from(libc::EACCES) {
            // The kernel itself looks for a script's interpreter.
            self.seen.refusal.get_or_insert(Refusal::PrivateInterpreter);
        }
        *original.result() = result;
        tracee.set_registers(original)
    }
}
