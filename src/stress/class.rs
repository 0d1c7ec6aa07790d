//! Which submissions with full marks are wrong all the same, and which few inputs show it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use super::search::Search;
use super::shrink::shrink;
use super::trial::{KEPT, SharedAnswers, Subject, Trial, generated};
use crate::engine::{InputRequest, TestData};
use crate::judging::{Attempt, Worker};
use crate::model::error::{Blame, Result};
use crate::model::problem::Solution;
use crate::model::verdict::Verdict;
use crate::results::document::Detail;
use crate::results::stress::{Author, ClassStress, Doubt, Find};
use crate::store::digest::Digest;
use crate::text::{count, one_line};

/// An input that the whole class has been given.
struct Example {
    input: Vec<u8>,
    answer: Vec<u8>,
    /// By member.
    failures: BTreeMap<usize, Attempt>,
    shrinking_stopped: bool,
}

/// Also returns a few inputs, with their answers, that catch all who were found.
pub fn stress_class(
    data: &TestData,
    solutions: &[&Solution],
    search: &Search,
    tell: &dyn Fn(&str),
) -> Result<(ClassStress, Vec<[Vec<u8>; 2]>)> {
    let (runner, answers) = (&data.engine.case_runner(data.problem)?, &SharedAnswers::default());
    let members = data.engine.map(solutions, |worker, solution| {
        let fault = format!("{} passed every case, but cannot be built now", one_line(&solution.name));
        let mut subject = Subject::new(data, runner, solution, worker).or_judge(fault)?;
        subject.answers = Some(answers);
        Ok(Member { subject, is_unsteady: false.into() })
    })?;
    let started = Instant::now();
    let mut searched = search_all(data, &members, search)?;
    let mut result = ClassStress {
        problem: data.problem.name.clone(),
        sandbox: data.engine.sandbox.level.to_string(),
        seed: search.seed,
        full_marks: members.len(),
        inputs: searched.inputs,
        runs: searched.runs,
        seconds: started.elapsed().as_secs_f64(),
        repeated_one_input: searched.generated > 1 && searched.inputs == 1,
        ..ClassStress::default()
    };
    if !searched.failures.is_empty() {
        tell(&format!("{} failed; shrinking", count(searched.failures.len(), "submission")));
    }
    searched.failures.sort_by_key(|(member, _, trial)| (trial.input.len(), *member));
    let mut examples: Vec<Example> = Vec::new();
    for (member, order, trial) in searched.failures {
        // Many share a mistake, and one shrunk input serves them all.
        if examples.iter().any(|example| example.failures.contains_key(&member)) {
            continue;
        }
        let whole = (trial.input.clone(), trial.answer.clone(), false);
        let (small, is_finished) = shrink(&members[member].subject, trial, order, search.shrink_time)?;
        for (input, answer, shrinking_stopped) in [(small.input, small.answer, !is_finished), whole] {
            let failures =
                data.engine.map(&members, |worker, member| member.failure(worker, &input, &answer))?;
            let failures =
                failures.into_iter().enumerate().filter_map(|(member, failure)| Some((member, failure?)));
            let example = Example { failures: failures.collect(), input, answer, shrinking_stopped };
            result.reference_in_doubt = doubt(&example, members.len());
            if result.reference_in_doubt.is_some() {
                return Ok((result, Vec::new()));
            }
            if example.failures.contains_key(&member) {
                examples.push(example);
                break;
            }
            members[member].is_unsteady.store(true, Ordering::Relaxed);
        }
    }
    examples.sort_by_key(|example| example.input.len());
    for (index, (member, solution)) in members.iter().zip(solutions).enumerate() {
        match examples.iter().find_map(|example| Some((example, example.failures.get(&index)?))) {
            Some((example, attempt)) => result.finds.push(find(solution, example, attempt)),
            None if member.is_unsteady.load(Ordering::Relaxed) => {
                result.unconfirmed.push(Author::of(solution))
            }
            None => {}
        }
    }
    result.found = !result.finds.is_empty();
    let caught =
        Vec::from_iter(examples.iter().map(|example| BTreeSet::from_iter(example.failures.keys().copied())));
    let cases = cover(&caught)
        .into_iter()
        .map(|index| [examples[index].input.clone(), examples[index].answer.clone()]);
    Ok((result, cases.collect()))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn expected(example: &Example) -> String {
    text(&example.answer[..example.answer.len().min(KEPT)])
}

/// A crash or a slow run is no opinion on the answer, and one student alone is not a class.
fn doubt(example: &Example, class: usize) -> Option<Doubt> {
    let mut outputs = BTreeMap::<&[u8], usize>::new();
    for attempt in example.failures.values().filter(|attempt| attempt.ruling.verdict == Verdict::Wa) {
        *outputs.entry(attempt.output.trim_ascii()).or_default() += 1;
    }
    let contradicting: usize = outputs.values().sum();
    let (actual, agreeing) = outputs.into_iter().min_by_key(|output| Reverse(output.1))?;
    (contradicting > 1 && contradicting * 2 > class).then(|| Doubt {
        input: text(&example.input),
        expected: expected(example),
        contradicting,
        actual: text(actual),
        agreeing,
    })
}

fn find(solution: &Solution, example: &Example, attempt: &Attempt) -> Find {
    Find {
        author: Author::of(solution),
        input: text(&example.input),
        expected: expected(example),
        actual: text(&attempt.output),
        verdict: attempt.ruling.verdict,
        message: attempt.ruling.message.clone(),
        detail: Detail { input: String::new(), diff: String::new(), ..attempt.detail.clone() },
        shrinking_stopped: example.shrinking_stopped,
    }
}

/// Inputs held at a time. A worker takes one solution through them all, since changing programs costs a mount.
const BATCH: u64 = 256;
/// Fewer at first where time is limited, so that everyone has had the same inputs when it ends.
const FIRST_TIMED_BATCH: u64 = 8;

struct Member<'a> {
    subject: Subject<'a>,
    /// It failed an input, and passed it on the second run.
    is_unsteady: AtomicBool,
}

impl Member<'_> {
    /// A failure counts only if a second run fails too.
    fn failure(&self, worker: &mut Worker, input: &[u8], answer: &[u8]) -> Result<Option<Attempt>> {
        if self.subject.judge(worker, input, answer)?.ruling.verdict == Verdict::Ac {
            return Ok(None);
        }
        let again = self.subject.judge(worker, input, answer)?;
        self.is_unsteady.fetch_or(again.ruling.verdict == Verdict::Ac, Ordering::Relaxed);
        Ok((again.ruling.verdict != Verdict::Ac).then_some(again))
    }
}

#[derive(Default)]
struct Searched {
    /// The index of each member that failed, with its first failure.
    failures: Vec<(usize, InputRequest, Trial)>,
    generated: u64,
    /// Without repeats.
    inputs: usize,
    runs: u64,
}

fn search_all(data: &TestData, members: &[Member], search: &Search) -> Result<Searched> {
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
fn cover(sets: &[BTreeSet<usize>]) -> Vec<usize> {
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
