//! Making a failing input smaller, while it stays valid and fails in the same way.

use std::time::{Duration, Instant};

use super::edits;
use super::trial::{InputRequest, Subject, Trial};
use crate::judging::Worker;
use crate::model::call::Call;
use crate::model::error::{Error, Result};
use crate::model::judging::Judging;
use crate::model::limits::Exit;
use crate::model::verdict::Verdict;

/// Seeds to try at each smaller size.
const SEEDS: u64 = 8;

pub struct Shrinker<'a> {
    subject: &'a Subject<'a>,
    verdict: Verdict,
    /// The judge had to stop the run. A smaller input must be as clear a case, not a close call.
    was_stopped: bool,
    deadline: Instant,
}

fn was_stopped(trial: &Trial) -> bool {
    trial.attempt.ruling.verdict == Verdict::Tle && matches!(trial.attempt.outcome.exit, Exit::Stopped(_))
}

impl<'a> Shrinker<'a> {
    pub fn new(subject: &'a Subject<'a>, trial: &Trial, time: Duration) -> Self {
        Self {
            subject,
            verdict: trial.attempt.ruling.verdict,
            was_stopped: was_stopped(trial),
            deadline: Instant::now() + time,
        }
    }

    /// Also returns whether it ran out of things to try, and not of time.
    pub fn shrink(&self, mut best: Trial, order: InputRequest) -> Result<(Trial, bool)> {
        let data = self.subject.data;
        if let Some(builtin) = data.builtin {
            self.to_fixed_point(&mut best, |input| builtin.smaller_inputs(input).map(String::into_bytes))?;
            let (length, tiniest) = (best.input.len(), builtin.tiniest().into_iter().map(String::into_bytes));
            best = self
                .first_failing(tiniest.take_while(|input| input.len() <= length), |_, input| {
                    Ok(input.clone())
                })?
                .map_or(best, |found| found.1);
        } else {
            let sizes = std::iter::successors(Some(1u64), |size| Some(size + size.div_ceil(4)))
                .take_while(|&size| size < order.size);
            let orders = sizes
                .flat_map(|size| (0..SEEDS).map(move |offset| ((order.seed + offset) % (1 << 31), size)));
            let smaller = self.first_failing(orders, |worker, &(seed, size)| {
                data.generate(worker, order.shape, seed, size)
            })?;
            best = smaller
                .map(|found| found.1)
                .filter(|smaller| smaller.input.len() < best.input.len())
                .unwrap_or(best);
            // Without a validator, an edited input might only fail because it is invalid.
            // A call keeps its types, and the reference raises on one that it cannot take.
            if matches!(data.problem.judging, Judging::Calls(_)) {
                self.to_fixed_point(&mut best, |input| {
                    let call = String::from_utf8_lossy(input).trim_end().parse::<Call>();
                    call.into_iter().flat_map(Call::simpler).map(|call| format!("{call}\n").into_bytes())
                })?;
            } else if data.can_validate() {
                self.to_fixed_point(&mut best, edits::smaller)?;
            }
        }
        Ok((best, Instant::now() < self.deadline))
    }

    fn to_fixed_point<I: Iterator<Item = Vec<u8>> + Send>(
        &self,
        best: &mut Trial,
        smaller: impl Fn(&[u8]) -> I,
    ) -> Result<()> {
        // Going on from the place of the last success saves trying again what has just failed.
        let mut skipped = 0;
        loop {
            let candidates =
                smaller(&best.input).enumerate().skip(skipped).filter(|(_, input)| *input != best.input);
            match self.first_failing(candidates, |_, (_, input)| Ok(input.clone()))? {
                Some(((index, _), trial)) => (skipped, *best) = (index, trial),
                None if skipped > 0 => skipped = 0,
                None => return Ok(()),
            }
        }
    }

    fn first_failing<C: Send>(
        &self,
        candidates: impl Iterator<Item = C> + Send,
        make: impl Fn(&mut Worker, &C) -> Result<Vec<u8>> + Sync,
    ) -> Result<Option<(C, Trial)>> {
        let in_time = candidates.take_while(|_| Instant::now() < self.deadline);
        self.subject.data.engine.find_first(in_time, |worker, candidate| {
            let mut attempt = || {
                let input = make(worker, &candidate)?;
                if self.subject.is_valid(worker, &input)? {
                    self.subject.try_on(worker, input).map(Some)
                } else {
                    Ok(None)
                }
            };
            let fails_alike = |trial: &Trial| {
                trial.attempt.ruling.verdict == self.verdict && (was_stopped(trial) || !self.was_stopped)
            };
            match attempt() {
                // An input that the reference or the checker cannot take is of no use.
                Err(Error::Usage(_) | Error::Judge(_)) => Ok(None),
                other => Ok(other?.filter(fails_alike).map(|trial| (candidate, trial))),
            }
        })
    }
}
