//! Comparing the rows of a query: a row is a line, with `|` between its cells.

use std::cmp::Ordering;
use std::io;

use super::any_order::{MOST_PAIRED, pair};
use super::difference::Difference;
use super::number;
use crate::model::judging::{Comparison, Tolerance};
use crate::text::{count, excerpt, revealed};

/// Sums differ by this much with the order of their terms, and so between versions of SQLite.
const ROUNDING: Tolerance =
    Tolerance { absolute: 0.0, relative: 1e-12, exact_integers: false, reject_nan: true };
const SHOWN_ROWS: usize = 8;

fn rows(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty()).collect()
}

/// `\|` is part of a cell.
fn cells(row: &str) -> impl Iterator<Item = &str> {
    let mut before = '|';
    row.split(move |c| std::mem::replace(&mut before, c) != '\\' && c == '|')
}

/// Text that would read as a fraction stands in quotes.
fn unquoted(cell: &str) -> &str {
    let inner = cell.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    inner.filter(|inner| inner.is_empty() || value(inner).is_some()).unwrap_or(cell)
}

/// `007` and `+1` are text.
fn value(cell: &str) -> Option<f64> {
    match cell.strip_prefix('-').unwrap_or(cell).as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9', ..] => cell.parse().ok(),
        _ => None,
    }
}

fn is_same_cell(how: &Comparison, wanted: &str, given: &str) -> bool {
    let is_text = unquoted(wanted) != wanted && how.tolerance.is_none();
    let (wanted, given) = (unquoted(wanted), unquoted(given));
    if wanted == given || (how.ignore_case && wanted.eq_ignore_ascii_case(given)) {
        return true;
    }
    let within =
        |tolerance: &Tolerance| number::matches(wanted.as_bytes(), given.as_bytes(), tolerance) == Some(true);
    let are_integers = [wanted, given].iter().all(|cell| cell.parse::<i128>().is_ok());
    !is_text
        && value(wanted).and(value(given)).is_some()
        && (how.tolerance.iter().any(within) || (!are_integers && within(&ROUNDING)))
}

fn is_same_row(how: &Comparison, wanted: &str, given: &str) -> bool {
    wanted == given
        || (cells(wanted).count() == cells(given).count()
            && cells(wanted).zip(cells(given)).all(|(a, b)| is_same_cell(how, a, b)))
}

fn order(how: &Comparison, a: &str, b: &str) -> Ordering {
    fn letters(cell: &str, ignores_case: bool) -> impl Iterator<Item = u8> {
        cell.bytes().map(move |byte| if ignores_case { byte.to_ascii_lowercase() } else { byte })
    }
    let of_cells = |(a, b): (&str, &str)| match [a, b].map(|cell| value(unquoted(cell))) {
        [Some(a), Some(b)] => a.total_cmp(&b),
        [None, None] => letters(a, how.ignore_case).cmp(letters(b, how.ignore_case)),
        [a, b] => a.is_some().cmp(&b.is_some()),
    };
    let first = cells(a).zip(cells(b)).map(of_cells).find(|order| order.is_ne());
    first.unwrap_or_else(|| cells(a).count().cmp(&cells(b).count()))
}

/// A row of the answer that no given row stands for, whatever their order.
fn lacked<'a>(how: &Comparison, wanted: &[&'a str], given: &[&str]) -> io::Result<Option<&'a str>> {
    let (mut wanted, mut given) = (wanted.to_vec(), given.to_vec());
    wanted.sort_by(|a, b| order(how, a, b));
    given.sort_by(|a, b| order(how, a, b));
    let mut rest = given.iter();
    let unmet = wanted.iter().find(|row| !rest.any(|other| is_same_row(how, row, other))).copied();
    if unmet.is_none() || wanted.len().max(given.len()) > MOST_PAIRED {
        return Ok(unmet);
    }
    // Numbers that are close enough may sort differently.
    let mut partners = vec![None; given.len()];
    let mut fits = |a: usize, b: usize| Ok(is_same_row(how, wanted[a], given[b]));
    for (at, row) in wanted.iter().enumerate() {
        if !pair(at, &mut partners, &mut vec![false; given.len()], &mut fits)? {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

pub fn first_difference(how: &Comparison, answer: &[u8], output: &[u8]) -> io::Result<Option<Difference>> {
    let (answer, output) = (String::from_utf8_lossy(answer), String::from_utf8_lossy(output));
    let (wanted, given) = (rows(&answer), rows(&output));
    let same = wanted.iter().zip(&given).take_while(|(a, b)| is_same_row(how, a, b)).count();
    if same == wanted.len() && same == given.len() {
        return Ok(None);
    }
    let (lacked, show) = (lacked(how, &wanted, &given)?, |text: &str| excerpt(text.as_bytes(), 100, 1));
    let widths = wanted.first().zip(given.first()).map(|(a, b)| (cells(a).count(), cells(b).count()));
    let message = match (widths, lacked) {
        (_, None) if wanted.len() == given.len() && how.any_order => return Ok(None),
        (_, None) if wanted.len() == given.len() => {
            format!("the rows are right, but from row {} on their order is not", same + 1)
        }
        (Some((a, b)), _) if a != b => format!("expected {}, got {b}", count(a, "column")),
        _ if wanted.len() != given.len() => {
            format!("expected {}, got {}", count(wanted.len(), "row"), given.len())
        }
        (_, Some(row)) if how.any_order => format!("in any order, there is no row `{}`", show(row)),
        _ => {
            let mut pairs = (1..).zip(cells(wanted[same]).zip(cells(given[same])));
            match pairs.find(|(_, (a, b))| !is_same_cell(how, a, b)) {
                Some((at, (a, b))) => {
                    format!("row {}, column {at}: expected `{}`, got `{}`", same + 1, show(a), show(b))
                }
                None => format!(
                    "row {}: expected `{}`, got `{}`",
                    same + 1,
                    show(wanted[same]),
                    show(given[same])
                ),
            }
        }
    };
    let start = if how.any_order { 0 } else { same.saturating_sub(2) };
    let table = |mark: char, rows: &[&str]| {
        let more = rows.len().saturating_sub(start + SHOWN_ROWS);
        let ended = |row: &str| if row.ends_with(' ') { format!("{}|", show(row)) } else { show(row) };
        let shown = rows.iter().skip(start).take(SHOWN_ROWS).map(|row| revealed(&ended(row)));
        let end = (more > 0).then(|| format!("… and {}", count(more, "more row")));
        String::from_iter(
            shown
                .chain(end)
                .chain(rows.is_empty().then(|| "(no rows)".into()))
                .map(|row| format!("{mark}{row}\n")),
        )
    };
    Ok(Some(Difference { diff: table('-', &wanted) + &table('+', &given), ..Difference::plain(&message) }))
}
