//! What a run may use, and what it used.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::units::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub memory: Bytes,
    pub output: Bytes,
}

impl Limits {
    pub const DEFAULT: Self =
        Self { cpu: Duration::from_secs(1), memory: Bytes::mib(256), output: Bytes::mib(64) };
    /// For checkers, interactors, validators, generators and references.
    pub const HELPER: Self =
        Self { cpu: Duration::from_secs(10), memory: Bytes::mib(2048), output: Bytes::mib(1024) };
    pub const COMPILE: Self =
        Self { cpu: Duration::from_secs(30), memory: Bytes::mib(2048), output: Bytes::mib(16) };
    /// Processes and threads at one time.
    pub const TASKS: u32 = 256;

    /// A run goes on past its limit, so that a close call can be told from a clear miss.
    pub fn cpu_cutoff(&self) -> Duration {
        self.cpu.mul_f64(1.75)
    }

    pub fn wall(&self) -> Duration {
        self.cpu * 2 + Duration::from_secs(1)
    }

    pub fn with_time_factor(self, factor: f64) -> Self {
        Self { cpu: self.cpu.mul_f64(factor), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// Time spent stopped, or ready to run with no CPU free. The latter is measured only at the wall limit.
    pub starved: Duration,
    pub memory: Bytes,
    /// The true peak may be over the limit, which only an audit can tell.
    pub memory_in_doubt: bool,
    pub refusal: Option<Refusal>,
    pub view: View,
    pub output: Bytes,
}

impl Usage {
    /// For runs that make up one case, each of which has the limits to itself.
    pub fn after(self, earlier: Self) -> Self {
        Self {
            cpu: self.cpu.max(earlier.cpu),
            memory: self.memory.max(earlier.memory),
            memory_in_doubt: self.memory_in_doubt || earlier.memory_in_doubt,
            refusal: self.refusal.or(earlier.refusal),
            view: self.view.max(earlier.view),
            ..self
        }
    }
}

/// The files that a run was shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum View {
    #[default]
    Usual,
    /// The host's own, which may not be what the `namespaces` level shows.
    Hosts,
    /// Those of the `namespaces` level, and that made a difference.
    Corrected,
}

/// Something that a run was denied, and would not have been at the `namespaces` level. A failure after it is JE.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Refusal {
    SharedFolder,
    Reserving,
    Truncating,
    Dates,
    PrivateInterpreter,
    Listing,
    OtherProcess,
    DiskSpace,
}

impl Refusal {
    pub fn as_error(self) -> io::Error {
        let refused = |what| {
            format!("this sandbox level refused {what}; use --sandbox namespaces (see `judge doctor`)")
        };
        let cause = match self {
            Self::SharedFolder => refused("a file in /tmp that was reached by a link or a relative path"),
            Self::Reserving => refused("to reserve disk space with `fallocate`"),
            Self::Truncating => refused("to truncate a file by its name"),
            Self::Dates => refused("to set a file's dates with `utime`"),
            Self::PrivateInterpreter => refused("a script whose interpreter may lie in a private folder"),
            Self::Listing => refused("the usual listing of a folder such as /"),
            Self::OtherProcess => refused("the usual facts of another process in /proc"),
            Self::DiskSpace => "the disk that holds TMPDIR is nearly full; free some space".into(),
        };
        io::Error::new(io::ErrorKind::Unsupported, format!("it failed, perhaps only because {cause}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Stopped(Stop),
}

impl Exit {
    /// Whether it ended as it does when a scheduler, a shutdown or a person ends it. Shells and the
    /// JVM turn the signal into an exit code.
    pub fn may_be_from_outside(self) -> bool {
        let signal = match self {
            Self::Signal(signal) => signal,
            Self::Code(code) => code - 128,
            Self::Stopped(_) => return false,
        };
        matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGKILL | libc::SIGTERM)
    }
}

/// Why the judge ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Tasks,
    /// The judge had seen enough of it.
    Asked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    pub usage: Usage,
}

impl Default for Outcome {
    fn default() -> Self {
        Self { exit: Exit::Code(0), usage: Usage::default() }
    }
}

impl Outcome {
    /// Whether it met the wall limit after a real wait for a CPU, or after being stopped.
    pub fn was_starved(&self) -> bool {
        self.exit == Exit::Stopped(Stop::Wall) && self.usage.starved * 10 > self.usage.wall
    }
}
