//! The runner's side of a runtime that is started once and serves many runs.
//!
//! A server says `ready`, the microseconds and bytes that its own code took, and the bytes that a child does not map. Then:
//!
//! | | Is sent | Answers |
//! |---|---|---|
//! | `Forks` | Words that end in NUL, with the three descriptors, and any Landlock ruleset for the run to enter | The exit code, CPU microseconds and peak bytes |
//! | Others | The number of words, those words, and the input | The exit code and the length of the output; then a line end, the output and the errors |
//!
//! At anything unusual it exits. That is an error here, which ends the whole sandbox, and the case runs cold.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::children::Children;
use super::meter::{kibibytes, read_proc};
use super::spawn::Spawner;
use crate::model::limits::Usage;
use crate::model::warm::{LARGEST_WARM_MESSAGE, Serving};
use crate::sandbox::protocol::{Channel, Launch};
use crate::sandbox::sys;
use crate::text::excerpt;
use crate::text::units::Bytes;

/// Growth counts in the memory of each run that a server makes itself.
const MOST_GROWTH: u64 = 16 << 20;

pub struct Server {
    pub pid: i32,
    pub serving: Serving,
    channel: Channel,
    /// What starting took, which a cold run would have spent too.
    pub start: Usage,
    own_memory: u64,
    /// Pages of its libraries that a cold run holds, and a child never maps.
    unmapped: u64,
    /// The server's peak memory after its first run.
    first_peak: Option<u64>,
}

/// How a run ended, with its server's share counted in.
pub struct Served {
    pub code: i32,
    pub cpu: Duration,
    pub memory: u64,
    /// The server is to be replaced before the next run.
    pub is_spent: bool,
}

pub fn unfit(why: &str) -> io::Error {
    io::Error::other(format!("it cannot run warm: {why}"))
}

fn numbers<const N: usize>(line: &[u8]) -> io::Result<[u64; N]> {
    let words = str::from_utf8(line).unwrap_or_default().split(' ');
    let numbers = words.map(str::parse).collect::<Result<Vec<u64>, _>>().ok();
    let printed = || unfit(&format!("its server said: {}", excerpt(line, 300, 3)));
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(printed)
}

/// A traced runtime may stop meanwhile.
fn wait_for_word(channel: &Channel, children: &mut Children, until: Instant) -> io::Result<()> {
    while let Some(patience) =
        until.checked_duration_since(Instant::now()).filter(|_| children.halt().is_none())
    {
        let mut polled =
            [channel.as_fd(), children.as_fd()].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        let patience = if children.may_have_news { Duration::ZERO } else { patience };
        poll(&mut polled, Timespec::try_from(patience).ok().as_ref())?;
        if !polled[0].revents().is_empty() {
            return Ok(());
        }
        children.attend(|_| false);
    }
    Err(unfit("its runtime is slow to start"))
}

impl Server {
    pub fn start(spawner: &mut Spawner, launch: &Launch, serving: Serving) -> io::Result<Self> {
        let (started, (mut channel, far_end)) = (Instant::now(), Channel::pair()?);
        let pid =
            spawner.spawn(launch, [File::open("/dev/null")?.as_fd(), far_end.as_fd(), far_end.as_fd()])?;
        drop(far_end);
        wait_for_word(&channel, &mut spawner.children, started + launch.wall)?;
        let said = channel.receive_bytes().map_err(|_| unfit("its runtime did not become a server"))?.0;
        let [own_micros, own_memory, unmapped] = numbers(said.strip_prefix(b"ready ").unwrap_or(said))?;
        let mut server =
            Self { pid, serving, channel, start: Usage::default(), own_memory, unmapped, first_peak: None };
        let [cpu, wall] = [sys::cpu_time_of(pid)?, started.elapsed()]
            .map(|time| time.saturating_sub(Duration::from_micros(own_micros)));
        let memory = Bytes(server.peak()?.saturating_sub(own_memory));
        server.start = Usage { cpu, wall, memory, ..Usage::default() };
        Ok(server)
    }

    fn peak(&self) -> io::Result<u64> {
        Ok(kibibytes(&read_proc(format!("/proc/{}/status", self.pid))?, "VmHWM:"))
    }

    /// Begins a run. Returns the CPU time that the server itself had used by then.
    pub fn begin(
        &self,
        spawner: &mut Spawner,
        launch: &Launch,
        stdio: [BorrowedFd; 3],
    ) -> io::Result<Duration> {
        let words = launch.argv.iter().flat_map(|word| word.bytes().chain([0]));
        spawner.children.tracer.iter_mut().for_each(|tracer| tracer.begin(launch));
        let ruleset;
        let (mut request, mut descriptors) = (Vec::new(), Vec::new());
        if self.serving == Serving::Forks {
            ruleset = spawner.ruleset_for(launch)?;
            descriptors.extend(stdio.into_iter().chain(ruleset.as_ref().map(AsFd::as_fd)));
            request.extend(words);
        } else {
            request.extend(format!("{}\0", launch.argv.len()).bytes().chain(words));
            File::from(stdio[0].try_clone_to_owned()?)
                .take(LARGEST_WARM_MESSAGE as u64)
                .read_to_end(&mut request)?;
        }
        if !(1..LARGEST_WARM_MESSAGE).contains(&request.len()) {
            return Err(unfit("the request is too long"));
        }
        let used = sys::cpu_time_of(self.pid)?;
        self.channel.send_bytes(&request, &descriptors)?;
        Ok(used)
    }

    /// Call once the server is readable, with what [`Self::begin`] returned and a cold run's limit on CPU time.
    pub fn end(&mut self, used_before: Duration, limit: Duration, outputs: Vec<File>) -> io::Result<Served> {
        let mut parts = self.channel.receive_bytes()?.0.splitn(2, |&byte| byte == b'\n');
        let (heading, printed) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let used = sys::cpu_time_of(self.pid)?;
        let (code, cpu, memory) = if self.serving == Serving::Forks {
            let [code, micros, peak] = numbers(heading)?;
            (code, Duration::from_micros(micros), (peak + self.unmapped).saturating_sub(self.own_memory))
        } else if used > limit {
            // Earlier runs have loaded and compiled what a cold one would pay for, so only their sum is a bound.
            return Err(unfit("it is near a limit"));
        } else {
            let [code, length] = numbers(heading)?;
            let (output, errors) = printed.split_at(printed.len().min(length as usize));
            outputs
                .into_iter()
                .zip([output, errors])
                .try_for_each(|(mut pipe, text)| pipe.write_all(text))?;
            (code, used.saturating_sub(used_before), self.peak()?)
        };
        let has_grown = self.serving == Serving::InProcess
            && memory > *self.first_peak.get_or_insert(memory) + MOST_GROWTH;
        Ok(Served {
            code: code as i32,
            cpu: self.start.cpu + cpu,
            memory: memory.max(self.start.memory.0),
            is_spent: has_grown || used > limit * 3 / 4,
        })
    }
}

impl AsFd for Server {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.channel.as_fd()
    }
}
