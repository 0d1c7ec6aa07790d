//! Counting one run's instructions with the processor's own counter.
//!
//! Programs may not call `perf_event_open`, and at the `namespaces` level nor may the runner. So the
//! manager opens the counter on itself, switched off, before it forks the runner. Every descendant
//! inherits it, and `exec` switches it on. The helpers never execute anything, so they are not counted.
//!
//! A counter serves one run. The kernel swaps the events of a parent and its child when it switches between
//! them, so an `exec` may use up the original's `enable_on_exec`, and later runs would count nothing.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{FromRawFd, OwnedFd};

use crate::sandbox::sys::{self, Step};

/// The first version of the kernel's `perf_event_attr`, which every later kernel takes.
#[repr(C)]
#[derive(Default)]
struct Attributes {
    kind: u32,
    size: u32,
    event: u64,
    sampling: [u64; 2],
    read_format: u64,
    flags: u64,
    unused: [u64; 2],
}

const TYPE_HARDWARE: u32 = 0;
const HW_INSTRUCTIONS: u64 = 1;
const TOTAL_TIME_ENABLED: u64 = 1 << 0;
const TOTAL_TIME_RUNNING: u64 = 1 << 1;
const DISABLED: u64 = 1 << 0;
const INHERIT: u64 = 1 << 1;
const EXCLUDE_KERNEL: u64 = 1 << 5;
const EXCLUDE_HYPERVISOR: u64 = 1 << 6;
const ENABLE_ON_EXEC: u64 = 1 << 12;
const FD_CLOEXEC: libc::c_ulong = 1 << 3;

/// For the calling process and all that it starts from now on.
pub fn open() -> io::Result<OwnedFd> {
    let attributes = Attributes {
        kind: TYPE_HARDWARE,
        size: size_of::<Attributes>() as u32,
        event: HW_INSTRUCTIONS,
        read_format: TOTAL_TIME_ENABLED | TOTAL_TIME_RUNNING,
        flags: DISABLED | INHERIT | EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR | ENABLE_ON_EXEC,
        ..Attributes::default()
    };
    let (this_process, any_cpu, no_group) = (0, -1, -1);
    // SAFETY: the attributes outlive the call and state their own size, which the kernel knows.
    let counter = sys::check(unsafe {
        libc::syscall(libc::SYS_perf_event_open, &attributes, this_process, any_cpu, no_group, FD_CLOEXEC)
    })
    .step("opening a hardware counter")?;
    // SAFETY: a successful call returned a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(counter as i32) })
}

/// The sum over every process and thread of the run.
pub fn read(counter: OwnedFd) -> io::Result<u64> {
    let mut words = [[0; 8]; 3];
    File::from(counter).read_exact(words.as_flattened_mut()).step("reading the hardware counter")?;
    whole_count(words.map(u64::from_ne_bytes))
}

/// Scaling a partial count up, as `perf stat` does, would be a guess.
fn whole_count([count, time_enabled, time_running]: [u64; 3]) -> io::Result<u64> {
    if time_running < time_enabled {
        Err(io::Error::other("the hardware counter was in other use for part of the run"))
    } else if count == 0 {
        Err(io::Error::other("the hardware counter counted nothing"))
    } else {
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiplexed_or_empty_count_is_refused() {
        assert_eq!(whole_count([700, 50, 50]).ok(), Some(700));
        assert!(whole_count([700, 50, 49]).is_err());
        assert!(whole_count([0, 50, 50]).is_err());
    }
}
