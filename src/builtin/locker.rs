//! Locker (UVa 1631): the fewest moves between two settings of a combination lock, where a move
//! turns one to three adjacent wheels one step together.
//!
//! Moves commute, so the sweep fixes wheels from left to right. Its state is the turn already applied
//! to the next two wheels. The current wheel is fixed by `d` moves in one direction, of which `a <= d`
//! carry the next wheel and `b <= a` the one after. Running minima over `d`, then over `a`, make a
//! wheel cost 400 steps instead of some 5,000.

use std::fmt::Write;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::definition::{Builtin, Invalid, Shape, stretches, without, words};
use crate::text::excerpt;

const MOST_PAIRS: usize = 49;
const MOST_WHEELS: usize = 1000;
const UNREACHABLE: u32 = u32::MAX / 2;
/// One step up and one step down, modulo 10.
const DIRECTIONS: [usize; 2] = [1, 9];

pub struct Locker;

/// Each wheel's present digit and wanted digit.
type Lock = Vec<(u8, u8)>;
/// The fewest moves, by the turn applied to the next wheel and to the one after.
type Table = [[u32; 10]; 10];

fn parse(input: &[u8]) -> Result<Vec<Lock>, Invalid> {
    let (mut locks, mut words) = (Vec::new(), words(input).peekable());
    while let Some((line, from)) = words.next() {
        let invalid = |cause| Err(Invalid { line, cause });
        let Some((_, to)) = words.next_if(|word| word.0 == line) else {
            return invalid("expected two digit strings, found one".into());
        };
        if words.peek().is_some_and(|word| word.0 == line) {
            return invalid("expected two digit strings, found more".into());
        } else if let Some(word) = [from, to].iter().find(|word| !word.iter().all(u8::is_ascii_digit)) {
            return invalid(format!("`{}` holds something other than digits", excerpt(word, 20, 1)));
        } else if from.len() != to.len() {
            return invalid(format!("the strings differ in length: {} and {} digits", from.len(), to.len()));
        } else if from.len() > MOST_WHEELS {
            return invalid(format!("{} digits, and the most allowed is {MOST_WHEELS}", from.len()));
        } else if locks.len() == MOST_PAIRS {
            return invalid(format!("more than {MOST_PAIRS} pairs"));
        }
        locks.push(from.iter().zip(to).map(|(from, to)| (from - b'0', to - b'0')).collect());
    }
    if locks.is_empty() {
        Err(Invalid { line: 1, cause: "expected at least one pair of digit strings".into() })
    } else {
        Ok(locks)
    }
}

fn render(locks: &[Lock]) -> String {
    let line = |lock: &Lock| {
        let (from, to): (String, String) =
            lock.iter().map(|&(from, to)| (char::from(b'0' + from), char::from(b'0' + to))).unzip();
        format!("{from} {to}\n")
    };
    locks.iter().map(line).collect()
}

/// The turn that a wheel must already have had, for `moves` more to fix it.
fn turn_before((from, to): (u8, u8), moves: usize, direction: usize) -> usize {
    (100 + usize::from(to) - usize::from(from) - moves * direction) % 10
}

/// The table before each wheel, and after the last.
fn sweep(lock: &Lock) -> Vec<Table> {
    let mut table = [[UNREACHABLE; 10]; 10];
    table[0][0] = 0;
    let mut tables = vec![table];
    for &wheel in lock {
        let mut next = [[UNREACHABLE; 10]; 10];
        for direction in DIRECTIONS {
            let (mut by_carry, mut by_next) = ([UNREACHABLE; 10], [UNREACHABLE; 10]);
            for moves in (0..10).rev() {
                let (row, turn) = (&table[turn_before(wheel, moves, direction)], moves * direction % 10);
                for carry in 0..10 {
                    by_carry[carry] = by_carry[carry].min(row[carry] + moves as u32);
                    let turned = if carry + turn >= 10 { carry + turn - 10 } else { carry + turn };
                    by_next[turned] = by_next[turned].min(by_carry[carry]);
                    next[turned][turn] = next[turned][turn].min(by_next[turned]);
                }
            }
        }
        table = next;
        tables.push(table);
    }
    tables
}

struct Move {
    first: usize,
    wheels: usize,
    direction: usize,
    times: usize,
}

/// Walks the tables backwards from the state in which nothing is turned past the last wheel.
fn plan(lock: &Lock) -> Vec<Move> {
    let tables = sweep(lock);
    let (mut moves, mut state) = (Vec::new(), (0, 0));
    for (first, &wheel) in lock.iter().enumerate().rev() {
        let choices = DIRECTIONS.into_iter().flat_map(|direction| {
            let b = state.1 * direction % 10;
            (b..10).flat_map(move |a| (a..10).map(move |d| (direction, d, a, b)))
        });
        let before = |&(direction, d, a, _): &(usize, usize, usize, usize)| {
            (turn_before(wheel, d, direction), (100 + state.0 - a * direction) % 10)
        };
        let best =
            choices.min_by_key(|choice| tables[first][before(choice).0][before(choice).1] + choice.1 as u32);
        let Some(choice @ (direction, d, a, b)) = best else { break };
        for (wheels, times) in [(1, d - a), (2, a - b), (3, b)].into_iter().filter(|(_, times)| *times > 0) {
            moves.push(Move { first, wheels: wheels.min(lock.len() - first), direction, times });
        }
        state = before(&choice);
    }
    moves.reverse();
    moves
}

impl Builtin for Locker {
    fn name(&self) -> &'static str {
        "locker"
    }

    fn largest(&self) -> u64 {
        MOST_WHEELS as u64
    }

    fn solve(&self, input: &[u8]) -> Result<String, Invalid> {
        Ok(parse(input)?.iter().map(|lock| format!("{}\n", sweep(lock)[lock.len()][0][0])).collect())
    }

    fn validator_script(&self) -> String {
        format!(
            r#"#!/usr/bin/env python3
import re
import sys

pairs = [line.split() for line in sys.stdin.buffer if line.strip()]
is_valid = 1 <= len(pairs) <= {MOST_PAIRS} and all(
    re.fullmatch(rb"\d+ \d+", b" ".join(pair)) and len(pair[0]) == len(pair[1]) <= {MOST_WHEELS} for pair in pairs
)
sys.exit(42 if is_valid else 43)
"#
        )
    }

    fn explain(&self, input: &[u8]) -> Result<String, Invalid> {
        let mut text = String::new();
        for (pair, lock) in (1..).zip(parse(input)?) {
            let moves = plan(&lock);
            if moves.is_empty() {
                let _ = writeln!(text, "pair {pair}: already set");
            }
            for Move { first, wheels, direction, times } in moves {
                let which = if wheels == 1 {
                    format!("wheel {}", first + 1)
                } else {
                    format!("wheels {}-{}", first + 1, first + wheels)
                };
                let _ = writeln!(
                    text,
                    "pair {pair}: turn {which} {} by {times}",
                    if direction == 1 { "up" } else { "down" }
                );
            }
        }
        Ok(text)
    }

    fn generate_with(&self, random: &mut ChaCha8Rng, shape: Shape, size: usize) -> String {
        let size = size.max(1);
        let pairs = if shape == Shape::Worst { MOST_PAIRS } else { random.random_range(1..=size.min(5)) };
        let lock = |number: usize| {
            let wheels =
                if number == 0 || shape == Shape::Worst { size } else { random.random_range(1..=size) };
            // Edges: already set, wrapping by one either way, the far side, and a two-wheel rhythm.
            let mut offset = || [0, 1, 9, 5][random.random_range(0..4)];
            let offsets = [offset(), offset()];
            let wheel = |place: usize| {
                let from = random.random_range(0..10u8);
                if shape == Shape::Edge {
                    (from % 2 * 9, (from % 2 * 9 + offsets[place % 2]) % 10)
                } else {
                    (from, random.random_range(0..10))
                }
            };
            (0..wheels).map(wheel).collect()
        };
        render(&(0..pairs).map(lock).collect::<Vec<Lock>>())
    }

    fn smaller_inputs(&self, input: &[u8]) -> Box<dyn Iterator<Item = String> + Send> {
        let locks = parse(input).unwrap_or_default();
        let fewer_pairs: Vec<_> =
            stretches(locks.len()).skip(1).map(|stretch| render(&without(&locks, stretch))).collect();
        let fewer_wheels = (0..locks.len()).flat_map(move |index| {
            let locks = locks.clone();
            stretches(locks[index].len()).skip(1).map(move |stretch| {
                let mut smaller = locks.clone();
                smaller[index] = without(&locks[index], stretch);
                render(&smaller)
            })
        });
        Box::new(fewer_pairs.into_iter().chain(fewer_wheels))
    }

    fn tiniest(&self) -> Vec<String> {
        let one = (0..100).map(|code| format!("{} {}\n", code / 10, code % 10));
        one.chain((0..100).map(|to| format!("00 {to:02}\n")))
            .chain((0..1000).map(|to| format!("000 {to:03}\n")))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    use super::*;

    /// Breadth-first search over every setting of a lock, from all zeros.
    fn distances(wheels: usize) -> HashMap<Vec<u8>, u32> {
        let mut found = HashMap::from([(vec![0; wheels], 0)]);
        let mut queue = VecDeque::from([vec![0u8; wheels]]);
        while let Some(setting) = queue.pop_front() {
            let distance = found[&setting];
            for (first, width, step) in (0..wheels)
                .flat_map(|first| (1..=3).flat_map(move |width| [(first, width, 1), (first, width, 9)]))
            {
                let mut next = setting.clone();
                next.iter_mut().skip(first).take(width).for_each(|digit| *digit = (*digit + step) % 10);
                found.entry(next.clone()).or_insert_with(|| {
                    queue.push_back(next);
                    distance + 1
                });
            }
        }
        found
    }

    /// Follows the printed plan, and returns its length.
    fn replay(lock: &Lock) -> u32 {
        let (mut wheels, mut total) = (lock.clone(), 0);
        let plan = Locker.explain(render(std::slice::from_ref(lock)).as_bytes()).unwrap();
        for line in plan.lines().filter(|line| line.contains("turn")) {
            let numbers: Vec<usize> = line.split([' ', '-']).flat_map(str::parse).collect();
            let (first, last, times) = (numbers[0], numbers[numbers.len() - 2], numbers[numbers.len() - 1]);
            assert!(last - first < 3, "{line}");
            for wheel in &mut wheels[first - 1..last] {
                wheel.0 = ((wheel.0 as usize + times * if line.contains("up") { 1 } else { 9 }) % 10) as u8;
            }
            total += times as u32;
        }
        assert!(wheels.iter().all(|(from, to)| from == to), "{plan}");
        total
    }

    #[test]
    fn agrees_with_exhaustive_search_and_its_plans_replay() {
        for (target, least) in (1..=5).flat_map(distances) {
            let lock: Lock =
                target.iter().zip([7, 0, 9, 3, 1]).map(|(turn, from)| (from, (from + turn) % 10)).collect();
            assert_eq!(sweep(&lock)[lock.len()][0][0], least, "{lock:?}");
            if lock.len() < 5 {
                assert_eq!(replay(&lock), least, "{lock:?}");
            }
        }
    }

    #[test]
    fn generated_inputs_are_valid_and_long_plans_replay() {
        for (seed, size) in [0, 1, 7, 1000].into_iter().enumerate() {
            for shape in [Shape::Random, Shape::Edge, Shape::Worst] {
                let lock = &parse(Locker.generate(shape, seed as u64, size).as_bytes()).unwrap()[0];
                assert_eq!(lock.len() as u64, size.max(1));
                assert_eq!(replay(lock), sweep(lock)[lock.len()][0][0]);
            }
        }
    }

    #[test]
    fn invalid_input_gives_line_and_cause() {
        let error = |input: &str| Locker.solve(input.as_bytes()).unwrap_err().to_string();
        assert_eq!(error("1 2\n12 3"), "line 2: the strings differ in length: 2 and 1 digits");
        assert_eq!(error("1x 22"), "line 1: `1x` holds something other than digits");
        assert_eq!(error("1 2\n3\n"), "line 2: expected two digit strings, found one");
        assert_eq!(error(&"1 2\n".repeat(50)), "line 50: more than 49 pairs");
        assert_eq!(
            error(&format!("{0} {0}", "1".repeat(1001))),
            "line 1: 1001 digits, and the most allowed is 1000"
        );
    }
}
