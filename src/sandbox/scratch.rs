//! The one folder that a program can write, as the judge sees it between runs.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use rustix::fs::{
    AtFlags, CWD, Gid, Mode, OFlags, StatVfs, Uid, chmodat, chownat, fstatvfs, mkdirat, openat, statvfs,
    symlinkat, unlinkat,
};
use rustix::io::Errno;
use walkdir::WalkDir;

use super::level::Level;
use super::walk::{is_folder, walk};
use crate::text::spelled_out;

/// Files and folders in a scratch folder.
pub const MOST_FILES: u64 = 16_384;
const TOO_MUCH: u64 = 1 << 50;

/// No program is alive while the judge holds this, so what it checks cannot change under it.
pub struct Scratch {
    /// Work goes by this descriptor: a path through /proc costs more than a small case's file.
    folder: File,
    /// Under a root judge, the user whom its files are given to, as they would be that user's under any other.
    owner: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NotAFile {
    Missing,
    Unreadable,
    Special,
}

impl Scratch {
    pub(super) fn new(folder: &OwnedFd, owner: Option<u32>) -> io::Result<Self> {
        Ok(Self { folder: folder.try_clone()?.into(), owner })
    }

    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}/", self.folder.as_raw_fd()).into()
    }

    /// Makes a folder, with its parents, that the program can write.
    pub fn make_folder(&self, name: &Path) -> io::Result<()> {
        let (mut path, anyone) = (PathBuf::new(), Mode::from_raw_mode(0o777));
        for part in name.components() {
            let Component::Normal(part) = part else {
                return Err(io::Error::other(format!("{} is not a plain relative path", name.display())));
            };
            path.push(part);
            match mkdirat(&self.folder, &path, anyone) {
                Err(Errno::EXIST) => {}
                made => {
                    made.and_then(|()| chmodat(&self.folder, &path, anyone, AtFlags::empty()))?;
                    self.hand_over(&path);
                }
            }
        }
        Ok(())
    }

    pub fn write(&self, name: &str, mut content: impl Read, mode: u32) -> io::Result<()> {
        self.make_folder(Path::new(name).parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::CLOEXEC;
        let mut file = File::from(openat(&self.folder, name, flags, Mode::from_raw_mode(mode))?);
        file.set_permissions(Permissions::from_mode(mode))?;
        self.hand_over(name.as_ref());
        io::copy(&mut content, &mut file).map(drop)
    }

    /// A root that may not do so still leaves a file that anyone can write.
    pub(super) fn hand_over(&self, name: &Path) {
        if let Some(id) = self.owner {
            let (user, group) = (Some(Uid::from_raw(id)), Some(Gid::from_raw(id)));
            let _ = chownat(&self.folder, name, user, group, AtFlags::SYMLINK_NOFOLLOW);
        }
    }

    pub fn link(&self, name: &str, target: &str) -> io::Result<()> {
        self.make_folder(Path::new(name).parent().unwrap_or(Path::new("")))?;
        Ok(symlinkat(target, &self.folder, name)?)
    }

    /// A regular file that a program left. No link is followed, and a FIFO does not block.
    pub fn open(&self, name: impl AsRef<Path>) -> io::Result<Result<File, NotAFile>> {
        let name = name.as_ref().strip_prefix(self.path()).unwrap_or(name.as_ref());
        let step = |folder: rustix::io::Result<File>, part: Component| {
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            match part {
                Component::Normal(part) => openat(folder?, part, flags, Mode::empty()).map(File::from),
                Component::CurDir => folder,
                _ => Err(Errno::XDEV),
            }
        };
        let file = match name.components().fold(Ok(self.folder.try_clone()?), step) {
            Ok(file) => file,
            Err(Errno::NOENT | Errno::NOTDIR) => return Ok(Err(NotAFile::Missing)),
            Err(Errno::LOOP | Errno::NXIO) => return Ok(Err(NotAFile::Special)),
            Err(Errno::ACCESS) => return Ok(Err(NotAFile::Unreadable)),
            Err(other) => return Err(other.into()),
        };
        let kind = file.metadata()?;
        Ok(if kind.is_file() && kind.nlink() == 1 { Ok(file) } else { Err(NotAFile::Special) })
    }

    /// The regular files that a program left at or below `name`, by their paths from there.
    /// Links and FIFOs are never followed or opened.
    pub fn files(&self, name: &str) -> Vec<(String, PathBuf)> {
        let root = self.path().join(name);
        let walk = WalkDir::new(&root).follow_root_links(false).max_depth(32).into_iter().flatten();
        walk.filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| {
                let name = entry.path().strip_prefix(&root).ok()?.as_os_str().as_encoded_bytes();
                Some((spelled_out(name), entry.into_path()))
            })
            .collect()
    }

    pub(super) fn mode(&self) -> io::Result<u32> {
        Ok(self.folder.metadata()?.mode())
    }

    /// The folders above these files stay too. It is an error if a run has changed the mode of one.
    pub(super) fn remove_all_but(&self, inodes: &HashSet<u64>) -> io::Result<()> {
        walk(&self.folder, Path::new("."), u64::MAX, |parent, name, file| match is_folder(file) {
            false if inodes.contains(&file.st_ino) => Ok(()),
            false => Ok(unlinkat(parent, name, AtFlags::empty())?),
            true => match unlinkat(parent, name, AtFlags::REMOVEDIR) {
                Err(Errno::NOTEMPTY) if file.st_mode & 0o7777 == 0o777 => Ok(()),
                removed => Ok(removed?),
            },
        })
    }

    pub(super) fn backdate(&self) -> io::Result<()> {
        self.folder.set_modified(UNIX_EPOCH)
    }

    /// Whether this left the file system as it was mounted.
    pub(super) fn empty(&self) -> bool {
        let is_empty = |space: StatVfs| space.f_bfree == space.f_blocks && space.f_files - space.f_ffree == 1;
        remove_contents(&self.folder, Path::new(".")).and_then(|()| self.backdate()).is_ok()
            && fstatvfs(&self.folder).is_ok_and(is_empty)
    }

    pub(super) fn size(&self, level: Level) -> u64 {
        match level {
            Level::Namespaces => fstatvfs(&self.folder).map_or(0, used_of_mount),
            _ => used(&self.path(), level),
        }
    }
}

/// The bytes that a scratch folder holds. Too many files count as too many bytes.
pub(super) fn used(folder: &Path, level: Level) -> u64 {
    if level == Level::Namespaces {
        return statvfs(folder).map_or(0, used_of_mount);
    }
    let mut total = 0;
    let walked = walk(CWD, folder, MOST_FILES, |_, _, file| {
        let links = if is_folder(file) { 1 } else { file.st_nlink.max(1) };
        total += (file.st_blocks as f64 * 512.0 / links as f64) as u64;
        Ok(())
    });
    match walked {
        // A folder that cannot be measured could hide anything.
        Err(error) if error.kind() != io::ErrorKind::NotFound => TOO_MUCH,
        _ => total,
    }
}

/// What a program can write between two samples.
pub(super) const UNSEEN_WRITES: u64 = 16 << 20;

/// The bytes that can still be written on a folder's disk.
pub(super) fn room(folder: &Path) -> u64 {
    match statvfs(folder) {
        Ok(space) if space.f_files > 0 && space.f_favail < 16 => 0,
        Ok(space) if space.f_blocks > 0 => space.f_bavail * space.f_frsize,
        _ => u64::MAX,
    }
}

/// Whether a program could fill the disk, and free it again, unseen.
pub(super) fn may_fill(folder: &Path) -> bool {
    room(folder) < UNSEEN_WRITES
}

fn used_of_mount(space: StatVfs) -> u64 {
    if space.f_ffree == 0 { TOO_MUCH } else { (space.f_blocks - space.f_bfree) * space.f_frsize }
}

fn remove_contents(base: impl AsFd, folder: &Path) -> io::Result<()> {
    walk(base, folder, u64::MAX, |parent, name, file| {
        Ok(unlinkat(parent, name, if is_folder(file) { AtFlags::REMOVEDIR } else { AtFlags::empty() })?)
    })
}

/// Removes a folder even where a program took its own permissions away.
pub(super) fn remove(folder: &Path) -> io::Result<()> {
    match remove_contents(CWD, folder).and_then(|()| fs::remove_dir(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Dates a fresh folder to 1970, so that any change shows however coarse the clock is.
pub(super) fn backdate(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    folder.set_modified(UNIX_EPOCH)?;
    Ok(folder)
}

/// Everything about a folder that a program can change by using it.
pub(super) fn stamp(folder: &Path) -> Option<[i64; 5]> {
    let folder = fs::metadata(folder).ok()?;
    Some([folder.mtime(), folder.mtime_nsec(), folder.ctime(), folder.ctime_nsec(), folder.mode().into()])
}
