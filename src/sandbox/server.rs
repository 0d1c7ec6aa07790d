//! The runner's side of a runtime that is started once and serves many runs.
//!
//! A server says `ready`, the microseconds and bytes that its own code took, and the bytes that a child does not map. Then:
//!
//! | | Is sent | Answers |
//! |---|---|---|
//! | `Forks` | Words that end in NUL, with the three descriptors | The exit code, CPU microseconds and peak bytes |
//! | `InProcess` | The input | The exit code and the length of the output; then a line end, the output and the errors |
//!
//! At anything unusual it exits. That is an error here, which ends the whole sandbox, and the case runs cold.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::meter::kibibytes;
use super::protocol::{Channel, Launch};
use super::spawn::Spawner;
use super::sys;
use crate::model::limits::Usage;
use crate::model::warm::Serving;
use crate::text::units::Bytes;

const LARGEST_REQUEST: usize = 60 << 10;

pub struct Server {
    pub pid: i32,
    pub serving: Serving,
    channel: Channel,
    /// What starting took, which a cold run would have spent too.
    pub start: Usage,
    own_memory: u64,
    /// Pages of its libraries that a cold run holds, and a child never maps.
    unmapped: u64,
}

/// How a run ended, with its server's share counted in.
pub struct Served {
    pub code: i32,
    pub cpu: Duration,
    pub memory: u64,
}

pub fn unfit(why: &str) -> io::Error {
    io::Error::other(format!("it cannot run warm: {why}"))
}

fn numbers<const N: usize>(line: &[u8]) -> io::Result<[u64; N]> {
    let words = str::from_utf8(line).unwrap_or_default().split(' ');
    let numbers = words.map(str::parse).collect::<Result<Vec<u64>, _>>().ok();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| unfit("its server printed something"))
}

impl Server {
    pub fn start(spawner: &mut Spawner, launch: &Launch, serving: Serving) -> io::Result<Self> {
        let (started, (mut channel, far_end)) = (Instant::now(), Channel::pair()?);
        let pid =
            spawner.spawn(launch, [File::open("/dev/null")?.as_fd(), far_end.as_fd(), far_end.as_fd()])?.pid;
        drop(far_end);
        let patience = Timespec::try_from(launch.wall).ok();
        if poll(&mut [PollFd::new(&channel, PollFlags::IN)], patience.as_ref())? == 0 {
            return Err(unfit("its runtime is slow to start"));
        }
        let [own_micros, own_memory, unmapped] =
            numbers(channel.receive_bytes()?.0.strip_prefix(b"ready ").unwrap_or_default())?;
        let mut server = Self { pid, serving, channel, start: Usage::default(), own_memory, unmapped };
        let [cpu, wall] = [sys::cpu_time_of(pid)?, started.elapsed()]
            .map(|time| time.saturating_sub(Duration::from_micros(own_micros)));
        let memory = Bytes(server.peak()?.saturating_sub(own_memory));
        server.start = Usage { cpu, wall, memory, ..Usage::default() };
        if serving == Serving::Forks && !server.shares_nothing()? {
            return Err(unfit("its runtime holds something that all its children would share"));
        }
        Ok(server)
    }

    /// A file, a folder or shared memory could carry something from one run to the next, and a thread is lost in a fork.
    fn shares_nothing(&self) -> io::Result<bool> {
        let path = |name: &str| format!("/proc/{}/{name}", self.pid);
        let open = fs::read_dir(path("fd"))?.map(|entry| fs::read_link(entry?.path()));
        let open = open.collect::<io::Result<Vec<_>>>()?;
        Ok(open.iter().filter(|target| target.as_os_str() != "/dev/null").count() == 1
            && fs::read_link(path("cwd"))?.as_os_str() == "/"
            && fs::read_dir(path("task"))?.count() == 1
            && !fs::read_to_string(path("maps"))?
                .lines()
                .any(|line| line.contains(" rw-s ") || line.contains(" rwxs ")))
    }

    fn peak(&self) -> io::Result<u64> {
        Ok(kibibytes(&fs::read_to_string(format!("/proc/{}/status", self.pid))?, "VmHWM:"))
    }

    /// Begins a run. Returns the CPU time that the server itself had used by then.
    pub fn begin(&self, words: &[String], stdio: [BorrowedFd; 3]) -> io::Result<Duration> {
        let (mut request, mut descriptors) = (Vec::new(), &stdio[..]);
        match self.serving {
            Serving::Forks => request.extend(words.iter().flat_map(|word| word.bytes().chain([0]))),
            Serving::InProcess => {
                File::from(stdio[0].try_clone_to_owned()?)
                    .take(LARGEST_REQUEST as u64)
                    .read_to_end(&mut request)?;
                descriptors = &[];
            }
        }
        if !(1..LARGEST_REQUEST).contains(&request.len()) {
            return Err(unfit("the request is too long"));
        }
        let used = sys::cpu_time_of(self.pid)?;
        self.channel.send_bytes(&request, descriptors)?;
        Ok(used)
    }

    /// Call once the server is readable, with what [`Self::begin`] returned.
    pub fn end(&mut self, used_before: Duration, outputs: Vec<File>) -> io::Result<Served> {
        let mut parts = self.channel.receive_bytes()?.0.splitn(2, |&byte| byte == b'\n');
        let (heading, printed) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let (code, cpu, memory) = match self.serving {
            Serving::Forks => {
                let [code, micros, peak] = numbers(heading)?;
                (code, Duration::from_micros(micros), (peak + self.unmapped).saturating_sub(self.own_memory))
            }
            Serving::InProcess => {
                let [code, length] = numbers(heading)?;
                let (output, errors) = printed.split_at(printed.len().min(length as usize));
                outputs
                    .into_iter()
                    .zip([output, errors])
                    .try_for_each(|(mut pipe, text)| pipe.write_all(text))?;
                (code, sys::cpu_time_of(self.pid)?.saturating_sub(used_before), self.peak()?)
            }
        };
        Ok(Served { code: code as i32, cpu: self.start.cpu + cpu, memory: memory.max(self.start.memory.0) })
    }
}

impl AsFd for Server {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.channel.as_fd()
    }
}
