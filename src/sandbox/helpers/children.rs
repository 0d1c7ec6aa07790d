//! Waiting for the runner's children, and for the threads that it traces.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use crate::sandbox::sys::{self, Reaped};
use crate::sandbox::tracing::tracer::{Halt, Seen, Tracer};

/// A program that stops again and again must not keep its runner from the clock.
const MOST_AT_ONCE: usize = 64;

pub struct Children {
    /// Readable once SIGCHLD has come.
    signals: OwnedFd,
    pub tracer: Option<Tracer>,
    /// More may have ended or stopped, with no further signal to say so.
    pub may_have_news: bool,
}

impl Children {
    pub fn new(tracer: Option<Tracer>) -> io::Result<Self> {
        Ok(Self { signals: sys::child_signals()?, tracer, may_have_news: false })
    }

    /// Resumes those that have stopped, and reaps those that have ended until `account` says that all is over.
    pub fn attend(&mut self, mut account: impl FnMut(Reaped) -> bool) {
        // It does not block, and there may be no signal to take.
        let _ = rustix::io::read(&self.signals, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        self.may_have_news = false;
        for _ in 0..MOST_AT_ONCE {
            let Ok(Some(reaped)) = sys::reap(false) else { return };
            match &mut self.tracer {
                Some(tracer) if reaped.has_only_stopped() => tracer.attend(reaped.pid, reaped.status),
                tracer => {
                    tracer.iter_mut().for_each(|tracer| tracer.forget(reaped.pid));
                    if account(reaped) {
                        return;
                    }
                }
            }
        }
        self.may_have_news = true;
    }

    /// For a child that has yet to become a program. Its end is left for [`Self::attend`] to find.
    pub fn resume_if_stopped(&mut self, pid: i32) {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if Pid::from_raw(pid).is_some_and(|pid| matches!(waitid(WaitId::Pid(pid), options), Ok(Some(_))))
            && let (Ok(Some(stop)), Some(tracer)) = (sys::reap(false), &mut self.tracer)
        {
            tracer.attend(stop.pid, stop.status);
        }
    }

    pub fn halt(&self) -> Option<Halt> {
        self.tracer.as_ref()?.seen.halt
    }

    pub fn take_seen(&mut self) -> Seen {
        self.tracer.as_mut().map(|tracer| std::mem::take(&mut tracer.seen)).unwrap_or_default()
    }
}

impl AsFd for Children {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.signals.as_fd()
    }
}
