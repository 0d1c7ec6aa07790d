//! Answers the seccomp filter's questions at the `landlock` level: may this fork, or this signal?

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use super::meter::descendants;
use super::seccomp::SIGNALS;
use crate::model::limits::Limits;

pub struct Supervisor {
    listener: OwnedFd,
    /// Never below the true count, so that counting is needed only near the limit.
    tasks_at_most: u32,
}

impl Supervisor {
    pub fn new(listener: OwnedFd) -> Self {
        Self { listener, tasks_at_most: 1 }
    }

    /// Answers one question. Returns false if the program has passed its limit on tasks.
    pub fn answer(&mut self) -> bool {
        // SAFETY: `seccomp_notif` is plain data, which the kernel wants zeroed and then fills in.
        let question = unsafe {
            let mut question: libc::seccomp_notif = std::mem::zeroed();
            if libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut question) < 0 {
                // The asker was killed or interrupted meanwhile.
                return true;
            }
            question
        };
        let allowed = if SIGNALS.contains(&question.data.nr.into()) {
            // The target is in a register, so it cannot change after this check. Group 0 is the
            // program's own session.
            let target = (question.data.args[0] as i32).saturating_abs();
            let is_own = |target| descendants().iter().any(|process| process.threads.contains(&target));
            target == 0 || is_own(target)
        } else {
            if self.tasks_at_most >= Limits::TASKS {
                self.tasks_at_most = descendants().iter().map(|process| process.threads.len() as u32).sum();
                if self.tasks_at_most >= Limits::TASKS {
                    return false;
                }
            }
            self.tasks_at_most += 1;
            true
        };
        let (error, flags) =
            if allowed { (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32) } else { (-libc::EPERM, 0) };
        let response = libc::seccomp_notif_resp { id: question.id, val: 0, error, flags };
        // SAFETY: the kernel only reads the response. Failure means that the asker has gone.
        unsafe {
            libc::ioctl(self.listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response)
        };
        true
    }
}

impl AsFd for Supervisor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}
