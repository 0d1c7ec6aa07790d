//! Limits that the judge inherits from its shell (`ulimit`), which look like a program's own crash.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{fmt, fs};

use rustix::process::{Resource, Rlimit, getrlimit, getuid, setrlimit};
use serde::Serialize;

use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::sandbox::confinement::privileges::unprivileged_id;
use crate::sandbox::sys;
use crate::text::units::Bytes;

/// What every program may have open.
pub const OPEN_FILES: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Kind {
    Stack,
    AddressSpace,
    Data,
    FileSize,
    CpuTime,
    OpenFiles,
    Processes,
}

/// A limit that could not be lifted.
#[derive(Clone, Copy, Serialize)]
pub struct InheritedLimit {
    kind: Kind,
    value: u64,
}

/// Lifts this process's limits, and so its helpers', as far as it may. Returns those that remain.
pub fn lift() -> Vec<InheritedLimit> {
    sys::survive_file_size_limit();
    let lift_one = |(kind, resource)| {
        let before = getrlimit(resource);
        let set = |maximum: Option<u64>| {
            let current = match kind {
                // Each program is given its own.
                Kind::Stack => before.current,
                Kind::OpenFiles => before.current.max(maximum.min(Some(4 * OPEN_FILES))),
                _ => maximum,
            };
            setrlimit(resource, Rlimit { current, maximum })
        };
        // The kernel has no "unlimited" for open files.
        let wanted = before.maximum.max(Some(4 * OPEN_FILES)).filter(|_| kind == Kind::OpenFiles);
        let _ = set(wanted).or_else(|_| set(before.maximum));
        let value = getrlimit(resource).maximum?;
        let is_ample = match kind {
            Kind::OpenFiles => value >= OPEN_FILES,
            Kind::Processes => leaves_room_for_programs(value),
            _ => false,
        };
        (!is_ample).then_some(InheritedLimit { kind, value })
    };
    let all = [
        (Kind::AddressSpace, Resource::As),
        (Kind::Data, Resource::Data),
        (Kind::Processes, Resource::Nproc),
        (Kind::OpenFiles, Resource::Nofile),
        (Kind::FileSize, Resource::Fsize),
        (Kind::CpuTime, Resource::Cpu),
        (Kind::Stack, Resource::Stack),
    ];
    all.into_iter().filter_map(lift_one).collect()
}

/// Every machine has a limit on processes, and it counts all the threads of a user.
fn leaves_room_for_programs(limit: u64) -> bool {
    // No user has this many in use, and counting takes time.
    const PLENTY: u64 = 16_384;
    let user = unprivileged_id().unwrap_or(getuid().as_raw());
    let in_use = || -> u64 {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        let threads = processes.filter_map(|process| process.path().join("task").metadata().ok());
        threads.filter(|folder| folder.uid() == user).map(|folder| folder.nlink().saturating_sub(2)).sum()
    };
    let cores = || std::thread::available_parallelism().map_or(1, usize::from) as u64;
    limit >= PLENTY || limit >= in_use() + cores() * u64::from(Limits::TASKS + 8)
}

impl InheritedLimit {
    /// Whether a program could meet this before it meets `limits`.
    pub fn is_tighter_than(&self, limits: &Limits) -> bool {
        match self.kind {
            Kind::Stack | Kind::FileSize => self.value < limits.memory.0,
            Kind::CpuTime => Duration::from_secs(self.value) <= limits.cpu,
            _ => true,
        }
    }

    /// Whether this may be why a run failed.
    pub(in crate::sandbox) fn may_explain(&self, limits: &Limits, outcome: &Outcome) -> bool {
        let Outcome { exit, usage } = *outcome;
        let crashed = matches!(exit, Exit::Signal(_) | Exit::Code(1..));
        let fits = match self.kind {
            // An overflow is a signal, or a parent's report of one. Code 1 is an ordinary error.
            Kind::Stack => crashed && exit != Exit::Code(1),
            Kind::FileSize => crashed || exit == Exit::Stopped(Stop::Memory),
            // The kernel sends SIGKILL by a count of clock ticks, which on a busy machine runs well ahead of the time.
            Kind::CpuTime => {
                exit.may_be_from_outside() || crashed && usage.cpu.as_secs_f64() > self.value as f64 * 0.5
            }
            _ => crashed,
        };
        fits && self.is_tighter_than(limits) && usage.memory <= limits.memory && usage.cpu <= limits.cpu
    }
}

impl fmt::Display for InheritedLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, size) = (self.value, Bytes(self.value));
        let (flag, cap) = match self.kind {
            Kind::Stack => ('s', format!("the stack at {size}")),
            Kind::AddressSpace => ('v', format!("address space at {size}")),
            Kind::Data => ('d', format!("data at {size}")),
            Kind::FileSize => ('f', format!("a file at {size}")),
            Kind::CpuTime => ('t', format!("CPU time at {count} s")),
            Kind::OpenFiles => ('n', format!("open files at {count}")),
            Kind::Processes => ('u', format!("processes at {count}")),
        };
        write!(f, "this shell caps {cap}; start the judge without `ulimit -{flag}`")
    }
}
