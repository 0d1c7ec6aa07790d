//! All that one run is given, and all that it did, by channel.

use super::data::{Data, Output};
use super::files::{Collect, Files, Staged, StagedContent};
use super::instrument::{Instrument, Measured};
use super::terminal::{Conversation, Typing};
use super::warm::WarmOption;
use crate::model::call::{Ending, Value};
use crate::model::limits::{Limits, Outcome};
use crate::sandbox::{Job, STDERR_KEPT};
use crate::scoring::exit_code_or_fault;
use crate::text::excerpt;

pub struct Execution<'a> {
    /// The command, its environment and its limits.
    pub job: Job,
    pub input: Data<'a>,
    /// With it, input and output are a terminal.
    pub typing: Option<Typing<'a>>,
    /// What the working folder holds at the start.
    pub files: Vec<Staged<'a>>,
    /// The bytes of standard output that are kept.
    pub keeps: u64,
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
            keeps: u64::MAX,
            collects: Collect::Nothing,
            instrument: None,
            warm: None,
        }
    }

    /// Adds files, each in place of whatever is in its way.
    pub fn lay_over(&mut self, files: Vec<Staged<'a>>) {
        self.files.retain(|earlier| !files.iter().any(|file| earlier.is_in_the_way_of(&file.name)));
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

/// The default is a run that did nothing and exited with 0.
#[derive(Default)]
pub struct Observation {
    /// How it ended, and what it used.
    pub outcome: Outcome,
    /// As much as was to be kept.
    pub stdout: Output,
    /// Its start and its end.
    pub stderr: Vec<u8>,
    /// Those that were to be collected.
    pub files: Files,
    /// How a call ended, and its arguments afterwards.
    pub value: Option<Ending>,
    pub arguments: Vec<Value>,
    pub conversation: Option<Conversation>,
    pub measured: Measured,
    pub was_warm: bool,
}

impl Observation {
    /// The two ends of standard error, where some may have been lost between them.
    pub fn cut_stderr(&self) -> Option<[&[u8]; 2]> {
        (self.stderr.len() >= 2 * STDERR_KEPT).then(|| self.stderr.split_at(STDERR_KEPT).into())
    }

    /// The exit code of a program that had to end by itself within `limits`, or else what went wrong.
    pub fn exit_code(&self, limits: &Limits) -> Result<i32, String> {
        exit_code_or_fault(limits, &self.outcome)
    }

    /// A message, followed by the start of standard error.
    pub fn with_stderr(&self, message: impl std::fmt::Display) -> String {
        format!("{message}\n{}", excerpt(&self.stderr, 2000, 20)).trim_end().into()
    }

    /// Standard output and then standard error, for a tool that may use either.
    pub fn all_printed(&self) -> Vec<u8> {
        [&self.stdout.start[..], &self.stderr].concat()
    }
}
