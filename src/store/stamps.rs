//! Noticing that a file was written, even if its old bytes have been put back.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

/// Unlike the modification time, the change time cannot be set back.
#[derive(Clone, PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: Duration,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let changed = Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
        Some(Self { inode: file.ino(), size: file.len(), changed })
    }

    /// Two writes within one tick of the file system's clock get the same time, so this waits for the next.
    fn settled(path: &Path) -> Option<Self> {
        let stamp = Self::of(path)?;
        let tick = Duration::from_millis(if stamp.changed.subsec_nanos() == 0 { 2000 } else { 12 });
        if let Some(left) = (UNIX_EPOCH + stamp.changed).elapsed().ok().and_then(|age| tick.checked_sub(age))
        {
            std::thread::sleep(left);
        }
        Some(stamp)
    }
}

/// Some files as they were at one moment.
#[derive(Clone, Default)]
pub struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

impl Stamps {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        Self(paths.into_iter().map(|path| (path.into(), Stamp::settled(path))).collect())
    }

    pub fn add(&mut self, path: &Path) {
        self.0.push((path.into(), Stamp::settled(path)));
    }

    /// The same files as they are now.
    pub fn renewed(&self) -> Self {
        Self::of(self.0.iter().map(|file| file.0.as_path()))
    }

    /// The error names a file that has been written, replaced or removed since.
    pub fn check(&self) -> Result<(), String> {
        match self.0.iter().find(|(path, stamp)| Stamp::of(path) != *stamp) {
            None => Ok(()),
            Some((path, _)) => {
                Err(format!("{} changed while the judge was using it; run the command again", path.display()))
            }
        }
    }
}
