//! All that one run is given, and all that it did, by channel.

use std::path::Path;

use super::data::Data;
use super::files::{Collect, Staged, StagedContent};
use super::instrument::Instrument;
use super::terminal::Typing;
use super::warm::WarmOption;
use crate::model::case::AsRows;
use crate::model::setting::Mask;
use crate::sandbox::{Job, Snapshot};

pub struct Execution<'a> {
    /// The command, its environment and its limits.
    pub job: Job,
    pub input: Data<'a>,
    /// With it, input and output are a terminal.
    pub typing: Option<Typing<'a>>,
    /// What the working folder holds at the start.
    pub files: Vec<Staged<'a>>,
    /// What an earlier step left there, below `files`.
    pub inherits: Option<&'a Snapshot>,
    /// The working folder is kept for a later step.
    pub bequeaths: bool,
    /// For all that it prints and writes. They need [`Executor::observe`](super::Executor::observe).
    pub masks: Vec<&'a Mask>,
    /// The bytes of standard output that are kept.
    pub keeps: u64,
    pub as_rows: Option<AsRows>,
    pub collects: Collect<'a>,
    pub instrument: Option<Instrument<'a>>,
    pub warm: Option<WarmOption<'a>>,
}

impl<'a> Execution<'a> {
    pub fn new(job: Job) -> Self {
        Self {
            job,
            input: Data::Memory(&[]),
            typing: None,
            files: Vec::new(),
            inherits: None,
            bequeaths: false,
            masks: Vec::new(),
            keeps: u64::MAX,
            as_rows: None,
            collects: Collect::Nothing,
            instrument: None,
            warm: None,
        }
    }

    /// Adds files, each in place of whatever is in its way.
    pub fn lay_over(&mut self, files: Vec<Staged<'a>>) {
        // A folder replaces only a file, and keeps what is in it.
        let replaces = |file: &Staged, earlier: &Staged| match file.content {
            StagedContent::Folder => {
                earlier.data().is_some() && Path::new(&*file.name).starts_with(&*earlier.name)
            }
            _ => earlier.is_in_the_way_of(&file.name),
        };
        self.files.retain(|earlier| !files.iter().any(|file| replaces(file, earlier)));
        self.files.extend(files);
    }

    /// Makes room for a file that the run is to write. What came with the program must not pass for it.
    pub fn reserve(&mut self, name: &str) {
        self.files.retain(|file| !file.is_in_the_way_of(name));
        self.files.extend(
            name.rsplit_once('/').map(|(folder, _)| Staged::new(folder.to_owned(), StagedContent::Folder)),
        );
    }
}
