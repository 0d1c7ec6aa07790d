//! The system calls at which a program may stop, and what their arguments mean.

use libc::*;

use crate::model::limits::Refusal;

pub const FCHMODAT2: c_long = 452;
pub const WRITING: u32 = (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) as u32;
pub const SIGNALS: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// What a call does at a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Look,
    /// It looks at a link itself.
    LookAtLink,
    /// The next two arguments are where the text of the link goes.
    ReadLink,
    /// It only looks, and with `AT_EMPTY_PATH` in this argument only at a descriptor.
    Examine(usize),
    Execute,
    Enter,
    /// This argument has the flags.
    Open(usize),
    Write,
    Make,
    Remove,
    /// The path is only the text of a new link.
    Name,
}

/// Places among a call's arguments.
#[derive(Clone, Copy)]
pub struct PathArgument {
    /// The descriptor from which a relative path starts.
    pub folder: Option<usize>,
    pub path: Option<usize>,
    pub intent: Intent,
}

#[derive(Clone, Copy)]
pub enum Call {
    Paths(PathArgument, Option<PathArgument>),
    /// These three have the place of their new value.
    SetsMode(PathArgument, usize),
    SetsTimes(PathArgument, usize),
    SetsOwner(usize),
    AsksWorkingFolder,
    AsksParent,
    Signals,
    Refused(Refusal, c_int),
}

const fn plain(path: usize, intent: Intent) -> PathArgument {
    PathArgument { folder: None, path: Some(path), intent }
}

const fn at(folder: usize, intent: Intent) -> PathArgument {
    PathArgument { folder: Some(folder), path: Some(folder + 1), intent }
}

const fn one(path: PathArgument) -> Call {
    Call::Paths(path, None)
}

const fn two(first: PathArgument, second: PathArgument) -> Call {
    Call::Paths(first, Some(second))
}

const DESCRIPTOR: PathArgument = PathArgument { folder: Some(0), path: None, intent: Intent::Write };

use Intent::*;

const CURRENT: &[(c_long, Call)] = &[
    (SYS_openat, one(at(0, Open(2)))),
    (SYS_newfstatat, one(at(0, Examine(3)))),
    (SYS_statx, one(at(0, Examine(2)))),
    (SYS_faccessat, one(at(0, Look))),
    (SYS_faccessat2, one(at(0, Look))),
    (SYS_readlinkat, one(at(0, ReadLink))),
    (SYS_statfs, one(plain(0, Look))),
    (SYS_getxattr, one(plain(0, Look))),
    (SYS_lgetxattr, one(plain(0, LookAtLink))),
    (SYS_listxattr, one(plain(0, Look))),
    (SYS_llistxattr, one(plain(0, LookAtLink))),
    (SYS_execve, one(plain(0, Execute))),
    (SYS_execveat, one(at(0, Execute))),
    (SYS_chdir, one(plain(0, Enter))),
    (SYS_getcwd, Call::AsksWorkingFolder),
    (SYS_getppid, Call::AsksParent),
    (SYS_truncate, one(plain(0, Write))),
    (SYS_mkdirat, one(at(0, Make))),
    (SYS_mknodat, one(at(0, Make))),
    (SYS_unlinkat, one(at(0, Remove))),
    (SYS_renameat2, two(at(0, Remove), at(2, Remove))),
    (RENAMEAT, two(at(0, Remove), at(2, Remove))),
    (SYS_linkat, two(at(0, Write), at(2, Make))),
    (SYS_symlinkat, two(plain(0, Name), at(1, Make))),
    (SYS_fchmod, Call::SetsMode(DESCRIPTOR, 1)),
    (SYS_fchmodat, Call::SetsMode(at(0, Write), 2)),
    (SYS_utimensat, Call::SetsTimes(at(0, Write), 2)),
    (SYS_fchown, Call::SetsOwner(1)),
    (SYS_fchownat, Call::SetsOwner(2)),
    // It would reserve disk space faster than the meter samples.
    (SYS_fallocate, Call::Refused(Refusal::Reserving, EOPNOTSUPP)),
];

#[cfg(target_arch = "x86_64")]
const RENAMEAT: c_long = SYS_renameat;
#[cfg(not(target_arch = "x86_64"))]
const RENAMEAT: c_long = 38;

#[cfg(target_arch = "x86_64")]
const OLDER: &[(c_long, Call)] = &[
    (SYS_open, one(plain(0, Open(1)))),
    (SYS_creat, one(plain(0, Write))),
    (SYS_stat, one(plain(0, Look))),
    (SYS_lstat, one(plain(0, LookAtLink))),
    (SYS_access, one(plain(0, Look))),
    (SYS_readlink, one(plain(0, ReadLink))),
    (SYS_mkdir, one(plain(0, Make))),
    (SYS_mknod, one(plain(0, Make))),
    (SYS_rmdir, one(plain(0, Remove))),
    (SYS_unlink, one(plain(0, Remove))),
    (SYS_rename, two(plain(0, Remove), plain(1, Remove))),
    (SYS_link, two(plain(0, Remove), plain(1, Make))),
    (SYS_symlink, two(plain(0, Name), plain(1, Make))),
    (SYS_chmod, Call::SetsMode(plain(0, Write), 1)),
    (SYS_chown, Call::SetsOwner(1)),
    (SYS_lchown, Call::SetsOwner(1)),
    (SYS_utime, Call::Refused(Refusal::Dates, EPERM)),
    (SYS_utimes, Call::Refused(Refusal::Dates, EPERM)),
    (SYS_futimesat, Call::Refused(Refusal::Dates, EPERM)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, Call)] = &[];

/// Signals are not among these, since only an older Landlock leaves them to the tracer.
pub fn all() -> impl Iterator<Item = (c_long, Call)> {
    CURRENT.iter().chain(OLDER).copied()
}

pub fn find(number: c_long) -> Option<Call> {
    let signal = SIGNALS.contains(&number).then_some(Call::Signals);
    signal.or_else(|| all().find(|call| call.0 == number).map(|call| call.1))
}
