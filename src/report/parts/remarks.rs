//! What the teacher should know about one student's row.

use super::explain::headline;
use crate::results::class::{Class, LateOf, Student};
use crate::results::document::{Document, SolutionResult};
use crate::scoring::gradebook::Row;
use crate::scoring::total::Breakdown;
use crate::text::{count, show_points};

pub fn remarks(row: &Row, document: &Document) -> Vec<String> {
    let unscored = row.judged(document).filter(|result| result.score.is_none());
    let unscored = unscored.map(|result| {
        let settled = if document.is_settled(result) { " (settled by the override)" } else { "" };
        format!("{}: {}{settled}", result.problem, headline(result).trim_start_matches("SKIP: "))
    });
    let chosen = row.judged(document).filter(|result| !result.choice.is_empty());
    let chosen = chosen.map(|result| format!("{}: {}", result.problem, result.choice));
    let ruled = row.judged(document).flat_map(|result| result.rule_notes.clone());
    row.student
        .attention
        .iter()
        .cloned()
        .chain(chosen)
        .chain(unscored)
        .chain(ruled)
        .chain(row.judged(document).filter_map(instability))
        .chain(row.breakdown.lacking.clone())
        .collect()
}

pub fn instability(result: &SolutionResult) -> Option<String> {
    let cases = Some(result.unstable.join(", ")).filter(|cases| !cases.is_empty())?;
    Some(format!("{}: unstable, since a second run changed the verdict on {cases}", result.problem))
}

/// "late by 2 hours", or as much of that as is known.
pub fn lateness(student: &Student) -> Option<String> {
    let by = match (student.marks.days_late, student.late_seconds) {
        (Some(days), _) => show_days(days),
        (None, Some(seconds)) => show_span(seconds),
        (None, None) => return student.late.then(|| "late".into()),
    };
    student.late.then(|| format!("late by {by}"))
}

/// What follows "at 10% a day".
pub fn late_terms(class: &Class, breakdown: &Breakdown) -> String {
    let of = if class.late_of == LateOf::Earned { " of the points earned" } else { "" };
    match class.late_cap.filter(|_| breakdown.is_capped) {
        Some(cap) => format!("{of}, and at most {}%", show_points(cap * 100.0)),
        None => of.into(),
    }
}

pub fn show_days(days: f64) -> String {
    format!("{} day{}", show_points(days), if days == 1.0 { "" } else { "s" })
}

fn show_span(seconds: u64) -> String {
    let parts = [(seconds / 86_400, "day"), (seconds / 3600 % 24, "hour"), (seconds / 60 % 60, "minute")];
    let parts = Vec::from_iter(
        parts.iter().filter(|part| part.0 > 0).map(|&(number, unit)| count(number as usize, unit)),
    );
    match seconds % 86_400 {
        _ if parts.is_empty() => count(seconds as usize, "second"),
        // Those seconds begin another day.
        1..60 => format!("just over {}", parts.join(" ")),
        _ => parts.join(" "),
    }
}
