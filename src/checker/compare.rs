//! The built-in checkers: streaming, byte-safe comparison of an output with an answer.

use std::io::{self, Read};

use super::contains::{self, LARGEST_ANSWER};
use super::difference::Difference;
use super::extract::{Captured, LONGEST_LINE};
use super::numbers::{self, next_number};
use super::pieces::{self, Commas, Kind};
use super::window::{Window, is_space};
use super::{any_order, json, number};
use crate::model::judging::{Comparison, Search, Spacing, Tolerance};

const WINDOW: usize = 256 << 10;
/// A longer token is compared as text.
const LONGEST_NUMBER: usize = 4 << 10;

/// Holds the buffers, so that a small case allocates nothing.
pub struct Comparer {
    buffers: Vec<u8>,
}

impl Default for Comparer {
    fn default() -> Self {
        Self { buffers: vec![0; 2 * WINDOW] }
    }
}

impl Comparer {
    /// A buffer to borrow between comparisons.
    pub fn spare(&mut self) -> &mut [u8] {
        &mut self.buffers[..WINDOW]
    }

    pub fn first_difference(
        &mut self,
        how: &Comparison,
        answer: &mut dyn Read,
        output: &mut dyn Read,
    ) -> io::Result<Option<Difference>> {
        let Some(pattern) = how.extract else { return self.compare(how, answer, output) };
        let (mut answer, mut output) =
            (Captured::new(pattern.regex(), answer), Captured::new(pattern.regex(), output));
        let found = self.compare(how, &mut answer, &mut output)?;
        let found = match answer.first {
            _ if output.overflowed => {
                Some(Difference::plain(&format!("a line of the output is longer than {LONGEST_LINE}")))
            }
            Some(wanted) if output.first.is_none() => {
                Some(Difference::plain(&format!("the output has nothing of the form `{wanted}`")))
            }
            _ => found,
        };
        found.map(|found| Ok(Difference { diff: output.as_printed()?, ..found })).transpose()
    }

    fn compare(
        &mut self,
        how: &Comparison,
        answer: &mut dyn Read,
        output: &mut dyn Read,
    ) -> io::Result<Option<Difference>> {
        if how.is_json {
            let text = json::read_answer(answer)?;
            return match json::values(&text, usize::MAX) {
                Ok(wanted) => json::first_difference(how, &wanted, output),
                Err(cause) if json::is_meant_as_json(&text) => json::unless_identical(&text, &cause, output),
                // Such as a message on standard error.
                Err(_) => self.compare_in_order(how, &mut &text[..], output),
            };
        } else if !how.any_order {
            return self.compare_in_order(how, answer, output);
        }
        any_order::first_difference(how, answer, output, &mut |mut wanted, mut printed| {
            Ok(self.compare_in_order(how, &mut wanted, &mut printed)?.is_none())
        })
    }

    fn compare_in_order(
        &mut self,
        how: &Comparison,
        answer: &mut dyn Read,
        output: &mut dyn Read,
    ) -> io::Result<Option<Difference>> {
        let (first, second) = self.buffers.split_at_mut(WINDOW);
        let (mut answer, mut output) = (Window::new(answer, first), Window::new(output, second));
        let same = match (how.search, &how.tolerance) {
            (Some(Search::Numbers), _) => return numbers::first_difference(how, &mut answer, &mut output),
            (Some(Search::Lines), _) => return contains::first_difference(how, &mut answer, &mut output),
            (None, Some(tolerance)) => same_numbers(how, tolerance, &mut answer, &mut output)?,
            (None, None) => same_text(how, &mut answer, &mut output)?,
        };
        if same { Ok(None) } else { Difference::at(how, &mut answer, &mut output).map(Some) }
    }

    /// Why no output can be held against this answer, as words that follow "the answer".
    pub fn answer_fault(&mut self, how: &Comparison, answer: &mut dyn Read) -> io::Result<Option<String>> {
        let Some(pattern) = how.extract else { return in_text(how, answer, self.spare()) };
        let mut captured = Captured::new(pattern.regex(), answer);
        let fault = in_text(how, &mut captured, self.spare())?;
        io::copy(&mut captured, &mut io::sink())?;
        Ok(if captured.overflowed {
            Some(format!("has a line longer than {LONGEST_LINE}, which `extract` does not search"))
        } else if captured.first.is_none() {
            Some(format!(
                "has nothing that extract = '{}' captures; correct the answer or the pattern, which is tried on one line at a time",
                pattern.regex()
            ))
        } else {
            fault
        })
    }
}

fn same_byte(how: &Comparison, a: u8, b: u8) -> bool {
    a == b || (how.ignore_case && a.eq_ignore_ascii_case(&b))
}

/// Leaves both cursors at the first difference.
fn same_text<'a>(how: &Comparison, answer: &mut Window<'a>, output: &mut Window<'a>) -> io::Result<bool> {
    loop {
        let (a, b) = (answer.ahead(1)?, output.ahead(1)?);
        let (in_answer, in_output) = if how.spacing == Spacing::Tokens {
            equal_tokens(a, b)
        } else {
            (common_prefix(a, b), common_prefix(a, b))
        };
        answer.advance(in_answer);
        output.advance(in_output);
        match (answer.peek()?, output.peek()?) {
            (None, None) => return Ok(true),
            (Some(a), Some(b)) if same_byte(how, a, b) => {
                answer.advance(1);
                output.advance(1);
            }
            _ if forgive_spacing(how.spacing, answer, output)? => {}
            _ => return Ok(false),
        }
    }
}

/// At two bytes that differ: moves on and returns true if only whitespace that does not count differs.
fn forgive_spacing<'a>(
    spacing: Spacing,
    answer: &mut Window<'a>,
    output: &mut Window<'a>,
) -> io::Result<bool> {
    match spacing {
        Spacing::Exact | Spacing::Binary => Ok(false),
        Spacing::Tokens => {
            let next = [answer.peek()?, output.peek()?];
            let both_end_a_token = next.iter().all(|byte| byte.is_none_or(is_space));
            let between_tokens =
                answer.at_token_start() && next.iter().any(|byte| byte.is_some_and(is_space));
            if both_end_a_token || between_tokens {
                answer.skip_while(is_space)?;
                output.skip_while(is_space)?;
            }
            Ok(both_end_a_token || between_tokens)
        }
        Spacing::Lines => {
            let is_blank = |byte| byte != b'\n' && is_space(byte);
            answer.skip_while(is_blank)?;
            output.skip_while(is_blank)?;
            let longer = match (answer.peek()?, output.peek()?) {
                (Some(b'\n'), Some(b'\n')) => return Ok(true),
                (None, _) => output,
                (_, None) => answer,
                _ => return Ok(false),
            };
            longer.skip_while(is_space)?;
            Ok(longer.peek()?.is_none())
        }
    }
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(1024).zip(b.chunks_exact(1024)).take_while(|(a, b)| a == b).count() * 1024;
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}

/// How far two buffers hold the same tokens, a word at a time. Stops early at anything unusual.
fn equal_tokens(a: &[u8], b: &[u8]) -> (usize, usize) {
    // Each step looks at a fixed span, so that nothing within it needs a bounds check.
    type Span = [u8; 32];
    let word = |span: &Span, index: usize| u64::from_le_bytes(span.as_chunks().0[index]);
    let past_spaces = |span: &Span, mut at: usize| {
        while is_space(span[at]) && at < span.len() - 1 {
            at += 1;
        }
        at
    };
    let start = common_prefix(a, b);
    let (mut rest_a, mut rest_b) = (&a[start..], &b[start..]);
    while let (Some(x), Some(y)) = (rest_a.first_chunk(), rest_b.first_chunk()) {
        let same = match word(x, 0) ^ word(y, 0) {
            0 => 8 + (word(x, 1) ^ word(y, 1)).trailing_zeros() as usize / 8,
            bits => bits.trailing_zeros() as usize / 8,
        };
        let follows_space = || a[..a.len() - rest_a.len() + same].last().copied().is_some_and(is_space);
        let (i, j) = match (is_space(x[same]), is_space(y[same])) {
            (true, true) => (past_spaces(x, same + 1), past_spaces(y, same + 1)),
            _ if same == 16 => (same, same),
            (true, false) | (false, true) if follows_space() => (past_spaces(x, same), past_spaces(y, same)),
            _ => break,
        };
        (rest_a, rest_b) = (&rest_a[i..], &rest_b[j..]);
    }
    (a.len() - rest_a.len(), b.len() - rest_b.len())
}

fn same_numbers(
    how: &Comparison,
    tolerance: &Tolerance,
    answer: &mut Window,
    output: &mut Window,
) -> io::Result<bool> {
    fn token(bytes: &[u8]) -> &[u8] {
        let length = bytes.iter().take(LONGEST_NUMBER).position(|&byte| is_space(byte));
        &bytes[..length.unwrap_or(if bytes.len() < LONGEST_NUMBER { bytes.len() } else { 0 })]
    }
    loop {
        if how.spacing == Spacing::Tokens {
            answer.skip_while(is_space)?;
            output.skip_while(is_space)?;
        } else if !same_run(how, is_space, answer, output)? {
            return Ok(false);
        }
        if answer.peek()?.is_none() {
            return Ok(output.peek()?.is_none());
        }
        let (a, b) = (token(answer.ahead(LONGEST_NUMBER)?), token(output.ahead(LONGEST_NUMBER)?));
        let lengths = (a.len(), b.len());
        match number::matches(a, b, tolerance) {
            Some(true) => {
                answer.advance(lengths.0);
                output.advance(lengths.1);
            }
            None if same_run(how, |byte| !is_space(byte), answer, output)? => {}
            _ => return Ok(false),
        }
    }
}

/// Whether both streams go on with the same run of bytes of one kind.
fn same_run(
    how: &Comparison,
    in_run: impl Fn(u8) -> bool,
    answer: &mut Window,
    output: &mut Window,
) -> io::Result<bool> {
    loop {
        match [answer.peek()?, output.peek()?].map(|byte| byte.filter(|&byte| in_run(byte))) {
            [None, None] => return Ok(true),
            [Some(a), Some(b)] if same_byte(how, a, b) => {
                answer.advance(1);
                output.advance(1);
            }
            _ => return Ok(false),
        }
    }
}

fn in_text(how: &Comparison, answer: &mut dyn Read, buffer: &mut [u8]) -> io::Result<Option<String>> {
    match how.search {
        None => Ok(None),
        Some(Search::Numbers) => {
            let first = next_number(&mut Window::new(answer, buffer), Commas::GroupDigits)?;
            Ok(first.is_none().then(|| {
                "has no number, so the `numbers` checker would pass an empty output; add one, or use kind = \"contains\"".into()
            }))
        }
        Some(Search::Lines) => {
            let mut answer = answer.take(LARGEST_ANSWER.0 + 1);
            let is_blank = is_blank(&mut Window::new(&mut answer, buffer))?;
            io::copy(&mut answer, &mut io::sink())?;
            Ok(if answer.limit() == 0 {
                Some(format!(
                    "is larger than the {LARGEST_ANSWER} that `contains` takes; use kind = \"tokens\""
                ))
            } else {
                is_blank.then(|| {
                    "is empty, so the `contains` checker would pass any output; write the lines that it must have".into()
                })
            })
        }
    }
}

fn is_blank(window: &mut Window) -> io::Result<bool> {
    while let Some((kind, _)) = pieces::next(window, Commas::Separate)? {
        if kind != Kind::LineEnd {
            return Ok(false);
        }
        window.advance(1);
    }
    Ok(true)
}
