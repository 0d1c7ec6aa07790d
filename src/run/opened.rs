//! Which of a run's staged files it opens. The kernel tells, so this holds for any language and sandbox level.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::model::source::SourceFile;
use crate::sandbox::Scratch;

/// The default watches nothing, and costs nothing.
#[derive(Default)]
pub struct OpenedFiles {
    events: Option<OwnedFd>,
    /// By their watches.
    names: HashMap<i32, String>,
}

impl OpenedFiles {
    pub fn recording() -> io::Result<Self> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Self { events: Some(events), names: HashMap::new() })
    }

    /// For files that have just been written to `scratch`.
    pub fn watch(&mut self, scratch: &Scratch, staged: &[SourceFile]) -> io::Result<()> {
        let Some(events) = &self.events else { return Ok(()) };
        for SourceFile { name, .. } in staged {
            let Ok(file) = scratch.open(name)? else { continue };
            let path = format!("/proc/self/fd/{}", file.as_raw_fd());
            let watch = inotify::add_watch(events, path, WatchFlags::OPEN | WatchFlags::ONESHOT)?;
            self.names.insert(watch, name.clone());
        }
        Ok(())
    }

    /// The names of those opened since the last call.
    pub fn take(&mut self) -> io::Result<BTreeSet<String>> {
        let (mut names, mut opened) = (std::mem::take(&mut self.names), BTreeSet::new());
        let Some(events) = &self.events else { return Ok(opened) };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(events, &mut buffer);
        loop {
            match reader.next() {
                Ok(event) if event.events().contains(ReadFlags::OPEN) => {
                    opened.extend(names.remove(&event.wd()))
                }
                Ok(_) | Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => return Ok(opened),
                Err(other) => return Err(other.into()),
            }
        }
    }
}
