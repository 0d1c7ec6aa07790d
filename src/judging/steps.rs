//! A case of several steps, each of which starts in the folder that the one before it left.

use std::io;

use super::attempt::{Attempt, StepPlace, Test};
use crate::model::case::Case;
use crate::model::verdict::Verdict;
use crate::run::{Data, Measured};
use crate::sandbox::Snapshot;

/// The steps of one case, while they are gone through.
pub struct Steps<'a> {
    all: &'a [Case],
    done: usize,
    folder: Option<Snapshot>,
}

impl<'a> Steps<'a> {
    pub fn new(all: &'a [Case]) -> Self {
        Self { all, done: 0, folder: None }
    }

    /// The step that is due, and its test.
    pub fn due(&self) -> Option<(&'a Case, Test<'_>)> {
        let step = self.all.get(self.done)?;
        let place = StepPlace { folder: self.folder.as_ref(), is_last: self.done + 1 == self.all.len() };
        let (raw, answer) = (step.is_raw(false), step.answer.as_ref());
        let test = Test::of_input(Data::of(&step.input, raw), &step.options);
        Some((step, Test { answer: answer.map(|it| Data::of(it, raw)), step: Some(place), ..test }))
    }

    /// With the folder that the due step left.
    pub fn advance(&mut self, folder: Option<Snapshot>) {
        (self.done, self.folder) = (self.done + 1, folder);
    }

    pub fn about_due(&self, message: impl std::fmt::Display) -> String {
        format!("step {}: {message}", self.done + 1)
    }
}

/// What the reference did in each step, as one answer.
pub fn joined(records: &[Vec<u8>]) -> Vec<u8> {
    records
        .iter()
        .flat_map(|record| (record.len() as u64).to_le_bytes().into_iter().chain(record.clone()))
        .collect()
}

fn next_record<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
    rest.split_off(..usize::try_from(length).ok()?)
}

/// The attempt of the first step that fails, or else of the last.
pub fn run(test: &Test, mut run_step: impl FnMut(&Test) -> io::Result<Attempt>) -> io::Result<Attempt> {
    let records = test.answer_or_empty().head(u64::MAX)?;
    let (mut steps, mut records) = (Steps::new(test.options.steps()), &records[..]);
    let mut so_far = Attempt::accepted(Default::default());
    while let Some((step, own)) = steps.due() {
        let of_reference = next_record(&mut records).filter(|_| step.options.is_like_reference());
        let answer = of_reference.map(Data::Memory).or(own.answer);
        let mut attempt = run_step(&Test { answer, keep: test.keep, ..own })?;
        attempt.outcome.usage = attempt.outcome.usage.after(so_far.outcome.usage);
        let Measured { logs, used_files, .. } = so_far.measured;
        attempt.measured.logs.splice(..0, logs);
        attempt.measured.used_files.extend(used_files);
        if attempt.ruling.verdict != Verdict::Ac {
            attempt.ruling.message = steps.about_due(&attempt.ruling.message);
            return attempt.outcome.usage.refusal.map_or(Ok(attempt), |refusal| Err(refusal.as_error()));
        }
        steps.advance(attempt.measured.folder.take());
        so_far = attempt;
    }
    Ok(so_far)
}
