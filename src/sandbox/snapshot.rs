//! A copy of a working folder, from which the next step of a case starts.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, Mode, Timespec, Timestamps, mknodat, utimensat};
use walkdir::WalkDir;

use super::scratch::Scratch;
use crate::text::units::Bytes;

const LARGEST: Bytes = Bytes::mib(512);

/// Each folder comes before what it holds, and nothing lies below a link.
#[derive(Default)]
pub struct Snapshot(Vec<Entry>);

struct Entry {
    name: PathBuf,
    mode: u32,
    modified: Timespec,
    content: Content,
}

enum Content {
    File(Vec<u8>),
    Folder,
    Link(PathBuf),
    Pipe,
}

impl Snapshot {
    pub fn take(scratch: &Scratch, is_kept: impl Fn(&Path) -> bool) -> io::Result<Self> {
        Self::read(&scratch.path(), is_kept).map_err(|cause| {
            let why = format!("what it left cannot be passed on to the next step: {cause}");
            io::Error::new(io::ErrorKind::Unsupported, why)
        })
    }

    fn read(root: &Path, is_kept: impl Fn(&Path) -> bool) -> io::Result<Self> {
        let name_of = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let (mut entries, mut room) = (Vec::new(), LARGEST.0);
        for found in
            WalkDir::new(root).min_depth(1).into_iter().filter_entry(|it| is_kept(&name_of(it.path())))
        {
            let found = found?;
            let (facts, kind) = (found.path().symlink_metadata()?, found.file_type());
            let content = if kind.is_file() {
                let too_large = || io::Error::other(format!("the limit is {LARGEST}"));
                room = room.checked_sub(facts.len()).ok_or_else(too_large)?;
                Content::File(fs::read(found.path())?)
            } else if kind.is_dir() {
                Content::Folder
            } else if kind.is_symlink() {
                Content::Link(fs::read_link(found.path())?)
            } else if facts.file_type().is_fifo() {
                Content::Pipe
            } else {
                continue;
            };
            let modified = Timespec { tv_sec: facts.mtime(), tv_nsec: facts.mtime_nsec() };
            entries.push(Entry {
                name: name_of(found.path()),
                mode: facts.mode() & 0o777,
                modified,
                content,
            });
        }
        Ok(Self(entries))
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.0.iter().filter_map(|entry| match &entry.content {
            Content::File(bytes) => Some((entry.name.as_path(), &bytes[..])),
            _ => None,
        })
    }

    /// Whatever the folder holds already stays, so it must hold no link.
    pub fn restore(&self, scratch: &Scratch) -> io::Result<()> {
        let (root, mut made) = (scratch.path(), Vec::new());
        for entry in &self.0 {
            let path = root.join(&entry.name);
            match entry.content.make(&path).map_err(|cause| (cause.kind(), cause)) {
                Ok(()) => made.push((entry, path)),
                Err((io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory, _)) => {}
                Err((_, cause)) => return Err(cause),
            }
        }
        for (entry, path) in made.into_iter().rev() {
            if !matches!(entry.content, Content::Link(_)) {
                fs::set_permissions(&path, Permissions::from_mode(entry.mode))?;
            }
            let times = Timestamps { last_access: entry.modified, last_modification: entry.modified };
            utimensat(CWD, &path, &times, AtFlags::SYMLINK_NOFOLLOW)?;
            scratch.hand_over(&entry.name);
        }
        Ok(())
    }
}

impl Content {
    fn make(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::File(bytes) => {
                let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
                file.write_all(bytes)
            }
            Self::Folder => fs::create_dir(path),
            Self::Link(target) => std::os::unix::fs::symlink(target, path),
            Self::Pipe => Ok(mknodat(CWD, path, FileType::Fifo, Mode::RUSR, 0)?),
        }
    }
}
