//! Ctrl-C, as a flag to test and a descriptor to poll.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::model::error::{Error, Result};

#[derive(Clone)]
pub struct Interrupt {
    raised: Arc<AtomicBool>,
    /// Never drained, so that it wakes every poller.
    wakeup: Arc<PipeReader>,
}

impl Interrupt {
    pub fn install() -> io::Result<Self> {
        let raised = Arc::new(AtomicBool::new(false));
        let (reader, writer) = io::pipe()?;
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&raised))?;
            signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
        }
        Ok(Self { raised, wakeup: Arc::new(reader) })
    }

    pub fn is_raised(&self) -> bool {
        self.raised.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub fn sleep(&self, time: Duration) -> Result<()> {
        // Whatever ends the wait, the flag tells the rest.
        let _ = poll(&mut [PollFd::new(self, PollFlags::IN)], time.try_into().ok().as_ref());
        self.check()
    }
}

impl AsFd for Interrupt {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.wakeup.as_fd()
    }
}
