//! The same generated inputs through many solutions, until each has failed or the inputs run out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use super::search::Search;
use super::trial::{Subject, Trial, generated};
use crate::engine::{InputRequest, TestData};
use crate::judging::{Attempt, Worker};
use crate::model::error::Result;
use crate::model::verdict::Verdict;
use crate::store::digest::Digest;

/// Inputs held at a time. A worker takes one solution through them all, since changing programs costs a mount.
const BATCH: u64 = 256;
/// Fewer at first where time is limited, so that everyone has had the same inputs when it ends.
const FIRST_TIMED_BATCH: u64 = 8;

pub struct Member<'a> {
    pub subject: Subject<'a>,
    /// It failed an input, and passed it on the second run.
    pub is_unsteady: AtomicBool,
}

impl Member<'_> {
    /// A failure counts only if a second run fails too.
    pub fn failure(&self, worker: &mut Worker, input: &[u8], answer: &[u8]) -> Result<Option<Attempt>> {
        if self.subject.judge(worker, input, answer)?.ruling.verdict == Verdict::Ac {
            return Ok(None);
        }
        let again = self.subject.judge(worker, input, answer)?;
        self.is_unsteady.fetch_or(again.ruling.verdict == Verdict::Ac, Ordering::Relaxed);
        Ok((again.ruling.verdict != Verdict::Ac).then_some(again))
    }
}

#[derive(Default)]
pub struct Searched {
    /// The index of each member that failed, with its first failure.
    pub failures: Vec<(usize, InputRequest, Trial)>,
    pub generated: u64,
    /// Without repeats.
    pub inputs: usize,
    pub runs: u64,
}

pub fn search_all(data: &TestData, members: &[Member], search: &Search) -> Result<Searched> {
    let (started, runs, mut seen) = (Instant::now(), AtomicU64::new(0), HashSet::new());
    let (mut searched, mut left) = (Searched::default(), Vec::from_iter(0..members.len()));
    while let Some(&first) = left.first()
        && searched.generated < search.runs
        && search.time.is_none_or(|time| searched.generated == 0 || started.elapsed() < time)
    {
        let done = searched.generated;
        let batch = search.time.map_or(BATCH, |_| (done / 2).clamp(FIRST_TIMED_BATCH, BATCH));
        searched.generated = search.runs.min(done + batch);
        let orders = Vec::from_iter((done..searched.generated).map(|run| search.request(data, run)));
        let mut inputs =
            data.engine.map(&orders, |worker, &order| Ok((order, generated(data, worker, order)?)))?;
        inputs.retain(|(_, input)| seen.insert(Digest::default().bytes(input).finish()));
        let answers = data.engine.map(&inputs, |worker, (order, input)| {
            let answer = members[first].subject.answer(worker, input);
            answer.map_err(|error| order.noted(error, input))
        })?;
        let failures = data.engine.map(&left, |worker, &member| {
            for ((order, input), answer) in inputs.iter().zip(&answers) {
                runs.fetch_add(1, Ordering::Relaxed);
                let failure = members[member].failure(worker, input, answer);
                if let Some(attempt) = failure.map_err(|error| order.noted(error, input))? {
                    let trial = Trial { input: input.clone(), answer: answer.clone(), attempt };
                    return Ok(Some((member, *order, trial)));
                }
            }
            Ok(None)
        })?;
        left.retain(|member| !failures.iter().flatten().any(|failure| failure.0 == *member));
        searched.failures.extend(failures.into_iter().flatten());
    }
    Ok(Searched { inputs: seen.len(), runs: runs.into_inner(), ..searched })
}

/// Indices of sets whose union is that of all, none of them needless. Of equals, the earlier is taken.
pub fn cover(sets: &[BTreeSet<usize>]) -> Vec<usize> {
    let mut left: BTreeSet<usize> = sets.iter().flatten().copied().collect();
    let mut chosen = Vec::new();
    while !left.is_empty()
        && let Some(best) = (0..sets.len()).min_by_key(|&set| Reverse(sets[set].intersection(&left).count()))
    {
        left.retain(|member| !sets[best].contains(member));
        chosen.push(best);
    }
    for set in chosen.clone() {
        let is_elsewhere = |member| chosen.iter().any(|&other| other != set && sets[other].contains(member));
        if sets[set].iter().all(is_elsewhere) {
            chosen.retain(|&other| other != set);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_that_later_ones_make_needless_is_dropped() {
        let sets =
            [vec![1], vec![1, 2, 3, 4], vec![1, 2, 5], vec![3, 4, 6], vec![6]].map(BTreeSet::from_iter);
        assert_eq!(cover(&sets), [2, 3]);
        assert!(cover(&[]).is_empty());
    }
}
