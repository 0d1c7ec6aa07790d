//! Ctrl-C and Ctrl-Z.
//!
//! A thread wakes at a steady rate, and a long gap that no wait for a CPU explains is a pause. A
//! program can do nothing to that thread, so it cannot fake one.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::time::{ClockId, clock_gettime};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::model::error::{Error, Result, lock};

const TICK: Duration = Duration::from_millis(50);
/// Every wall limit has a second to spare, so a shorter gap does no harm.
pub const SHORTEST_PAUSE: Duration = Duration::from_millis(250);

struct Watch {
    /// Pauses until this moment have been noticed.
    checked: Instant,
    resumed: Option<Instant>,
}

static WATCH: Mutex<Option<Watch>> = Mutex::new(None);

/// Unlike `Instant`, this goes on while the machine sleeps.
fn uptime() -> Duration {
    clock_gettime(ClockId::Boottime).try_into().unwrap_or_default()
}

fn time_waiting_for_cpu() -> Duration {
    let counters = fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    Duration::from_nanos(counters.split(' ').nth(1).and_then(|text| text.parse().ok()).unwrap_or(0))
}

/// Starts the thread, unless it is running.
pub fn start_watching() -> io::Result<()> {
    let mut shared = lock(&WATCH);
    if shared.is_some() {
        return Ok(());
    }
    let mut before = uptime();
    thread::Builder::new().stack_size(128 << 10).spawn(move || {
        loop {
            thread::sleep(TICK);
            let checked = Instant::now();
            let now = uptime().saturating_sub(time_waiting_for_cpu());
            if let Some(watch) = lock(&WATCH).as_mut() {
                watch.checked = checked;
                if now.saturating_sub(before) > TICK + SHORTEST_PAUSE {
                    watch.resumed = Some(Instant::now());
                }
            }
            before = now;
        }
    })?;
    *shared = Some(Watch { checked: Instant::now(), resumed: None });
    Ok(())
}

/// Waits for the next tick, since after a pause the caller may be the first thread to wake.
pub fn happened_since(start: Instant) -> bool {
    let now = Instant::now();
    while lock(&WATCH).as_ref().is_some_and(|watch| watch.checked < now) {
        thread::sleep(TICK / 10);
    }
    lock(&WATCH).as_ref().is_some_and(|watch| watch.resumed >= Some(start))
}

/// The runner's clock for one run, which leaves out the time that the runner itself stood still.
#[derive(Default)]
pub struct RunClock {
    last: Duration,
    gaps: u32,
    pub lost: Duration,
    /// How long some process of the program was stopped by a signal.
    pub stopped: Duration,
}

impl RunClock {
    /// A program can delay its runner, so it must not gain time that way for ever.
    const MOST_GAPS: u32 = 16;

    /// Call after each sample, which was `due` at that time. Returns the time that counts.
    pub fn advance(&mut self, due: Duration, now: Duration, is_stopped: bool) -> Duration {
        let late = now.saturating_sub(due);
        if late > SHORTEST_PAUSE && self.gaps < Self::MOST_GAPS {
            (self.gaps, self.lost) = (self.gaps + 1, self.lost + late);
        }
        if is_stopped {
            self.stopped += now.saturating_sub(self.last);
        }
        self.last = now;
        now.saturating_sub(self.lost)
    }
}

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
