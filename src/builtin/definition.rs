//! What a built-in problem provides, and the list of them.

use std::fmt;
use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

#[derive(Debug, PartialEq)]
pub struct Invalid {
    pub line: usize,
    pub cause: String,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Random,
    /// Regular patterns and boundary values.
    Edge,
    /// The most work that the size allows.
    Worst,
}

pub trait Builtin: Sync {
    fn name(&self) -> &'static str;

    /// The largest size that the problem allows.
    fn largest(&self) -> u64;

    /// The optimal answer, or the first thing wrong with the input.
    fn solve(&self, input: &[u8]) -> Result<String, Invalid>;

    /// A Python program that exits with 42 for a valid input, for a package.
    fn validator_script(&self) -> String;

    /// A way to reach the optimal answer, for people.
    fn explain(&self, input: &[u8]) -> Result<String, Invalid>;

    fn generate_with(&self, random: &mut ChaCha8Rng, shape: Shape, size: usize) -> String;

    /// Valid inputs made by cutting parts from a valid `input`, smallest first.
    fn smaller_inputs(&self, input: &[u8]) -> Box<dyn Iterator<Item = String> + Send>;

    /// The tiniest inputs in order of length, which cutting alone can miss.
    fn tiniest(&self) -> Vec<String>;

    fn generate(&self, shape: Shape, seed: u64, size: u64) -> String {
        self.generate_with(&mut ChaCha8Rng::seed_from_u64(seed), shape, size.min(self.largest()) as usize)
    }
}

/// Whitespace-separated words, each with its line number.
pub(super) fn words(input: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = input.split(|&byte| byte == b'\n').zip(1..);
    lines.flat_map(|(line, number)| {
        line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map(move |word| (number, word))
    })
}

/// The whole, then halves, quarters and so on down to single items.
pub fn stretches(length: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let widths =
        std::iter::successors(Some(length.max(1)), |&width| (width > 1).then_some(width.div_ceil(2)));
    widths
        .flat_map(move |width| (0..length).step_by(width).map(move |start| start..length.min(start + width)))
}

pub fn without<T: Clone>(items: &[T], stretch: Range<usize>) -> Vec<T> {
    [&items[..stretch.start], &items[stretch.end..]].concat()
}
