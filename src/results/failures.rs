//! A solution's failures, by what they have in common.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::document::{CaseResult, SolutionResult};
use crate::model::verdict::Verdict;

/// What a failure has in common with others of its kind.
#[derive(PartialEq, Eq, Hash)]
pub struct Symptom {
    verdict: Verdict,
    message: String,
    /// For a crash, the line of standard error that tells most.
    said: String,
}

/// A line without its quotes, places and numbers.
fn shape(line: &str) -> Cow<'_, str> {
    static PARTICULARS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"`[^`]*`|'[^']*'|"[^"]*"|^at .*?: |\b0x\w+|-?\d+(\.\d+)?"#).ok());
    PARTICULARS.as_ref().map_or(line.into(), |particulars| particulars.replace_all(line, ""))
}

impl Symptom {
    pub fn of(verdict: Verdict, message: &str, stderr: &str) -> Self {
        let line = message.lines().next().unwrap_or_default();
        let message = match verdict {
            Verdict::Tle | Verdict::Mle | Verdict::Ole => String::new(),
            _ if line.contains("exited with") || line.contains("signal") => line.into(),
            _ => shape(line).into(),
        };
        // A traceback is indented, and its cause is not.
        let mut plain = stderr.lines().filter(|line| line.starts_with(|c: char| !c.is_whitespace()));
        let said = if stderr.starts_with("Traceback") { plain.next_back() } else { plain.next() };
        Self {
            verdict,
            message,
            said: shape(said.filter(|_| verdict == Verdict::Re).unwrap_or_default()).into(),
        }
    }
}

/// The failures that are not known ones. The largest group comes first.
pub fn grouped(result: &SolutionResult) -> Vec<Vec<&CaseResult>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for case in result.cases.iter().filter(|case| case.verdict.is_failure() && !case.known_failure) {
        let stderr = case.detail.as_ref().map_or("", |detail| &detail.stderr);
        let place = *places.entry(Symptom::of(case.verdict, &case.message, stderr)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(case);
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}
