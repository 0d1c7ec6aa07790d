//! A comparison with earlier results, for people.

use std::collections::HashSet;
use std::io::{self, Write};

use super::table::{BAD, Cell, DIM, write_table};
use crate::results::change::Change;
use crate::results::counts::CountComparison;
use crate::text::{count, listed, one_line};

/// The changes that a table lists. The rest are in the JSON.
const SHOWN: usize = 200;
const IN_HEADLINE: usize = 3;

pub const HEADINGS: [&str; 5] = ["change", "solution", "case", "old", "new"];

/// A row for each change, with whether it is a regression. Regressions come first.
pub fn lines(changes: &[Change]) -> impl Iterator<Item = (bool, [String; 5])> {
    let (regressions, others): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.regression);
    regressions.into_iter().chain(others).take(SHOWN).map(|change| {
        let (solution, case) = (format!("{}/{}", change.problem, change.solution), listed(change.shown_by()));
        (
            change.regression,
            [change.kind.word().into(), solution, case, change.old.clone(), change.new.clone()],
        )
    })
}

/// The line that a report starts with, if anything regressed.
pub fn headline(changes: &[Change]) -> Option<String> {
    let regressions = Vec::from_iter(changes.iter().filter(|change| change.regression));
    let alike =
        regressions.chunk_by(|a, b| (&a.problem, &a.solution, a.kind) == (&b.problem, &b.solution, b.kind));
    let phrase = |alike: &[&Change]| {
        let (first, mut seen) = (alike[0], HashSet::new());
        let cases =
            listed(alike.iter().flat_map(|change| change.shown_by()).filter(|case| seen.insert(*case)));
        let on = if cases.is_empty() { "" } else { " on " };
        format!("{}/{}: {}{on}{cases}", first.problem, first.solution, first.kind.word())
    };
    let mut phrases = Vec::from_iter(alike.map(phrase));
    if phrases.len() > IN_HEADLINE {
        let rest = phrases.drain(IN_HEADLINE..).count();
        phrases.push(format!("and {rest} more"));
    }
    (!phrases.is_empty()).then(|| one_line(&format!("Regression in {}.", phrases.join("; "))))
}

pub fn write_headline(changes: &[Change], out: &mut dyn Write) -> io::Result<()> {
    headline(changes).iter().try_for_each(|line| writeln!(out, "{BAD}{line}{BAD:#}\n"))
}

pub fn summary(changes: &[Change]) -> String {
    let regressions = changes.iter().filter(|change| change.regression).count();
    let cut = if changes.len() > SHOWN { format!("; the first {SHOWN} are shown") } else { String::new() };
    match changes.len() {
        0 => "No change beyond noise.".into(),
        all => format!(
            "{}, {}{cut}.",
            count(regressions, "regression"),
            count(all - regressions, "other change")
        ),
    }
}

pub fn write(changes: &[Change], counts: Option<&CountComparison>, out: &mut dyn Write) -> io::Result<()> {
    counts.into_iter().try_for_each(|counts| super::counts::write(counts, out))?;
    if !changes.is_empty() {
        let rows = lines(changes).map(|(is_regression, [kind, rest @ ..])| {
            [Cell::styled(kind, if is_regression { BAD } else { DIM })]
                .into_iter()
                .chain(rest.map(Cell::from))
        });
        write_table(HEADINGS, rows, out)?;
    }
    writeln!(out, "{}", summary(changes))
}
