//! The runner's second thread at the `landlock` level, whose children inherit its seccomp filter.
//!
//! Compiling a filter costs about as much as starting a program, so it is done once. The runner's main
//! thread must stay free of it, to kill programs, unlock their folders and answer the filter's questions.
//!
//! This thread does nothing but `clone`, which the filter makes wait for permission like any other.
//! So the permission starts a program, and the next question says that it has been started.

use std::ffi::c_void;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::{io, thread};

use rustix::thread::{gettid, set_no_new_privs};

use super::supervisor::Supervisor;
use crate::sandbox::confinement::interrupted_syscalls::InterruptedSyscalls;
use crate::sandbox::confinement::seccomp::Filter;
use crate::sandbox::sys::{self, Step};

pub struct Child {
    pub pid: i32,
    pub pidfd: OwnedFd,
}

#[derive(Default)]
struct Exchange {
    plan: AtomicPtr<c_void>,
    child: Mutex<Option<io::Result<Child>>>,
}

pub struct Launcher {
    exchange: Arc<Exchange>,
    pub supervisor: Supervisor,
}

impl Launcher {
    /// `clone` is called before there is a plan, so only the child that it makes may look at the pointer.
    pub fn new(
        filter: Filter,
        mut clone: impl FnMut(&AtomicPtr<c_void>) -> io::Result<Child> + Send + 'static,
    ) -> io::Result<Self> {
        let exchange = Arc::<Exchange>::default();
        let (shared, (tell, installed)) = (exchange.clone(), mpsc::sync_channel(1));
        let work = move || {
            let listener =
                set_no_new_privs(true).map_err(Into::into).and_then(|()| filter.install_with_listener());
            let mut is_supervised = listener.is_ok();
            let _ = tell.send((listener, gettid()));
            while is_supervised {
                let child = clone(&shared.plan);
                // What the filter says once its listener is closed.
                is_supervised =
                    !child.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::ENOSYS));
                *shared.child.lock().unwrap_or_else(PoisonError::into_inner) = Some(child);
            }
        };
        // Under a tracer even an ignored signal withdraws this thread's question, which would count as the program's.
        sys::block_only(&[libc::SIGCHLD]);
        thread::Builder::new().stack_size(128 << 10).spawn(work).step("starting a thread")?;
        let (listener, thread) = installed.recv().map_err(io::Error::other)?;
        let supervisor = listener.and_then(|listener| Supervisor::new(listener, thread));
        Ok(Self { exchange, supervisor: supervisor.step("installing the seccomp filter")? })
    }

    /// Returns once the child has executed or exited, and so has let go of `plan`.
    pub fn start(&mut self, plan: *mut c_void) -> io::Result<Child> {
        self.exchange.plan.store(plan, Ordering::Release);
        self.clone_once(Supervisor::let_launcher_clone)
    }

    /// Since this was last asked. Call before the run is killed, which withdraws questions too.
    pub fn interrupted_syscalls(&mut self) -> InterruptedSyscalls {
        // Only a later question shows a gap.
        let _refused = self.clone_once(|supervisor| supervisor.answer_launcher(false));
        std::mem::take(&mut self.supervisor.interrupted_syscalls)
    }

    fn clone_once(&mut self, answer: fn(&mut Supervisor)) -> io::Result<Child> {
        // If the runner is stopped or frozen meanwhile, the same `clone` asks again.
        loop {
            answer(&mut self.supervisor);
            if let Some(child) = self.exchange.child.lock().unwrap_or_else(PoisonError::into_inner).take() {
                return child;
            }
        }
    }
}
