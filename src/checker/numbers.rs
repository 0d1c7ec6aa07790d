//! The `numbers` checker: the answer's numbers, in order and no others.

use std::io;

use super::difference::{Difference, place};
use super::number;
use super::pieces::{self, Commas, Kind, plain_number};
use super::window::Window;
use crate::model::judging::{Comparison, Tolerance};
use crate::text::excerpt;

const EVERY_NUMBER_COUNTS: &str =
    "every number in the output counts, so print none in prompts and do not repeat the input";

/// Moves to the next number, and gives it as it is written.
pub fn next_number(window: &mut Window, commas: Commas) -> io::Result<Option<Vec<u8>>> {
    loop {
        match pieces::next(window, commas)?.map(|(kind, text)| (kind, text.len())) {
            None => return Ok(None),
            Some((Kind::Number, length)) => return Ok(Some(window.ahead(length)?[..length].to_vec())),
            Some((_, length)) => window.advance(length),
        }
    }
}

pub fn is_same(expected: &[u8], printed: &[u8], tolerance: Option<&Tolerance>) -> bool {
    if expected == printed {
        return true;
    }
    let (expected, printed) = (plain_number(expected), plain_number(printed));
    value(&expected) == value(&printed)
        || tolerance.is_some_and(|tolerance| number::matches(&expected, &printed, tolerance) == Some(true))
}

/// The sign, the digits that matter and their power of ten: exact at any length.
fn value(plain: &[u8]) -> Option<(bool, String, Result<i64, String>)> {
    let text = String::from_utf8_lossy(plain);
    let (number, power) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let all = format!("{whole}{fraction}");
    let zeros = all.len() - all.trim_end_matches('0').len();
    let shift = zeros as i64 - fraction.len() as i64;
    let power = power.parse::<i32>().map(|it| i64::from(it) + shift).map_err(|_| format!("{power} {shift}"));
    let digits = all.trim_matches(['-', '0']);
    (!digits.is_empty()).then(|| (whole.starts_with('-'), digits.into(), power))
}

pub fn first_difference(
    how: &Comparison,
    answer: &mut Window,
    output: &mut Window,
) -> io::Result<Option<Difference>> {
    let tolerance = how.tolerance.as_ref();
    let mut matched = 0;
    loop {
        let expected = next_number(answer, Commas::GroupDigits)?;
        let printed = next_number(output, Commas::GroupDigits)?;
        let right = match (&expected, &printed) {
            (None, None) => return Ok(None),
            (Some(expected), Some(printed)) if is_same(expected, printed, tolerance) => Some(printed.clone()),
            // `100,200` may be a list.
            (Some(expected), Some(_)) => {
                next_number(output, Commas::Separate)?.filter(|first| is_same(expected, first, tolerance))
            }
            _ => None,
        };
        let Some((wanted, got)) = expected.as_ref().zip(right) else {
            return explain(how, matched, [expected, printed], answer, output).map(Some);
        };
        answer.advance(wanted.len());
        output.advance(got.len());
        matched += 1;
    }
}

fn explain(
    how: &Comparison,
    matched: usize,
    [expected, printed]: [Option<Vec<u8>>; 2],
    answer: &mut Window,
    output: &mut Window,
) -> io::Result<Difference> {
    let (at, show) = (place(how, output), |number: &[u8]| excerpt(number, 40, 1));
    let message = match (expected.as_deref().map(show), printed.as_deref().map(show)) {
        (Some(expected), Some(printed)) => format!("{at}: expected the number {expected}, got {printed}"),
        (Some(expected), None) if output.behind().is_empty() => {
            format!("no output; expected the number {expected}")
        }
        (Some(expected), None) if matched == 0 => format!("the output has no number; expected {expected}"),
        (Some(expected), None) => format!("expected one more number, {expected}, but the output ended"),
        (None, printed) => format!("{at}: expected no more numbers, got {}", printed.unwrap_or_default()),
    };
    let mut difference = Difference::new(how, &message, answer, output)?;
    let is_joined = |expected: &[u8]| {
        output
            .behind()
            .windows(expected.len() + 1)
            .any(|text| text[0].is_ascii_alphabetic() && text[1..] == *expected)
    };
    match &expected {
        None => difference.hint = EVERY_NUMBER_COUNTS.into(),
        Some(expected) if printed.is_none() && is_joined(expected) => {
            difference.hint =
                "digits right after a letter are part of that word; print a space before the number".into();
        }
        Some(expected) if comes_soon(expected, how, output)? => difference.hint = EVERY_NUMBER_COUNTS.into(),
        Some(_) => {}
    }
    Ok(difference)
}

/// Whether the output has the number a little later.
fn comes_soon(expected: &[u8], how: &Comparison, output: &mut Window) -> io::Result<bool> {
    for _ in 0..5 {
        let Some(printed) = next_number(output, Commas::GroupDigits)? else { break };
        if is_same(expected, &printed, how.tolerance.as_ref()) {
            return Ok(true);
        }
        output.advance(printed.len());
    }
    Ok(false)
}
