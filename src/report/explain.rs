//! Why a solution failed, as plain text that every format shares.

use std::fmt::Write;

use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, SolutionResult};
use crate::text::units::{Bytes, show_millis};
use crate::text::{one_line, printable, show_points};

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Staff,
    Student,
}

pub fn memory(kib: u64) -> String {
    Bytes(kib.saturating_mul(1024)).to_string()
}

pub fn score(score: Option<f64>) -> String {
    score.map(show_points).unwrap_or_default()
}

/// For XML, of text that is already printable.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Someone else's text, fenced off line by line.
pub fn quote(text: &str) -> String {
    printable(text).lines().flat_map(|line| ["  | ", line, "\n"]).collect()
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

/// What follows the headline.
pub fn evidence(result: &SolutionResult) -> String {
    match result.deciding_case() {
        Some(case) => case_evidence(case, Reader::Staff),
        None => build_evidence(result),
    }
}

pub fn build_evidence(result: &SolutionResult) -> String {
    let shown = if result.verdict == Verdict::Ce {
        &result.message
    } else {
        result.message.split_once('\n').map_or("", |split| split.1)
    };
    quote(shown) + &hint(&result.hint)
}

fn hint(hint: &str) -> String {
    if hint.is_empty() { String::new() } else { format!("  hint: {}\n", one_line(hint)) }
}

/// The excerpts of one case. Of a hidden case a student gets nothing.
pub fn case_evidence(case: &CaseResult, reader: Reader) -> String {
    if case.hidden && reader == Reader::Student {
        return String::new();
    }
    let mut text = quote(case.message.split_once('\n').map_or("", |split| split.1));
    if case.reruns > 0 {
        let _ = writeln!(
            text,
            "  its time was in doubt, so it was run again alone; its best time was {}",
            show_millis(case.cpu_ms)
        );
    }
    let Some(detail) = &case.detail else { return text };
    let for_staff = if reader == Reader::Staff { detail.checker.as_str() } else { "" };
    let has_answer = detail.diff.lines().any(|line| !line.starts_with('+'));
    let sections = [
        ("input", detail.input.as_str()),
        (if has_answer { "difference (- expected, + printed)" } else { "printed" }, &detail.diff),
        ("conversation (< interactor, > solution)", &detail.transcript),
        ("the checker's note", for_staff),
        ("standard error", &detail.stderr),
        ("an optimal plan", if case.verdict == Verdict::Wa { &detail.plan } else { "" }),
    ];
    for (title, body) in sections.into_iter().filter(|section| !section.1.is_empty()) {
        let _ = write!(text, "  {title}:\n{}", quote(body));
    }
    text + &hint(&detail.hint)
}
