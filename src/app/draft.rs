//! Writing all of a new folder, or nothing.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::model::error::{Blame, Result, refuse};
use crate::text::real;

/// A folder before it has its name, so that all of it is written or nothing.
pub struct Draft {
    holder: TempDir,
    destination: PathBuf,
}

pub fn require_unused(out: &Path) -> Result<()> {
    let is_empty = fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
    if out.symlink_metadata().is_ok() && !is_empty {
        refuse!("{} already exists, so nothing was written; remove it, or name a new folder", out.display());
    }
    Ok(())
}

impl Draft {
    pub fn beside(out: &Path) -> Result<Self> {
        let destination = std::path::absolute(real(out)).or_cannot_write(out)?;
        let nearest = destination.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&destination);
        let holder = tempfile::Builder::new()
            .prefix(".judge-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(nearest)
            .or_cannot_write(out)?;
        Ok(Self { holder, destination })
    }

    pub fn root(&self) -> PathBuf {
        self.holder.path().join("draft")
    }

    pub fn publish(self) -> Result<()> {
        let parent = self.destination.parent().unwrap_or(&self.destination);
        // This fails on a folder that is no longer empty.
        let moved = fs::create_dir_all(parent).and_then(|()| fs::rename(self.root(), &self.destination));
        moved.or_cannot_write(&self.destination)
    }

    /// In place of the folder, publishes the file that `write` makes.
    pub fn publish_file(self, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let file = self.holder.path().join("file");
        let made = write(&file)
            .and_then(|()| fs::remove_dir_all(self.root()))
            .and_then(|()| fs::rename(file, self.root()));
        made.or_cannot_write(&self.destination)?;
        self.publish()
    }
}
