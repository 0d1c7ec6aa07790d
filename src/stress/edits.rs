//! Smaller versions of an input whose format is unknown. A validator weeds out the nonsense.

use std::ops::Range;
use std::sync::Arc;

use crate::builtin::shrinking::{stretches, without};

type Lines = Vec<Vec<Vec<u8>>>;

/// With lines removed, then tokens, then with numbers nearer to zero. Each is strictly simpler.
pub fn smaller(input: &[u8]) -> impl Iterator<Item = Vec<u8>> + Send + use<> {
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
        let has =
            |input: &str, wanted: &str| smaller(input.as_bytes()).any(|found| found == wanted.as_bytes());
        assert!(has("3\n7 8 9\n", "2\n7 9\n") && has("3 7 8 9\n", "2 7 8\n"));
        assert!(has("9 3\na\nb\nc\n", "9 1\na\n"));
        assert!(has("-9223372036854775808", "-1\n"));
    }
}
