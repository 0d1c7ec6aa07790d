//! Dance Dance Revolution (Baekjoon 2342): the cheapest way for two feet to take a list of steps.

use std::fmt::Write;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::definition::{Builtin, Invalid, Shape, stretches, without, words};
use crate::text::excerpt;

const MOST_STEPS: usize = 100_000;
const UNREACHABLE: u32 = u32::MAX / 2;

pub struct Ddr;

fn cost(from: u8, to: u8) -> u32 {
    match from.abs_diff(to) {
        0 => 1,
        _ if from == 0 => 2,
        2 => 4,
        _ => 3,
    }
}

fn parse(input: &[u8]) -> Result<Vec<u8>, Invalid> {
    let (mut steps, mut words, mut last_line) = (Vec::new(), words(input), 1);
    while let Some((line, word)) = words.next() {
        let invalid = |cause| Err(Invalid { line, cause });
        match word {
            b"0" => {
                return words.next().map_or(Ok(steps), |(line, extra)| {
                    Err(Invalid { line, cause: format!("`{}` follows the closing 0", excerpt(extra, 20, 1)) })
                });
            }
            _ if steps.len() == MOST_STEPS => return invalid(format!("more than {MOST_STEPS} steps")),
            [step @ b'1'..=b'4'] => steps.push(step - b'0'),
            _ => return invalid(format!("`{}` is not a step from 1 to 4", excerpt(word, 20, 1))),
        }
        last_line = line;
    }
    Err(Invalid { line: last_line, cause: "the steps do not end with 0".into() })
}

fn render(steps: &[u8]) -> String {
    steps.iter().flat_map(|&step| [char::from(b'0' + step), ' ']).chain("0\n".chars()).collect()
}

/// One foot is always on the last step, so the state is where the other one is. Returns the least
/// total, and the pad that each step is taken from.
fn dance(steps: &[u8]) -> (u32, Vec<u8>) {
    let mut best = [0, UNREACHABLE, UNREACHABLE, UNREACHABLE, UNREACHABLE];
    // For each step and state: the state before, and the pad that was left.
    let mut trail = Vec::with_capacity(steps.len());
    let mut last = 0;
    for &step in steps {
        let (mut next, mut came) = ([UNREACHABLE; 5], [(0, 0); 5]);
        for other in 0..5 {
            for (moved, stays) in [(last, other), (other, last)] {
                let total = best[usize::from(other)] + cost(moved, step);
                if stays != step && total < next[usize::from(stays)] {
                    next[usize::from(stays)] = total;
                    came[usize::from(stays)] = (other, moved);
                }
            }
        }
        (best, last) = (next, step);
        trail.push(came);
    }
    let mut state = (0..5).min_by_key(|&state| best[state]).unwrap_or(0);
    let total = best[state];
    let mut origins = vec![0; steps.len()];
    for (origin, came) in origins.iter_mut().zip(&trail).rev() {
        (state, *origin) = (usize::from(came[state].0), came[state].1);
    }
    (total, origins)
}

impl Builtin for Ddr {
    fn name(&self) -> &'static str {
        "ddr"
    }

    fn largest(&self) -> u64 {
        MOST_STEPS as u64
    }

    fn solve(&self, input: &[u8]) -> Result<String, Invalid> {
        Ok(format!("{}\n", dance(&parse(input)?).0))
    }

    fn validator_script(&self) -> String {
        format!(
            r#"#!/usr/bin/env python3
import re
import sys

words = sys.stdin.buffer.read().split()
is_valid = len(words) <= {MOST_STEPS} + 1 and re.fullmatch(rb"([1-4] )*0", b" ".join(words))
sys.exit(42 if is_valid else 43)
"#
        )
    }

    fn explain(&self, input: &[u8]) -> Result<String, Invalid> {
        let steps = parse(input)?;
        let (mut plan, mut feet) = (String::new(), [0, 0]);
        for (number, (&to, from)) in steps.iter().zip(dance(&steps).1).enumerate() {
            let foot = usize::from(feet[0] != from);
            feet[foot] = to;
            let _ = writeln!(
                plan,
                "step {}: {} foot {from} -> {to}, cost {}",
                number + 1,
                ["left", "right"][foot],
                cost(from, to)
            );
        }
        Ok(if steps.is_empty() { "no steps to take\n".into() } else { plan })
    }

    fn generate_with(&self, random: &mut ChaCha8Rng, shape: Shape, size: usize) -> String {
        let mut draw = |count: usize| (0..count).map(|_| random.random_range(1..=4)).collect::<Vec<u8>>();
        let pattern = match shape {
            Shape::Random => draw(size),
            Shape::Edge => {
                let period = draw(1)[0];
                draw(period.into())
            }
            // No step is on a pad that either of the last two was, so no foot can rest.
            Shape::Worst => draw(size)
                .into_iter()
                .scan([1, 3], |recent, pick| {
                    let step = (1..=4).filter(|pad| !recent.contains(pad)).nth(usize::from(pick % 2))?;
                    *recent = [recent[1], step];
                    Some(step)
                })
                .collect(),
        };
        render(&pattern.into_iter().cycle().take(size).collect::<Vec<_>>())
    }

    fn smaller_inputs(&self, input: &[u8]) -> Box<dyn Iterator<Item = String> + Send> {
        let steps = parse(input).unwrap_or_default();
        Box::new(stretches(steps.len()).map(move |stretch| render(&without(&steps, stretch))))
    }

    fn tiniest(&self) -> Vec<String> {
        sequences(5).map(|steps| render(&steps)).collect()
    }
}

/// Every list of up to `longest` steps: shorter ones first, then in dictionary order.
fn sequences(longest: u32) -> impl Iterator<Item = Vec<u8>> {
    let sequence =
        |length: u32, code: u32| (0..length).rev().map(|place| (code >> (2 * place) & 3) as u8 + 1).collect();
    (0..=longest).flat_map(move |length| (0..4u32.pow(length)).map(move |code| sequence(length, code)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Written out from the statement, so that it does not share a mistake with `cost`.
    const COSTS: [[u32; 5]; 5] =
        [[0, 2, 2, 2, 2], [0, 1, 3, 4, 3], [0, 3, 1, 3, 4], [0, 4, 3, 1, 3], [0, 3, 4, 3, 1]];

    fn search(steps: &[u8], left: u8, right: u8) -> u32 {
        let Some((&step, rest)) = steps.split_first() else { return 0 };
        let moves = [(left, right), (right, left)].into_iter().filter(|&(_, stays)| stays != step);
        moves
            .map(|(moved, stays)| COSTS[moved as usize][step as usize] + search(rest, step, stays))
            .min()
            .unwrap()
    }

    fn replay(steps: &[u8], plan: &str) -> u32 {
        let (mut feet, mut total) = ([0, 0], 0);
        assert_eq!(plan.lines().count(), steps.len().max(1));
        for (line, &step) in plan.lines().zip(steps) {
            let foot = usize::from(line.contains("right"));
            let price = COSTS[feet[foot] as usize][step as usize];
            assert!(line.ends_with(&format!("foot {} -> {step}, cost {price}", feet[foot])), "{line}");
            feet[foot] = step;
            assert_ne!(feet[0], feet[1]);
            total += price;
        }
        total
    }

    #[test]
    fn agrees_with_exhaustive_search_and_its_plans_replay() {
        for steps in sequences(8) {
            let (input, least) = (render(&steps), search(&steps, 0, 0));
            assert_eq!(Ddr.solve(input.as_bytes()).unwrap(), format!("{least}\n"), "{input}");
            assert_eq!(replay(&steps, &Ddr.explain(input.as_bytes()).unwrap()), least, "{input}");
        }
    }

    #[test]
    fn invalid_input_gives_line_and_cause() {
        let error = |input: &str| Ddr.solve(input.as_bytes()).unwrap_err().to_string();
        assert_eq!(error("1 2\n5 0"), "line 2: `5` is not a step from 1 to 4");
        assert_eq!(error("1\n2\n"), "line 2: the steps do not end with 0");
        assert_eq!(error("1 0\n\n2"), "line 3: `2` follows the closing 0");
        assert_eq!(error(&render(&[1; MOST_STEPS + 1])), "line 1: more than 100000 steps");
    }

    #[test]
    fn generated_inputs_are_valid_and_of_the_size_asked() {
        for (seed, size) in [0, 1, 2, 50, 100_000].into_iter().enumerate() {
            for shape in [Shape::Random, Shape::Edge, Shape::Worst] {
                assert_eq!(
                    parse(Ddr.generate(shape, seed as u64, size).as_bytes()).unwrap().len() as u64,
                    size
                );
            }
        }
    }
}
