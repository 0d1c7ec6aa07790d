//! The system calls that programs may not make.
//!
//! An allow-list would break with each new C library, so this denies what is dangerous or outlives a
//! run. A denied call fails with an error, as it might anywhere; the verdict follows from the rest.
//!
//! The filter is assembled here because seccompiler 0.5 cannot express it: it has no SPEC_ALLOW flag, one match
//! action for each filter, and no "call number at least N" rule.

use std::io;

use libc::*;

use crate::sandbox::sys::{check, exemption};
use crate::sandbox::tracing::calls::{self, Call, FCHMODAT2, Intent, SIGNALS, WRITING};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// Calls after `mseal` are unknown here and answer ENOSYS, as on an older kernel. That includes x32.
const FIRST_UNKNOWN: u32 = 463;

#[rustfmt::skip]
const FORBIDDEN: &[c_long] = &[
    // Other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_kcmp, SYS_pidfd_getfd,
    SYS_pidfd_send_signal, SYS_migrate_pages, SYS_move_pages,
    // Priorities: a program could starve itself, or slow a neighbour.
    SYS_setpriority, SYS_ioprio_set, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr,
    // Mounts and namespaces.
    SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_fsopen, SYS_fsconfig, SYS_fsmount, SYS_fspick,
    SYS_open_tree, SYS_move_mount, SYS_mount_setattr, SYS_setns, SYS_open_by_handle_at,
    // State that outlives a run.
    SYS_add_key, SYS_request_key, SYS_keyctl, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop,
    SYS_semtimedop, SYS_semctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    // The network, vsock and the host's Unix sockets.
    SYS_socket,
    // Kernel surface that no solution needs.
    SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_fanotify_init, SYS_inotify_add_watch, SYS_syslog,
    SYS_sync, SYS_syncfs, SYS_quotactl, SYS_acct, SYS_reboot, SYS_swapon, SYS_swapoff, SYS_kexec_load,
    SYS_init_module, SYS_finit_module, SYS_delete_module, SYS_seccomp,
];

/// These would outlive a run too. `cp -p` and `install` do without them where a file system has none.
const ATTRIBUTES: &[c_long] =
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr];

/// Libraries fall back from these when they seem not to exist. A filter cannot read the flags of
/// `clone3` and `openat2`, and a memfd would hold memory that nothing measures.
const ABSENT: &[c_long] = &[
    SYS_clone3,
    SYS_openat2,
    SYS_io_uring_setup,
    SYS_io_uring_enter,
    SYS_io_uring_register,
    SYS_memfd_create,
    SYS_memfd_secret,
];

/// The calls that the runner makes with its exemption.
const EXEMPT: &[c_long] = &[
    SYS_ptrace,
    SYS_kill,
    SYS_prctl,
    SYS_chdir,
    SYS_execve,
    SYS_openat,
    SYS_unlinkat,
    SYS_fchmodat,
    SYS_utimensat,
];

const DENY: u32 = SECCOMP_RET_ERRNO | EPERM as u32;
const MISSING: u32 = SECCOMP_RET_ERRNO | ENOSYS as u32;

/// A test on an argument, of which all but the last look at the low 32 bits.
#[derive(Clone, Copy)]
enum When {
    Always,
    AnyBit { argument: u32, bits: u32 },
    Masked { argument: u32, mask: u32, value: u32 },
    LastArgumentIs(u64),
}

fn equals(argument: u32, value: u32) -> When {
    When::Masked { argument, mask: u32::MAX, value }
}

pub struct Filter(Vec<sock_filter>);

impl Filter {
    pub fn for_namespaces() -> Self {
        Self::native_calls_only().with_common_rules().allow_the_rest()
    }

    /// For the levels that trace, with the version of Landlock where that is one of them.
    pub fn for_tracing(landlock: Option<u32>) -> Self {
        let mut filter = Self::native_calls_only().with_exemption().with_common_rules();
        filter.rule(&[SYS_clone], When::AnyBit { argument: 0, bits: CLONE_UNTRACED as u32 }, DENY);
        filter.rule(&[FCHMODAT2], When::Always, MISSING);
        // Inode flags and extended file attributes.
        for request in [0x4008_6602, 0x401c_5820] {
            filter.rule(&[SYS_ioctl], equals(1, request), DENY);
        }
        // In the runner's group, a program could signal it.
        filter.rule(&[SYS_setpgid], equals(1, rustix::process::getpgrp().as_raw_pid() as u32), DENY);
        if landlock.is_some_and(|abi| abi < 6) {
            filter.rule(&SIGNALS, When::Always, SECCOMP_RET_TRACE);
            // F_SETOWN, F_SETOWN_EX, FIOSETOWN and SIOCSPGRP each aim SIGIO at any process.
            for (call, request) in [(SYS_fcntl, 8), (SYS_fcntl, 15), (SYS_ioctl, 0x8901), (SYS_ioctl, 0x8902)]
            {
                filter.rule(&[call], equals(1, request), DENY);
            }
        }
        let mut always = Vec::new();
        for (number, call) in calls::all() {
            match call {
                Call::Paths(path, _) => match path.intent {
                    Intent::Open(flags) => {
                        let argument = flags as u32;
                        // Before version 3, Landlock lets O_TRUNC truncate a file that is not opened for writing.
                        for access in
                            [O_RDONLY, O_ACCMODE].into_iter().filter(|_| landlock.is_some_and(|abi| abi < 3))
                        {
                            let (mask, value) = ((O_ACCMODE | O_TRUNC) as u32, (access | O_TRUNC) as u32);
                            filter.rule(&[number], When::Masked { argument, mask, value }, DENY);
                        }
                        filter.rule(&[number], When::AnyBit { argument, bits: WRITING }, SECCOMP_RET_TRACE);
                    }
                    Intent::Look
                    | Intent::LookAtLink
                    | Intent::ReadLink
                    | Intent::Examine(_)
                    | Intent::Execute => {}
                    _ => always.push(number),
                },
                Call::AsksWorkingFolder | Call::AsksParent => {}
                _ => always.push(number),
            }
        }
        filter.rule(&always, When::Always, SECCOMP_RET_TRACE);
        filter.allow_the_rest()
    }

    /// Goes on top of [`Self::for_tracing`], so that a program stops at every path.
    pub fn for_redirection() -> Self {
        let mut filter = Self::native_calls_only().with_exemption();
        for (number, call) in calls::all() {
            if let Call::Paths(calls::PathArgument { intent: Intent::Examine(flags), .. }, _) = call {
                let on_descriptor = When::AnyBit { argument: flags as u32, bits: AT_EMPTY_PATH as u32 };
                filter.rule(&[number], on_descriptor, SECCOMP_RET_ALLOW);
            }
        }
        let reading = calls::all().filter(|call| {
            matches!(call.1, Call::Paths(_, None) | Call::AsksWorkingFolder | Call::AsksParent)
        });
        filter.rule(&Vec::from_iter(reading.map(|call| call.0)), When::Always, SECCOMP_RET_TRACE);
        filter.allow_the_rest()
    }

    fn with_exemption(mut self) -> Self {
        self.rule(EXEMPT, When::LastArgumentIs(exemption()), SECCOMP_RET_ALLOW);
        self
    }

    /// Goes on top of a level's filter. Every child leaves its peak behind, since SIGCHLD cannot be
    /// ignored, and no peak includes the input, since mapping it ends the process.
    pub fn for_memory_audit(input_size: u64) -> Self {
        let mut filter = Self::native_calls_only();
        filter.rule(&[SYS_rt_sigaction], equals(0, SIGCHLD as u32), SECCOMP_RET_ERRNO);
        filter.rule(&[SYS_mmap], When::AnyBit { argument: 3, bits: MAP_ANONYMOUS as u32 }, SECCOMP_RET_ALLOW);
        // Under another descriptor, the input is known by its size.
        for when in [equals(4, 0), equals(1, input_size as u32)] {
            filter.rule(&[SYS_mmap], when, SECCOMP_RET_KILL_PROCESS);
        }
        filter.allow_the_rest()
    }

    fn native_calls_only() -> Self {
        Self(vec![
            load(4),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            give(SECCOMP_RET_KILL_PROCESS),
            load(0),
            jump(BPF_JGE, FIRST_UNKNOWN, 0, 1),
            give(MISSING),
        ])
    }

    fn with_common_rules(self) -> Self {
        let mut filter = self;
        filter.rule(FORBIDDEN, When::Always, DENY);
        filter.rule(ABSENT, When::Always, MISSING);
        filter.rule(ATTRIBUTES, When::Always, SECCOMP_RET_ERRNO | EOPNOTSUPP as u32);
        let namespaces = CLONE_NEWUSER
            | CLONE_NEWNS
            | CLONE_NEWPID
            | CLONE_NEWNET
            | CLONE_NEWIPC
            | CLONE_NEWUTS
            | CLONE_NEWCGROUP;
        filter.rule(&[SYS_clone, SYS_unshare], When::AnyBit { argument: 0, bits: namespaces as u32 }, DENY);
        // Only on oneself: the runner has the same user id.
        filter.rule(
            &[SYS_prlimit64, SYS_sched_setaffinity],
            When::AnyBit { argument: 0, bits: u32::MAX },
            DENY,
        );
        // Half of a datagram pair can still send to any named socket. SOCK_RAW means the same.
        for kind in [SOCK_DGRAM, SOCK_RAW] {
            filter.rule(&[SYS_socketpair], When::Masked { argument: 1, mask: 0xf, value: kind as u32 }, DENY);
        }
        filter.rule(&[SYS_socketpair], When::AnyBit { argument: 0, bits: !(AF_UNIX as u32) }, DENY);
        // A terminal is no way to another line discipline's code, or to the console.
        for request in [TIOCSETD, TIOCSTI, TIOCCONS] {
            filter.rule(&[SYS_ioctl], equals(1, request as u32), DENY);
        }
        // It would hide the program's memory from the meter.
        filter.rule(&[SYS_prctl], equals(0, PR_SET_DUMPABLE as u32), DENY);
        filter
    }

    /// Between rules the accumulator holds the call's number. The first rule to match decides.
    fn rule(&mut self, calls: &[c_long], when: When, action: u32) {
        let argument_at = |index: u32| load(16 + 8 * index);
        let body = match when {
            When::Always => vec![give(action)],
            When::LastArgumentIs(value) => vec![
                argument_at(5),
                jump(BPF_JEQ, value as u32, 0, 3),
                load(16 + 8 * 5 + 4),
                jump(BPF_JEQ, (value >> 32) as u32, 0, 1),
                give(action),
                load(0),
            ],
            When::AnyBit { argument, bits } => {
                vec![argument_at(argument), jump(BPF_JSET, bits, 0, 1), give(action), load(0)]
            }
            When::Masked { argument, mask, value } => {
                let masked = instruction(BPF_ALU | BPF_AND | BPF_K, mask, 0, 0);
                vec![argument_at(argument), masked, jump(BPF_JEQ, value, 0, 1), give(action), load(0)]
            }
        };
        for (index, &call) in calls.iter().enumerate() {
            let remaining = (calls.len() - 1 - index) as u8;
            self.0.push(jump(
                BPF_JEQ,
                call as u32,
                remaining,
                if remaining == 0 { body.len() as u8 } else { 0 },
            ));
        }
        if !calls.is_empty() {
            self.0.extend(body);
        }
    }

    fn allow_the_rest(mut self) -> Self {
        self.0.push(give(SECCOMP_RET_ALLOW));
        self
    }

    pub fn install(&self) -> io::Result<()> {
        // Kernels from 4.17 to 5.15 would otherwise turn on a mitigation that slows the program being timed.
        self.load(SECCOMP_FILTER_FLAG_SPEC_ALLOW).or_else(|_| self.load(0)).map(drop)
    }

    /// For a process whose filter already denies the `seccomp` call. Does not allocate.
    pub fn install_on_top(&self) -> io::Result<()> {
        rustix::thread::set_no_new_privs(true)?;
        let program = sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // SAFETY: the kernel only reads the program, which outlives the call.
        check(unsafe { prctl(PR_SET_SECCOMP, c_ulong::from(SECCOMP_MODE_FILTER), &raw const program) })
            .map(drop)
    }

    fn load(&self, flags: c_ulong) -> io::Result<i64> {
        let program = sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // SAFETY: the kernel only reads the program, which outlives the call.
        check(unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program) })
    }
}

fn instruction(code: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: code as u16, jt, jf, k }
}

fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0)
}

fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    instruction(BPF_JMP | test | BPF_K, value, if_true, if_false)
}

fn give(action: u32) -> sock_filter {
    instruction(BPF_RET | BPF_K, action, 0, 0)
}
