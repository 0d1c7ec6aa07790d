//! Making a failing input smaller, while it stays valid and fails in the same way.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::trial::{Subject, Trial};
use crate::builtin::definition::{stretches, without};
use crate::engine::InputRequest;
use crate::judging::Worker;
use crate::model::call::Call;
use crate::model::error::{Error, Result};
use crate::model::judging::Judging;
use crate::model::limits::Exit;
use crate::model::verdict::Verdict;

/// Seeds to try at each smaller size.
const SEEDS: u64 = 8;

struct Shrinker<'a> {
    subject: &'a Subject<'a>,
    verdict: Verdict,
    /// The judge had to stop the run. A smaller input must be as clear a case, not a close call.
    was_stopped: bool,
    deadline: Instant,
}

fn was_stopped(trial: &Trial) -> bool {
    trial.attempt.ruling.verdict == Verdict::Tle && matches!(trial.attempt.outcome.exit, Exit::Stopped(_))
}

/// Also returns whether it ran out of things to try, and not of time.
pub fn shrink(subject: &Subject, trial: Trial, order: InputRequest, time: Duration) -> Result<(Trial, bool)> {
    let (verdict, deadline) = (trial.attempt.ruling.verdict, Instant::now() + time);
    Shrinker { subject, verdict, was_stopped: was_stopped(&trial), deadline }.shrink(trial, order)
}

impl Shrinker<'_> {
    fn shrink(&self, mut best: Trial, order: InputRequest) -> Result<(Trial, bool)> {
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
                data.generate(worker, InputRequest { seed, size, ..order })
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
                self.to_fixed_point(&mut best, simpler_edits)?;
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

type Lines = Vec<Vec<Vec<u8>>>;

/// With lines removed, then tokens, then with numbers nearer to zero. Each is strictly simpler.
pub fn simpler_edits(input: &[u8]) -> impl Iterator<Item = Vec<u8>> + Send + use<> {
    let tokens = |line: &[u8]| {
        line.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).map(<[u8]>::to_vec).collect()
    };
    let lines: Arc<Lines> = Arc::new(input.split_inclusive(|&byte| byte == b'\n').map(tokens).collect());
    let (whole, by_line) = (Arc::clone(&lines), Arc::clone(&lines));
    let fewer_lines = stretches(lines.len()).flat_map(move |cut| {
        with_counts(without(&whole, cut.clone()), cut.start, cut.len(), |count| count <= whole.len())
    });
    let fewer_tokens = (0..lines.len()).flat_map(move |line| {
        let lines = Arc::clone(&by_line);
        stretches(lines[line].len()).flat_map(move |cut| without_tokens(&lines, line, cut))
    });
    let places: Vec<_> = lines
        .iter()
        .enumerate()
        .flat_map(|(line, tokens)| (0..tokens.len()).map(move |token| (line, token)))
        .collect();
    let lower_numbers = places.into_iter().flat_map(move |(line, token)| {
        let value = number(&lines[line][token]).unwrap_or(0);
        let mut lower = vec![0, value.signum(), value / 2, value - value / 16, value - value.signum()];
        lower.dedup();
        lower.retain(|lower| *lower != value);
        Vec::from_iter(lower.into_iter().map(|lower| replaced(&lines, (line, token), lower)))
    });
    fewer_lines
        .chain(fewer_tokens)
        .chain(lower_numbers)
        .map(|lines| lines.iter().flat_map(|tokens| tokens.join(&b' ').into_iter().chain([b'\n'])).collect())
}

fn number(token: &[u8]) -> Option<i64> {
    str::from_utf8(token).ok()?.parse().ok()
}

fn replaced(lines: &Lines, (line, token): (usize, usize), value: i64) -> Lines {
    let mut lines = lines.clone();
    lines[line][token] = value.to_string().into_bytes();
    lines
}

fn without_tokens(lines: &Lines, line: usize, cut: Range<usize>) -> Vec<Lines> {
    let (mut shorter, length) = (lines.clone(), lines[line].len());
    shorter[line].drain(cut.clone());
    with_counts(shorter, line + 1, cut.len(), |count| count == length || count + 1 == length)
}

/// The shortened input as it is, and with each number that may have counted the removed things
/// lowered to match. Such a number stands early in one of the lines `before`.
fn with_counts(lines: Lines, before: usize, removed: usize, may_count: impl Fn(usize) -> bool) -> Vec<Lines> {
    let early = (0..before).flat_map(|line| (0..lines[line].len().min(4)).map(move |token| (line, token)));
    let counts = early.filter_map(|(line, token)| {
        let count = usize::try_from(number(&lines[line][token])?).ok().filter(|&count| may_count(count))?;
        Some(((line, token), count.checked_sub(removed)?))
    });
    let mut versions: Vec<Lines> =
        counts.take(3).map(|(place, count)| replaced(&lines, place, count as i64)).collect();
    versions.push(lines);
    versions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_shrinks_with_what_it_counts() {
        let has = |input: &str, wanted: &str| {
            simpler_edits(input.as_bytes()).any(|found| found == wanted.as_bytes())
        };
        assert!(has("3\n7 8 9\n", "2\n7 9\n") && has("3 7 8 9\n", "2 7 8\n"));
        assert!(has("9 3\na\nb\nc\n", "9 1\na\n"));
        assert!(has("-9223372036854775808", "-1\n"));
    }
}
