//! `any_order`: comparing lines as a multiset.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use super::difference::Difference;
use super::window::words;
use crate::model::judging::{Comparison, Spacing};
use crate::text::{excerpt, revealed};

/// Of an answer whose lines must be tried in pairs, since a tolerance gives them no one spelling.
pub const MOST_PAIRED: usize = 2000;
const MOST_SHOWN: usize = 4;

type Line = Vec<u8>;
/// Whether a line of the output passes for one of the answer.
type Passes<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> io::Result<bool>;

pub fn first_difference(
    how: &Comparison,
    answer: &mut dyn Read,
    output: &mut dyn Read,
    passes: Passes,
) -> io::Result<Option<Difference>> {
    let [missing, extra] = if how.tolerance.is_some() {
        unpaired(answer, output, passes)?
    } else {
        uncounted(how, answer, output)?
    };
    let show = |line: &Line| if line.is_empty() { String::new() } else { excerpt(line, 80, 1) };
    let message = match (missing.first(), extra.first()) {
        (Some(line), _) => format!("in any order, the output lacks a line `{}`", show(line)),
        (_, Some(line)) => format!("in any order, the line `{}` is one too many", show(line)),
        _ => return Ok(None),
    };
    let marked = |mark: char, lines: &[Line]| {
        String::from_iter(
            lines.iter().take(MOST_SHOWN).map(|line| format!("{mark}{}\n", revealed(&show(line)))),
        )
    };
    Ok(Some(Difference { diff: marked('-', &missing) + &marked('+', &extra), ..Difference::plain(&message) }))
}

fn lines(text: &mut dyn Read) -> impl Iterator<Item = io::Result<Line>> {
    BufReader::new(text).split(b'\n')
}

/// One spelling for all lines that count as the same. `None` for a line that does not count.
fn spelling(how: &Comparison, line: &[u8]) -> Option<Line> {
    let mut spelt = match how.spacing {
        Spacing::Exact | Spacing::Binary => line.to_vec(),
        Spacing::Lines => line.trim_ascii_end().to_vec(),
        Spacing::Tokens => Vec::from_iter(words(line)).join(&b' '),
    };
    if how.ignore_case {
        spelt.make_ascii_lowercase();
    }
    (how.spacing == Spacing::Exact || !spelt.is_empty()).then_some(spelt)
}

/// Some lines that only the answer has, and some that only the output has.
fn uncounted(how: &Comparison, answer: &mut dyn Read, output: &mut dyn Read) -> io::Result<[Vec<Line>; 2]> {
    let (mut wanted, mut extra) = (BTreeMap::<Line, usize>::new(), Vec::new());
    for line in lines(answer) {
        spelling(how, &line?).into_iter().for_each(|line| *wanted.entry(line).or_default() += 1);
    }
    for line in lines(output) {
        let Some(line) = spelling(how, &line?) else { continue };
        match wanted.get_mut(&line) {
            Some(count @ 1..) => *count -= 1,
            _ => extra.extend((extra.len() < MOST_SHOWN).then_some(line)),
        }
    }
    Ok([wanted.into_iter().filter(|line| line.1 > 0).map(|line| line.0).take(MOST_SHOWN).collect(), extra])
}

fn unpaired(answer: &mut dyn Read, output: &mut dyn Read, passes: Passes) -> io::Result<[Vec<Line>; 2]> {
    let mut counting = |text: &mut dyn Read| {
        let mut kept = Vec::new();
        for line in lines(text) {
            let line = line?;
            kept.extend((!passes(b"", &line)?).then_some(line));
            if kept.len() > MOST_PAIRED {
                break;
            }
        }
        kept.sort();
        io::Result::Ok(kept)
    };
    let (wanted, printed) = (counting(answer)?, counting(output)?);
    if wanted.len() > MOST_PAIRED {
        let why = format!(
            "with a tolerance, `any_order` takes answers of {MOST_PAIRED} lines; use kind = \"tokens\""
        );
        return Err(io::Error::new(io::ErrorKind::Unsupported, why));
    }
    // An output that was cut short has too many lines, but may have the one that seems to be missing.
    let is_cut = printed.len() > MOST_PAIRED;
    let mut partners = vec![None; printed.len()];
    let mut fits = |a: usize, b: usize| passes(&wanted[a], &printed[b]);
    for (at, line) in wanted.iter().enumerate() {
        if !pair(at, &mut partners, &mut vec![false; printed.len()], &mut fits)? && !is_cut {
            return Ok([vec![line.clone()], Vec::new()]);
        }
    }
    let free = printed.into_iter().zip(partners).filter(|line| line.1.is_none());
    Ok([Vec::new(), free.map(|line| line.0).collect()])
}

/// Gives the answer's line `at` a partner, moving others to new partners where it must.
pub fn pair(
    at: usize,
    partners: &mut [Option<usize>],
    tried: &mut [bool],
    fits: &mut dyn FnMut(usize, usize) -> io::Result<bool>,
) -> io::Result<bool> {
    for takes_from_others in [false, true] {
        for other in 0..partners.len() {
            if partners[other].is_some() == takes_from_others && !tried[other] && fits(at, other)? {
                tried[other] = true;
                if partners[other].map_or(Ok(true), |rival| pair(rival, partners, tried, fits))? {
                    partners[other] = Some(at);
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}
