//! Answers the seccomp filter's questions at the `landlock` level: may this fork, or this signal?

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::process::Pid;

use super::meter::descendants;
use crate::model::limits::Limits;
use crate::sandbox::confinement::interrupted_syscalls::InterruptedSyscalls;
use crate::sandbox::confinement::seccomp::SIGNALS;
use crate::sandbox::sys::check;

/// `SECCOMP_IOCTL_NOTIF_SET_FLAGS`, and its flag that hands the CPU straight to whoever is woken.
const SET_FLAGS: libc::Ioctl = 0x4008_2104;
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub struct Supervisor {
    listener: OwnedFd,
    /// The thread that starts programs, and its question, which waits until there is one to start.
    launcher: Pid,
    waiting: Option<u64>,
    /// Never below the true count, so that counting is needed only near the limit.
    tasks_at_most: u32,
    /// The program has passed its limit on tasks, and gets no answer.
    pub too_many_tasks: bool,
    /// The kernel numbers questions in order, so a gap is one that was withdrawn unseen.
    last_id: Option<u64>,
    pub interrupted_syscalls: InterruptedSyscalls,
}

impl Supervisor {
    /// Waits for the launcher's first question.
    pub fn new(listener: OwnedFd, launcher: Pid) -> io::Result<Self> {
        // SAFETY: takes no pointers. Kernels before 6.6 refuse it, and are only slower.
        unsafe { libc::ioctl(listener.as_raw_fd(), SET_FLAGS, SYNC_WAKE_UP) };
        let mut supervisor = Self {
            listener,
            launcher,
            waiting: None,
            tasks_at_most: 1,
            too_many_tasks: false,
            last_id: None,
            interrupted_syscalls: InterruptedSyscalls::default(),
        };
        while supervisor.waiting.is_none() {
            supervisor.waiting = supervisor.receive()?.map(|question| question.id);
        }
        Ok(supervisor)
    }

    /// Begins a run, when nothing is left of the last.
    pub fn let_launcher_clone(&mut self) {
        (self.tasks_at_most, self.too_many_tasks) = (1, false);
        // What the end of the last run withdrew is no loss to this one.
        (self.last_id, self.interrupted_syscalls) = Default::default();
        self.answer_launcher(true);
    }

    /// Returns when the launcher asks again, by when every earlier question has been taken.
    pub fn answer_launcher(&mut self, allowed: bool) {
        if let Some(question) = self.waiting.take() {
            self.respond(question, allowed);
        }
        while self.waiting.is_none() {
            self.answer();
        }
    }

    /// Takes one question, and waits for it if there is none.
    pub fn answer(&mut self) {
        let Ok(Some(question)) = self.receive() else { return };
        if question.pid as i32 == self.launcher.as_raw_pid() {
            self.waiting = Some(question.id);
            return;
        }
        self.interrupted_syscalls.note(&question.data);
        let allowed = if SIGNALS.contains(&question.data.nr.into()) {
            // The target is in a register, so it cannot change after this check. Group 0 is the
            // asker's own, which the filter keeps from being the runner's.
            let target = (question.data.args[0] as i32).saturating_abs();
            let is_own = |target| descendants().iter().any(|process| process.threads.contains(&target));
            target == 0 || is_own(target)
        } else {
            if self.tasks_at_most >= Limits::TASKS {
                self.tasks_at_most = descendants().iter().map(|process| process.threads.len() as u32).sum();
                if self.tasks_at_most >= Limits::TASKS {
                    self.too_many_tasks = true;
                    return;
                }
            }
            self.tasks_at_most += 1;
            true
        };
        self.interrupted_syscalls.was_withdrawn |= !self.respond(question.id, allowed);
    }

    /// `None` if the asker was killed or interrupted meanwhile.
    fn receive(&mut self) -> io::Result<Option<libc::seccomp_notif>> {
        // SAFETY: `seccomp_notif` is plain data, which the kernel wants zeroed and then fills in.
        let received = unsafe {
            let mut question: libc::seccomp_notif = std::mem::zeroed();
            check(libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut question))
                .map(|_| question)
        };
        match received {
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::EINTR)) => Ok(None),
            Err(error) => Err(error),
            Ok(question) => {
                let last = self.last_id.replace(question.id);
                self.interrupted_syscalls.was_withdrawn |=
                    last.is_some_and(|last| question.id != last.wrapping_add(1));
                Ok(Some(question))
            }
        }
    }

    /// Returns whether the asker was still waiting.
    fn respond(&self, id: u64, allowed: bool) -> bool {
        let (error, flags) =
            if allowed { (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32) } else { (-libc::EPERM, 0) };
        let response = libc::seccomp_notif_resp { id, val: 0, error, flags };
        // SAFETY: the kernel only reads the response.
        unsafe {
            libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) == 0
        }
    }
}

impl AsFd for Supervisor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}
