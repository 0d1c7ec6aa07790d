//! What may watch a run, and what it finds.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::files::Staged;
use crate::sandbox::{Job, Recording, Sandbox, Scratch, Snapshot};
use crate::toolchain::tool::Tool;

const LONGEST_LOG: u64 = 16 << 20;
const MOST_LOGS: usize = 2;

#[derive(Clone, Copy)]
pub enum Instrument<'a> {
    /// A tool such as valgrind starts the program. It leaves files whose names start with `log`.
    Tool { tool: &'a Tool, arguments: &'a [String], log: &'a str },
    /// The program has been built to leave this file.
    Log(&'a str),
    /// The processor counts its instructions.
    Counter,
    /// It loses what hides memory from the meter. That may break it, so only its memory means anything.
    MemoryAudit,
    /// The kernel tells which of the staged files it opens.
    Opens,
    /// The kernel tells whether it reads from this staged file.
    Reads(&'a str),
    /// This folder receives all that it was given.
    Recorder(&'a Path),
}

/// Each instrument fills in its own part.
#[derive(Default)]
pub struct Measured {
    /// A tool may leave one for each process, and two are enough to show that.
    pub logs: Vec<String>,
    pub instructions: Option<u64>,
    /// The staged files that were opened, or read.
    pub used_files: BTreeSet<String>,
    pub recording: Option<Box<Recording>>,
    /// The working folder, where it was to be kept for a later step.
    pub folder: Option<Snapshot>,
}

impl Instrument<'_> {
    /// `None` where the job stays as it is.
    pub(super) fn job(self, job: &Job) -> Option<Job> {
        let Self::Tool { tool, arguments, .. } = self else { return None };
        let argv = [&[tool.path.to_string_lossy().into()], arguments, &job.argv].concat();
        Some(Job { argv, reads: [&job.reads[..], &tool.reads].concat(), ..job.clone() })
    }

    pub(super) fn attach(instrument: Option<Self>, sandbox: &mut Sandbox) {
        if matches!(instrument, Some(Self::Counter)) {
            *sandbox = Sandbox::counting(Arc::clone(sandbox.config()));
        }
        sandbox.audits_memory = matches!(instrument, Some(Self::MemoryAudit));
        sandbox.recording = match instrument {
            Some(Self::Recorder(folder)) => Some(Recording::new(folder.into())),
            _ => None,
        };
    }

    /// Whether a file of the working folder is the instrument's own.
    pub(super) fn leaves(self, name: &str) -> bool {
        matches!(self, Self::Tool { log, .. } | Self::Log(log) if name.starts_with(log))
    }

    pub(super) fn measure(self, sandbox: &mut Sandbox, watch: &mut FileWatch) -> io::Result<Measured> {
        let mut measured = Measured::default();
        match self {
            Self::Tool { .. } | Self::Log(_) => {
                let scratch = sandbox.scratch()?;
                for (name, _) in scratch.files("").iter().filter(|file| self.leaves(&file.0)).take(MOST_LOGS)
                {
                    let (Ok(file), mut log) = (scratch.open(name)?, Vec::new()) else { continue };
                    file.take(LONGEST_LOG).read_to_end(&mut log)?;
                    measured.logs.push(String::from_utf8_lossy(&log).into());
                }
            }
            Self::Counter => {
                let fresh = Sandbox::new(Arc::clone(sandbox.config()));
                measured.instructions = Some(std::mem::replace(sandbox, fresh).instructions()?);
            }
            Self::Opens | Self::Reads(_) => measured.used_files = watch.end()?,
            Self::Recorder(_) => measured.recording = sandbox.recording.take().map(Box::new),
            Self::MemoryAudit => {}
        }
        Ok(measured)
    }
}

/// Asks inotify, which holds for any language and sandbox level. It costs nothing until it is used.
#[derive(Default)]
pub(super) struct FileWatch {
    events: Option<OwnedFd>,
    /// The files' names, by their watches.
    names: HashMap<i32, String>,
}

impl FileWatch {
    /// For files that have just been written to `scratch`.
    pub fn begin(
        &mut self,
        instrument: Option<Instrument>,
        scratch: &Scratch,
        staged: &[Staged],
    ) -> io::Result<()> {
        self.names.clear();
        let (names, event) = match instrument {
            Some(Instrument::Opens) => (staged.iter().map(|file| &*file.name).collect(), WatchFlags::OPEN),
            Some(Instrument::Reads(name)) => (vec![name], WatchFlags::ACCESS),
            _ => return Ok(()),
        };
        let events = match &mut self.events {
            Some(events) => events,
            none => none.insert(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?),
        };
        for name in names {
            let Ok(file) = scratch.open(name)? else { continue };
            let path = format!("/proc/self/fd/{}", file.as_raw_fd());
            self.names.insert(inotify::add_watch(&*events, path, event | WatchFlags::ONESHOT)?, name.into());
        }
        Ok(())
    }

    fn end(&mut self) -> io::Result<BTreeSet<String>> {
        let (mut used, mut buffer) = (BTreeSet::new(), [MaybeUninit::uninit(); 4096]);
        let Some(events) = &self.events else { return Ok(used) };
        let mut reader = inotify::Reader::new(events, &mut buffer);
        loop {
            match reader.next() {
                Ok(event) if event.events().intersects(ReadFlags::OPEN | ReadFlags::ACCESS) => {
                    used.extend(self.names.remove(&event.wd()))
                }
                Ok(_) | Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => return Ok(used),
                Err(other) => return Err(other.into()),
            }
        }
    }
}
