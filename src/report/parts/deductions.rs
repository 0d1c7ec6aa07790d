//! What rules cost a solution, in words.

use std::collections::BTreeMap;

use crate::results::document::{Deduction, Document, SolutionResult};
use crate::text::{count, one_line, printable, show_points};

/// A solution's deductions and rule notes, as whole lines that are safe to show. Empty where it has none.
pub fn explained(result: &SolutionResult) -> String {
    let notes = result.rule_notes.iter().map(|note| format!("Note: {}\n", one_line(note)));
    result.deductions.iter().map(explain).chain(notes).collect()
}

fn cost(points: f64) -> String {
    if points == 0.0 { "0".into() } else { format!("-{}", show_points(points)) }
}

pub fn explain(Deduction { rule, points, file, line, message }: &Deduction) -> String {
    let place = file.as_ref().zip(*line).map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
    let start = one_line(&format!("{} for the rule `{rule}`: {place}", cost(*points)));
    format!("{} {}\n", start.trim_end(), printable(message).replace('\n', "\n  | "))
}

/// A solution's deductions on one line, for a table.
pub fn summary(result: &SolutionResult) -> Option<String> {
    let each = result.deductions.iter().map(|taken| format!("{} for `{}`", cost(taken.points), taken.rule));
    Some(Vec::from_iter(each).join("; ")).filter(|text| !text.is_empty())
}

/// For each rule that anyone broke, how many did.
pub fn tally(document: &Document) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for result in &document.results {
        result
            .deductions
            .iter()
            .for_each(|taken| *counts.entry((&result.problem, &taken.rule)).or_default() += 1);
    }
    let line = |((problem, rule), number)| {
        one_line(&format!("{problem}: {} broke `{rule}`", count(number, "student")))
    };
    counts.into_iter().map(line).collect()
}
