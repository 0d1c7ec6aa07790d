//! A program's large data files, which stay in the scratch folder between its runs while no run touches them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::sandbox::scratch::Scratch;

/// For each name in the scratch folder, the file that it is a copy of.
pub type Wanted<'a> = HashMap<&'a str, &'a Path>;

struct KeptFile {
    name: String,
    from: PathBuf,
    inode: u64,
}

/// Asks inotify, since a write through a mapping may leave a file's times as they were.
#[derive(Default)]
pub(in crate::sandbox) struct LastingFiles {
    events: Option<OwnedFd>,
    by_watch: HashMap<i32, KeptFile>,
    folder_mode: u32,
}

impl LastingFiles {
    /// Removes all but the untouched copies that are still wanted. Otherwise the folder has to be replaced.
    pub fn keep(&mut self, scratch: Option<&Scratch>, wanted: &Wanted) -> bool {
        let is_kept =
            scratch.is_some_and(|scratch| self.forget_touched().is_ok() && self.tidy(scratch, wanted));
        if !is_kept {
            self.by_watch.clear();
        }
        is_kept
    }

    fn forget_touched(&mut self) -> io::Result<()> {
        let (mut buffer, events) = ([MaybeUninit::uninit(); 4096], self.events.as_ref().ok_or(Errno::BADF)?);
        let mut reader = inotify::Reader::new(events, &mut buffer);
        loop {
            match reader.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => self.by_watch.clear(),
                Ok(event) => drop(self.by_watch.remove(&event.wd())),
                Err(Errno::AGAIN) => return Ok(()),
                Err(other) => return Err(other.into()),
            }
        }
    }

    fn tidy(&mut self, scratch: &Scratch, wanted: &Wanted) -> bool {
        self.by_watch.retain(|_, copy| wanted.get(&*copy.name) == Some(&&*copy.from));
        let inodes = HashSet::from_iter(self.by_watch.values().map(|copy| copy.inode));
        // A run may have moved a copy, or a folder above it.
        let is_in_place = |copy: &KeptFile| matches!(scratch.open(&copy.name), Ok(Ok(file)) if file.metadata().is_ok_and(|it| it.ino() == copy.inode));
        !inodes.is_empty()
            && scratch.mode().is_ok_and(|mode| mode == self.folder_mode)
            && scratch.remove_all_but(&inodes).is_ok()
            && self.by_watch.values().all(is_in_place)
    }

    /// Makes the copies that are not there yet.
    pub fn fill(&mut self, scratch: &Scratch, wanted: &Wanted) -> io::Result<()> {
        let present = HashSet::<String>::from_iter(self.by_watch.values().map(|copy| copy.name.clone()));
        for (&name, &from) in wanted.iter().filter(|file| !present.contains(*file.0)) {
            scratch.write(name, File::open(from)?, 0o777)?;
            // A copy that cannot be watched is only made again.
            let _ = self.watch(scratch, name, from);
        }
        Ok(())
    }

    fn watch(&mut self, scratch: &Scratch, name: &str, from: &Path) -> io::Result<()> {
        let Ok(file) = scratch.open(name)? else { return Ok(()) };
        let events = match &mut self.events {
            Some(events) => events,
            none => none.insert(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?),
        };
        let changes = WatchFlags::MODIFY | WatchFlags::ATTRIB | WatchFlags::CLOSE_WRITE | WatchFlags::ONESHOT;
        let watch = inotify::add_watch(&*events, format!("/proc/self/fd/{}", file.as_raw_fd()), changes)?;
        self.by_watch
            .insert(watch, KeptFile { name: name.into(), from: from.into(), inode: file.metadata()?.ino() });
        self.folder_mode = scratch.mode()?;
        Ok(())
    }
}
