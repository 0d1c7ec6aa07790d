//! Short phrases about a result or a student that every format shares.

use crate::model::verdict::Verdict;
use crate::results::class::{Class, LateOf, Student};
use crate::results::class::{LateCharge, LatePeriod};
use crate::results::document::{CaseResult, Document, SolutionResult};
use crate::results::missing_modules::module_lacked_by;
use crate::scoring::gradebook::{Breakdown, Row};
use crate::text::units::Bytes;
use crate::text::{count, one_line, show_points};

pub fn memory(kib: u64) -> String {
    Bytes(kib.saturating_mul(1024)).to_string()
}

pub fn score(score: Option<f64>) -> String {
    score.map(show_points).unwrap_or_default()
}

/// A message's first line, safe to show.
pub fn first_line(text: &str) -> String {
    one_line(text.lines().next().unwrap_or_default())
}

/// One line: the deciding case and its message, or why nothing ran.
pub fn headline(result: &SolutionResult) -> String {
    match result.deciding_case() {
        Some(case) => case_headline(case),
        None => format!("{}: {}", result.verdict, reason(result)),
    }
}

pub fn case_headline(case: &CaseResult) -> String {
    format!("{} on {}: {}", case.verdict, one_line(&case.case), first_line(&case.message))
}

/// The reason for a verdict that no case decided.
fn reason(result: &SolutionResult) -> String {
    let has_own = !result.message.is_empty() && result.verdict != Verdict::Ce;
    if has_own { first_line(&result.message) } else { result.verdict.meaning().into() }
}

pub fn remarks(row: &Row, document: &Document) -> Vec<String> {
    [remarks_with(row, document, |_| true), row.breakdown.unmarked.clone()].concat()
}

/// Without what only waits for a marker.
pub fn remarks_for_staff(row: &Row, document: &Document) -> Vec<String> {
    remarks_with(row, document, |_| true).into_iter().chain(way_to_settle(row)).collect()
}

/// Which file was judged needs no attention where it passed.
pub fn remarks_to_heed(row: &Row, document: &Document) -> Vec<String> {
    remarks_with(row, document, |result| result.verdict != Verdict::Ac)
        .into_iter()
        .chain(way_to_settle(row))
        .collect()
}

fn way_to_settle(row: &Row) -> Option<String> {
    (row.needs_decision() && row.automatic.is_none())
        .then(|| "put that right and grade again, or give an `override` in the marks".into())
}

fn remarks_with(row: &Row, document: &Document, tells_choice: fn(&SolutionResult) -> bool) -> Vec<String> {
    let unscored = row.judged(document).filter(|result| result.score.is_none());
    let unscored = unscored.map(|result| {
        let settled = if document.is_settled(result) { " (settled by the override)" } else { "" };
        let why = if result.verdict == Verdict::Skip { reason(result) } else { headline(result) };
        format!("{}: {why}{settled}", result.problem)
    });
    let chosen = row.judged(document).filter(|result| !result.choice.is_empty() && tells_choice(result));
    let chosen = chosen.map(|result| format!("{}: {}", result.problem, result.choice));
    let ruled = row.judged(document).flat_map(|result| result.rule_notes.clone());
    let unstable = row.judged(document).filter_map(instability);
    let lacking = row.judged(document).filter_map(|result| {
        Some(format!("{}: the module `{}` is not installed", result.problem, module_lacked_by(result)?))
    });
    let of_results = chosen.chain(lacking).chain(unscored).chain(ruled).chain(unstable);
    row.student.attention.iter().cloned().chain(of_results).chain(row.breakdown.lacking.clone()).collect()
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

/// Such as "at 10% a day, and at most 50%".
pub fn late_terms(class: &Class, charge: LateCharge, breakdown: &Breakdown) -> String {
    let amount = match charge.is_points {
        true => {
            format!("{} point{}", show_points(charge.amount), if charge.amount == 1.0 { "" } else { "s" })
        }
        false => format!("{}%", show_points(charge.amount * 100.0)),
    };
    let per = match charge.per {
        LatePeriod::Day => "a day",
        LatePeriod::Hour => "an hour",
        LatePeriod::Once => "once",
    };
    let of = if class.late_of == LateOf::Earned && !charge.is_points { " of the points earned" } else { "" };
    let cap = class.late_cap.filter(|_| breakdown.is_capped);
    let cap = cap.map(|cap| format!(", and at most {}%", show_points(cap * 100.0)));
    format!("at {amount} {per}{of}{}", cap.unwrap_or_default())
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

/// A student's name, with their id where that says more. It is safe to show.
pub fn who(student: &Student) -> String {
    one_line(&if student.id == student.name || student.id.is_empty() {
        student.name.clone()
    } else {
        format!("{} ({})", student.name, student.id)
    })
}
