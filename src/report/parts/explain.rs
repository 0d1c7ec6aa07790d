//! Short phrases about a result that every format shares.

use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::text::units::Bytes;
use crate::text::{one_line, show_points};

pub fn memory(kib: u64) -> String {
    Bytes(kib.saturating_mul(1024)).to_string()
}

pub fn score(score: Option<f64>) -> String {
    score.map(show_points).unwrap_or_default()
}

/// One line: the deciding case and its message, or why nothing ran.
pub fn headline(result: &SolutionResult) -> String {
    let first_line = |text: &str| one_line(text.lines().next().unwrap_or_default());
    match result.deciding_case() {
        Some(case) => format!("{} on {}: {}", case.verdict, one_line(&case.case), first_line(&case.message)),
        None if result.message.is_empty() || result.verdict == Verdict::Ce => {
            format!("{}: {}", result.verdict, result.verdict.meaning())
        }
        None => format!("{}: {}", result.verdict, first_line(&result.message)),
    }
}
