//! Holding a solution to its `known_failures`: it fails those cases, and no other.

use std::collections::BTreeSet;

use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::text::listed;

/// Marks the known failures, lets a new one give the verdict, and says what was not expected.
pub fn settle(known: &BTreeSet<String>, result: &mut SolutionResult) -> Option<String> {
    result.cases.iter_mut().for_each(|case| case.known_failure = known.contains(&case.case));
    if result.verdict == Verdict::Ce {
        return Some("expected it to compile".into());
    }
    let failed =
        Vec::from_iter(result.cases.iter().filter(|case| case.verdict.is_failure() && !case.known_failure));
    let passed =
        Vec::from_iter(result.cases.iter().filter(|case| case.verdict == Verdict::Ac && case.known_failure));
    result.verdict = failed.first().map_or(result.verdict, |case| case.verdict);
    let parts = [("newly fails", failed), ("remove from known_failures, since it passes", passed)];
    let parts = parts.iter().filter(|(_, cases)| !cases.is_empty());
    let parts = parts.map(|(what, cases)| format!("{what}: {}", listed(cases.iter().map(|case| &case.case))));
    Some(Vec::from_iter(parts).join("; ")).filter(|why| !why.is_empty())
}
