//! Walks a folder that a program made, however deep it is and whatever its permissions.
//!
//! It goes by descriptor and holds only the present folder open, so neither the length of a path
//! nor the limit on open files stops it. It follows no link.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat, fstat, openat, statat};
use rustix::io::Errno;

/// A folder on the way down.
struct Visit {
    name: CString,
    stat: Stat,
    unlocked: bool,
    remaining: Vec<CString>,
}

fn open_folder(parent: impl AsFd, name: impl rustix::path::Arg) -> rustix::io::Result<OwnedFd> {
    openat(parent, name, OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
}

fn set_mode(folder: &OwnedFd, mode: u32) -> io::Result<()> {
    super::sys::set_mode_exempt(&CString::new(format!("/proc/self/fd/{}", folder.as_raw_fd()))?, mode)
}

/// Lists a folder. `room` is how many more entries the walk may meet.
fn enter(folder: &OwnedFd, name: CString, room: &mut u64) -> io::Result<Visit> {
    let stat = fstat(folder)?;
    // Under a root judge the owner is another user, and root needs no permission.
    let is_locked = stat.st_mode & 0o700 != 0o700 && stat.st_uid == rustix::process::geteuid().as_raw();
    let unlocked = is_locked && set_mode(folder, stat.st_mode | 0o700).is_ok();
    let mut remaining = Vec::new();
    for entry in Dir::new(openat(folder, c".", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)? {
        let entry = entry?;
        if ![c".", c".."].contains(&entry.file_name()) {
            *room = room.checked_sub(1).ok_or_else(|| io::Error::other("too many files"))?;
            remaining.push(entry.file_name().to_owned());
        }
    }
    Ok(Visit { name, stat, unlocked, remaining })
}

/// Shows `visit` all that is below `root`, a path from `base`, each folder after its contents. More than
/// `most` entries are an error. So is a folder that a running program moves meanwhile: `NotFound`.
pub fn walk(
    base: impl AsFd,
    root: &Path,
    mut most: u64,
    mut visit: impl FnMut(BorrowedFd, &CStr, &Stat) -> io::Result<()>,
) -> io::Result<()> {
    let mut here = open_folder(base, root)?;
    let mut trail = vec![enter(&here, CString::default(), &mut most)?];
    while let Some(mut folder) = trail.pop() {
        let Some(name) = folder.remaining.pop() else {
            let above = trail.last().map(|above| (open_folder(&here, c".."), above.stat.st_ino));
            if folder.unlocked {
                set_mode(&here, folder.stat.st_mode)?;
            }
            if let Some((parent, inode)) = above {
                here = parent?;
                if fstat(&here)?.st_ino != inode {
                    return Err(io::ErrorKind::NotFound.into());
                }
                visit(here.as_fd(), &folder.name, &folder.stat)?;
            }
            continue;
        };
        trail.push(folder);
        let found = statat(&here, &name, AtFlags::SYMLINK_NOFOLLOW)
            .and_then(|stat| Ok((stat, is_folder(&stat).then(|| open_folder(&here, &name)).transpose()?)));
        match found {
            Ok((stat, None)) => visit(here.as_fd(), &name, &stat)?,
            Ok((_, Some(below))) => {
                trail.push(enter(&below, name, &mut most)?);
                here = below;
            }
            Err(Errno::NOENT | Errno::NOTDIR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

pub fn is_folder(stat: &Stat) -> bool {
    FileType::from_raw_mode(stat.st_mode).is_dir()
}
