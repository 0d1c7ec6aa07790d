//! All that one run did, by channel.

use std::io;

use super::data::Output;
use super::files::{FileState, Files};
use super::instrument::Measured;
use super::terminal::Conversation;
use crate::model::call::{Ending, Value};
use crate::model::limits::{Limits, Outcome};
use crate::model::setting::{Mask, masked};
use crate::sandbox::STDERR_KEPT;
use crate::scoring::exit_code_or_fault;
use crate::text::excerpt;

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
    pub(super) fn masked(mut self, masks: &[&Mask]) -> io::Result<Self> {
        if masks.is_empty() {
            return Ok(self);
        }
        let written = self.files.values_mut().filter_map(|state| match state {
            FileState::Written(content) => Some(content),
            _ => None,
        });
        for output in written.chain([&mut self.stdout]) {
            if let Some(bytes) = masked(masks, &output.bytes()?) {
                *output = Output::read(&bytes[..])?;
            }
        }
        // Only its length tells that standard error was cut.
        if let Some(bytes) = masked(masks, &self.stderr).filter(|_| self.cut_stderr().is_none()) {
            self.stderr = bytes;
        }
        Ok(self)
    }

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
