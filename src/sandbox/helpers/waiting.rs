//! Asking the kernel whether a program waits for its terminal.

use std::fs::{self, File};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::{FileExt, MetadataExt};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::meter::{Process, descendants, read_proc};

#[cfg(target_arch = "x86_64")]
const OLDER: [i64; 3] = [libc::SYS_select, libc::SYS_poll, libc::SYS_epoll_wait];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: [i64; 3] = [-2; 3];

/// The most descriptors that are examined in one `select` or `poll`.
const MOST_WATCHED: u64 = 1024;

enum Thread {
    Busy,
    Asleep,
    /// The thread reads the terminal, and can do nothing else.
    Reading,
    /// The thread sleeps until the terminal or something else wakes it.
    Watching,
}

pub fn waits_for(terminal: BorrowedFd) -> io::Result<bool> {
    // Once what was typed has been taken, a thread that sleeps in a read has begun a new one.
    if poll(&mut [PollFd::from_borrowed_fd(terminal, PollFlags::IN)], Some(&Timespec::default()))? > 0 {
        return Ok(false);
    }
    let (device, processes) = (rustix::fs::fstat(terminal)?.st_rdev, descendants());
    any_waits(&processes, device).map_err(|cause| io::Error::other(format!("the kernel does not tell when a program waits for input ({cause}); kernel.yama.ptrace_scope must be 0 or 1")))
}

/// A runtime's own threads may work beside one that reads, but another process may yet print.
fn any_waits(processes: &[Process], device: u64) -> io::Result<bool> {
    let mut waits = false;
    for Process { pid, threads } in processes {
        let (mut is_busy, mut reads) = (false, false);
        for thread in threads {
            match thread_at(&format!("/proc/{pid}/task/{thread}"), device) {
                Ok(Thread::Reading) => (waits, reads) = (true, true),
                Ok(Thread::Watching) => waits = true,
                Ok(Thread::Asleep) => {}
                // A thread that is ending is refused in the same way, but no longer sleeps.
                Err(cause)
                    if cause.kind() == io::ErrorKind::PermissionDenied
                        && state(&format!("/proc/{pid}/task/{thread}")) == Some(b'S') =>
                {
                    return Err(cause);
                }
                Ok(Thread::Busy) | Err(_) => is_busy = true,
            }
        }
        if is_busy && !reads {
            return Ok(false);
        }
    }
    Ok(waits)
}

fn state(task: &str) -> Option<u8> {
    read_proc(format!("{task}/stat")).ok()?.rsplit_once(") ")?.1.bytes().next()
}

fn thread_at(task: &str, device: u64) -> io::Result<Thread> {
    match state(task) {
        Some(b'S') => {}
        Some(b'Z') => return Ok(Thread::Asleep),
        _ => return Ok(Thread::Busy),
    }
    let line = read_proc(format!("{task}/syscall"))?;
    let mut words = line.split_whitespace();
    let Some(call) = words.next().and_then(|word| word.parse::<i64>().ok()) else { return Ok(Thread::Busy) };
    let [first, second] = [(); 2]
        .map(|()| words.next().and_then(|word| u64::from_str_radix(word.get(2..)?, 16).ok()).unwrap_or(0));
    let memory = |at: u64, size: u64| {
        let mut bytes = vec![0; size as usize];
        File::open(format!("{task}/mem"))?.read_exact_at(&mut bytes, at).map(|()| bytes)
    };
    let (descriptors, if_so) = match call {
        libc::SYS_read | libc::SYS_readv => (vec![first], Thread::Reading),
        _ if [libc::SYS_pselect6, OLDER[0]].contains(&call) && second != 0 => {
            let bits = memory(second, first.min(MOST_WATCHED).div_ceil(8))?;
            (
                (0..first.min(MOST_WATCHED))
                    .filter(|fd| bits[*fd as usize / 8] >> (fd % 8) & 1 == 1)
                    .collect(),
                Thread::Watching,
            )
        }
        _ if [libc::SYS_ppoll, OLDER[1]].contains(&call) => {
            let entries = memory(first, 8 * second.min(MOST_WATCHED))?;
            let read = entries.chunks_exact(8).filter(|entry| entry[4] & libc::POLLIN as u8 != 0);
            (
                read.map(|entry| u32::from_ne_bytes([entry[0], entry[1], entry[2], entry[3]]).into())
                    .collect(),
                Thread::Watching,
            )
        }
        _ if [libc::SYS_epoll_pwait, libc::SYS_epoll_pwait2, OLDER[2]].contains(&call) => {
            let watched = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
                ["tfd:", fd, "events:", events, ..]
                    if u32::from_str_radix(events, 16).ok()? & libc::EPOLLIN as u32 != 0 =>
                {
                    fd.parse().ok()
                }
                _ => None,
            };
            (
                fs::read_to_string(format!("{task}/fdinfo/{first}"))?.lines().filter_map(watched).collect(),
                Thread::Watching,
            )
        }
        _ => return Ok(Thread::Asleep),
    };
    let is_terminal =
        |fd: &u64| fs::metadata(format!("{task}/fd/{fd}")).is_ok_and(|file| file.rdev() == device);
    Ok(match () {
        () if state(task) != Some(b'S') => Thread::Busy,
        () if descriptors.iter().any(is_terminal) => if_so,
        () => Thread::Asleep,
    })
}
