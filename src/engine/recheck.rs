//! Making a verdict true in spite of a busy machine or a lost helper.

use std::io;
use std::sync::PoisonError;

use super::attempt::{Attempt, Candidate, Test};
use super::jury::Jury;
use super::pool::Worker;
use crate::model::limits::{Exit, Stop};
use crate::model::verdict::Verdict;

/// From this share of the time limit up to the cutoff, a run is a close call.
const NEAR: f64 = 0.95;
/// A rerun that still misses by less than this gets one more.
const VERY_NEAR: f64 = 1.1;
const TRIES: usize = 3;

impl Jury<'_> {
    /// Judges one test. An error is the judge's own, after retries.
    pub fn judge(&self, worker: &mut Worker, who: Candidate, test: &Test) -> io::Result<Attempt> {
        let floor = &self.engine.floor;
        let mut best = {
            let _shared = floor.read().unwrap_or_else(PoisonError::into_inner);
            self.attempt_with_retries(worker, who, test, false)?
        };
        let share = |attempt: &Attempt| attempt.outcome.usage.cpu.div_duration_f64(who.limits.cpu);
        let is_close = |attempt: &Attempt| {
            matches!(attempt.ruling.verdict, Verdict::Ac | Verdict::Tle)
                && attempt.outcome.exit != Exit::Stopped(Stop::Cpu)
                && share(attempt) >= NEAR
        };
        let starved = best.met_the_wall() && best.outcome.was_starved();
        if !starved && !is_close(&best) {
            return Ok(best);
        }
        let _alone = floor.write().unwrap_or_else(PoisonError::into_inner);
        for reruns in 1..=2 {
            let again = self.attempt_with_retries(worker, who, test, true)?;
            // The time of a starved run says nothing, since it never finished.
            if (starved && reruns == 1) || again.ruling.verdict == Verdict::Je || share(&again) < share(&best)
            {
                best = again;
            }
            best.reruns = reruns;
            if best.ruling.verdict != Verdict::Tle || !is_close(&best) || share(&best) > VERY_NEAR {
                break;
            }
        }
        Ok(best)
    }

    /// A sandbox replaces a helper that has failed, so trying again is all it takes.
    fn attempt_with_retries(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        patient: bool,
    ) -> io::Result<Attempt> {
        let mut result = Err(io::Error::other("interrupted"));
        for _ in (0..TRIES).take_while(|_| !self.engine.interrupt().is_raised()) {
            result = self.attempt(worker, who, test, patient);
            if result.is_ok() {
                break;
            }
        }
        result
    }
}
