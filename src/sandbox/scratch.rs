//! The one folder that a program can write, as the judge sees it between runs.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags, ResolveFlags, openat2, unlinkat};
use rustix::io::Errno;
use walkdir::WalkDir;

use super::level::Level;
use super::walk::{is_folder, walk};

/// Files and folders in a scratch folder.
pub const MOST_FILES: u64 = 16_384;

/// No program is alive while the judge holds this, so what it checks cannot change under it.
pub struct Scratch {
    folder: OwnedFd,
    path: PathBuf,
}

pub enum NotAFile {
    Missing,
    Unreadable,
    Special,
}

impl Scratch {
    pub(super) fn new(folder: &OwnedFd) -> io::Result<Self> {
        let folder = folder.try_clone()?;
        Ok(Self { path: format!("/proc/self/fd/{}/", folder.as_raw_fd()).into(), folder })
    }

    /// Makes a folder, with its parents, that the program can write.
    pub fn make_folder(&self, name: &Path) -> io::Result<PathBuf> {
        let mut path = self.path.clone();
        for part in name.components() {
            let Component::Normal(part) = part else {
                return Err(io::Error::other(format!("{} is not a plain relative path", name.display())));
            };
            path.push(part);
            if !path.exists() {
                fs::create_dir(&path)?;
                fs::set_permissions(&path, Permissions::from_mode(0o777))?;
            }
        }
        Ok(path)
    }

    pub fn write(&self, name: &str, content: impl Read) -> io::Result<()> {
        self.write_with_mode(name, content, 0o777)
    }

    pub fn write_with_mode(&self, name: &str, mut content: impl Read, mode: u32) -> io::Result<()> {
        let name = Path::new(name);
        let folder = self.make_folder(name.parent().unwrap_or(Path::new("")))?;
        let mut file = File::create(folder.join(name.file_name().unwrap_or_default()))?;
        file.set_permissions(Permissions::from_mode(mode))?;
        io::copy(&mut content, &mut file).map(drop)
    }

    pub fn link(&self, name: &str, target: &str) -> io::Result<()> {
        let folder = self.make_folder(Path::new(name).parent().unwrap_or(Path::new("")))?;
        std::os::unix::fs::symlink(target, folder.join(Path::new(name).file_name().unwrap_or_default()))
    }

    /// A regular file that a program left. No link is followed, and a FIFO does not block.
    pub fn open(&self, name: &str) -> io::Result<Result<File, NotAFile>> {
        let (flags, resolve) = (
            OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
            ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS,
        );
        let file = match openat2(&self.folder, name, flags, Mode::empty(), resolve) {
            Ok(file) => File::from(file),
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
        let root = self.path.join(name);
        let walk = WalkDir::new(&root).follow_root_links(false).max_depth(32).into_iter().flatten();
        walk.filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| {
                Some((entry.path().strip_prefix(&root).ok()?.to_str()?.to_owned(), entry.into_path()))
            })
            .collect()
    }

    pub(super) fn backdate(&self) -> io::Result<()> {
        backdate(&self.path).map(drop)
    }

    /// Whether this left the file system as it was mounted.
    pub(super) fn empty(&self) -> bool {
        let is_empty = |space: rustix::fs::StatVfs| {
            space.f_bfree == space.f_blocks && space.f_files - space.f_ffree == 1
        };
        remove_contents(&self.path.join(".")).and_then(|()| self.backdate()).is_ok()
            && rustix::fs::fstatvfs(&self.folder).is_ok_and(is_empty)
    }

    pub(super) fn size(&self, level: Level) -> u64 {
        used(&self.path, level)
    }
}

/// The bytes that a scratch folder holds. Too many files count as too many bytes.
pub(super) fn used(folder: &Path, level: Level) -> u64 {
    const TOO_MUCH: u64 = 1 << 50;
    if level == Level::Namespaces {
        return match rustix::fs::statvfs(folder) {
            Ok(space) if space.f_ffree == 0 => TOO_MUCH,
            Ok(space) => (space.f_blocks - space.f_bfree) * space.f_frsize,
            Err(_) => 0,
        };
    }
    let mut total = 0;
    let walked = walk(folder, MOST_FILES, |_, _, file| {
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

fn remove_contents(folder: &Path) -> io::Result<()> {
    walk(folder, u64::MAX, |parent, name, file| {
        Ok(unlinkat(parent, name, if is_folder(file) { AtFlags::REMOVEDIR } else { AtFlags::empty() })?)
    })
}

/// Removes a folder even where a program took its own permissions away.
pub(super) fn remove(folder: &Path) -> io::Result<()> {
    match remove_contents(folder).and_then(|()| fs::remove_dir(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Dates a fresh folder to 1970, so that any change shows however coarse the clock is.
pub(super) fn backdate(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    folder.set_modified(std::time::UNIX_EPOCH)?;
    Ok(folder)
}

/// Everything about a folder that a program can change by using it.
pub(super) fn stamp(folder: &Path) -> Option<[i64; 5]> {
    let folder = fs::metadata(folder).ok()?;
    Some([folder.mtime(), folder.mtime_nsec(), folder.ctime(), folder.ctime_nsec(), folder.mode().into()])
}
