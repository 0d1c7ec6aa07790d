//! A comparison with earlier results, for people.

use std::io::{self, Write};

use super::table::{BAD, Cell, DIM, Table};
use crate::results::change::Change;
use crate::results::counts::CountComparison;
use crate::text::count;

/// The rest are in the JSON.
const SHOWN: usize = 200;

pub const HEADINGS: [&str; 5] = ["change", "solution", "case", "old", "new"];

/// Regressions first.
pub fn lines(changes: &[Change]) -> impl Iterator<Item = (bool, [String; 5])> {
    let (regressions, others) = (
        changes.iter().filter(|change| change.regression),
        changes.iter().filter(|change| !change.regression),
    );
    regressions.chain(others).take(SHOWN).map(|change| {
        let (solution, case) =
            (format!("{}/{}", change.problem, change.solution), change.case.clone().unwrap_or_default());
        (
            change.regression,
            [change.kind.word().into(), solution, case, change.old.clone(), change.new.clone()],
        )
    })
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
        let mut table = Table::new(HEADINGS);
        for (is_regression, [kind, rest @ ..]) in lines(changes) {
            table.row(
                [Cell::styled(kind, if is_regression { BAD } else { DIM })]
                    .into_iter()
                    .chain(rest.map(Cell::from)),
            );
        }
        table.write(out)?;
    }
    writeln!(out, "{}", summary(changes))
}
