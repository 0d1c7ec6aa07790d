//! Notices a system call that may have failed only because it waited for the supervisor.
//!
//! A signal that a program handles meanwhile withdraws the question. Unless the handler has SA_RESTART, the call
//! then fails with EINTR, as it never would elsewhere. That cannot be prevented.

use serde::{Deserialize, Serialize};

pub const INTERRUPTED_SYSCALL: &str = "at the landlock level a signal can fail a fork or kill, and may have done so here; use --sandbox namespaces";

/// What one run showed of interrupted system calls.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct InterruptedSyscalls {
    pub was_withdrawn: bool,
    has_threads: bool,
}

impl InterruptedSyscalls {
    pub fn note(&mut self, call: &libc::seccomp_data) {
        self.has_threads |=
            call.nr == libc::SYS_clone as i32 && call.args[0] & libc::CLONE_THREAD as u64 != 0;
    }

    /// Threads often withdraw questions harmlessly, as when one exits while another starts a third. The kernel does
    /// not say whose a question was, so among them only dash's complaint shows a loss.
    pub fn any(self, stderr: &[u8]) -> bool {
        self.was_withdrawn
            && (!self.has_threads || memchr::memmem::find(stderr, b": Cannot fork\n").is_some())
    }
}
