//! Counts of instructions, for people.

use std::io::{self, Write};

use super::table::write_table;
use crate::results::counts::CountComparison;
use crate::results::document::{Document, SolutionResult};
use crate::text::one_line;
use crate::text::units::{show_growth, show_instructions};

pub const HEADINGS: [&str; 5] = ["solution", ">cases", ">old instructions", ">new instructions", ">change"];
pub const SOLUTION_HEADINGS: [&str; 3] = ["solution", ">instructions", "note"];

/// A solution's instructions, which are blank unless every case has a count.
pub fn total(result: &SolutionResult) -> String {
    result.instructions().map(show_instructions).unwrap_or_default()
}

pub fn why_missing(result: &SolutionResult) -> Option<String> {
    (!result.not_counted.is_empty()).then(|| format!("not counted: {}", result.not_counted.join("; ")))
}

/// A row for each solution's count; none for a run that was not asked to count.
pub fn of_solutions(document: &Document) -> impl Iterator<Item = [String; 3]> {
    let line = |result: &SolutionResult| {
        [result.full_label(), total(result), why_missing(result).unwrap_or_default()]
    };
    document.results.iter().map(line).filter(|[_, total, note]| !total.is_empty() || !note.is_empty())
}

pub fn lines(comparison: &CountComparison) -> impl Iterator<Item = [String; 5]> {
    comparison.totals.iter().map(|total| {
        [
            format!("{}/{}", total.problem, total.solution),
            total.cases.to_string(),
            show_instructions(total.old),
            show_instructions(total.new),
            show_growth(total.old, total.new),
        ]
    })
}

pub fn write(comparison: &CountComparison, out: &mut dyn Write) -> io::Result<()> {
    if !comparison.totals.is_empty() {
        write_table(HEADINGS, lines(comparison), out)?;
    }
    comparison.notes.iter().try_for_each(|note| writeln!(out, "{}", one_line(note)))?;
    writeln!(out)
}
