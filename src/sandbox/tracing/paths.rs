//! What the tracer makes of a call that has a path.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use super::calls::{Intent, PathArgument, WRITING};
use super::tracee::{Registers, Tracee};
use super::tracer::{Halt, Redirected, Ruling, Tracer, fails, is_own};
use super::view::{from_outside, locate, pin};
use crate::model::limits::Refusal;

impl Tracer {
    /// Changes a file's mode or dates on the program's behalf, so that no other thread can exchange the path.
    pub(super) fn change(
        &self,
        tracee: Tracee,
        arguments: &[u64],
        PathArgument { folder, path, .. }: PathArgument,
        follows: bool,
        change: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<Ruling> {
        let given = path.map(|place| arguments[place]).filter(|address| *address != 0);
        let given = given.map(|address| tracee.path(address)).transpose()?.unwrap_or_default();
        let folder = folder.map(|place| arguments[place] as i32);
        let given = self.straightened(tracee, folder, &given).unwrap_or(given);
        let redirected = self.view.redirection(&given);
        if redirected.is_some() && !self.is_redirected {
            return Ok(Ruling::Halts(Halt::NeedsRedirection));
        }
        let is_descriptor = given.as_os_str().is_empty();
        let path = from_outside(tracee.0, folder, &redirected.unwrap_or(given));
        match pin(&path, follows || is_descriptor) {
            Ok((file, real)) if real.starts_with(self.view.work()) => {
                change(format!("/proc/self/fd/{}", file.as_raw_fd()).as_ref()).map(|()| Ruling::Returns(0))
            }
            Ok((_, real)) => Ok(fails(self.view.error_outside(&real))),
            Err(_) => Ok(fails(libc::ENOENT)),
        }
    }

    pub(super) fn rule_on_paths(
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
            let (folder, flags) = (
                folder.map(|place| *registers.argument(place) as i32),
                match intent {
                    Intent::Open(flags) | Intent::Examine(flags) => *registers.argument(flags) as i32,
                    _ => 0,
                },
            );
            let follows = match intent {
                Intent::Open(_) => flags & libc::O_NOFOLLOW == 0,
                Intent::Examine(_) => flags & libc::AT_SYMLINK_NOFOLLOW == 0,
                _ => matches!(intent, Intent::Look | Intent::Execute | Intent::Enter | Intent::Write),
            };
            let reads =
                matches!(intent, Intent::Open(_)) && flags as u32 & (WRITING | libc::O_PATH as u32) == 0;
            let is_writing = matches!(intent, Intent::Open(_)) && flags as u32 & WRITING != 0;
            let intent = if is_writing { Intent::Write } else { intent };
            let straight = self.straightened(tracee, folder, &given).filter(|_| intent != Intent::Name);
            let given = straight.clone().unwrap_or(given);
            let mut redirected = self.view.redirection(&given);
            let path = from_outside(tracee.0, folder, redirected.as_ref().unwrap_or(&given));
            if self.is_redirected && intent != Intent::Name && !given.as_os_str().is_empty() {
                if redirected.is_none() && self.hides(&given, &path, follows, reads) {
                    self.seen.was_led = true;
                    return Ok(fails(libc::ENOENT));
                } else if intent == Intent::ReadLink
                    && let Some(seen) = path.read_link().ok().and_then(|real| self.view.as_seen(&real))
                {
                    let (seen, room) = (seen.as_os_str().as_bytes(), *registers.argument(place + 2) as usize);
                    return self.tell(tracee, *registers.argument(place + 1), &seen[..seen.len().min(room)]);
                } else if reads && self.landlock.is_some() {
                    call.copy = self.view.copy_of_fact(tracee.0, &given, is_own);
                    redirected = redirected.or(call.copy.clone());
                }
            }
            if let Some(path) = redirected.or(straight) {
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
            if matches!(intent, Intent::Write | Intent::Make | Intent::Remove)
                && let Some(ruling) = self.forbid(&path, intent)
            {
                return Ok(ruling);
            }
        }
        if free_stack == original.free_stack() {
            return Ok(Ruling::Proceeds);
        }
        tracee.set_registers(registers)?;
        self.seen.was_led = true;
        self.redirected.insert(tracee.0, call);
        Ok(Ruling::ProceedsRedirected)
    }

    fn straightened(&self, tracee: Tracee, folder: Option<i32>, given: &Path) -> Option<PathBuf> {
        let start = || from_outside(tracee.0, folder, Path::new("")).read_link().ok();
        self.is_redirected.then(|| self.view.straightened(given, start))?
    }

    /// Whether the host has a file here that the `namespaces` level lacks. This is for fairness, and guards nothing.
    fn hides(&mut self, given: &Path, path: &Path, follows: bool, reads: bool) -> bool {
        if given.starts_with("/proc") || given.starts_with("/dev") && self.view.is_present(given) {
            let process =
                given.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next()?.to_str()?.parse().ok());
            if reads && process.is_some_and(|process| !is_own(process)) {
                self.seen.refusal.get_or_insert(Refusal::OtherProcess);
            }
            return false;
        }
        let Ok((_, real)) = pin(path, follows) else { return false };
        let is_plain = given.is_absolute() && !given.components().any(|part| part == Component::ParentDir);
        let is_absent = (is_plain && !self.view.is_present(given))
            || (real.is_absolute() && !self.view.is_present(&real));
        if !is_absent && reads && self.view.is_only_passed_through(&real) {
            self.seen.refusal.get_or_insert(Refusal::Listing);
        }
        is_absent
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
    pub(super) fn restore(&mut self, tracee: Tracee) -> io::Result<()> {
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
