//! Which cases catch each wrong solution.

use std::collections::BTreeMap;

use crate::model::verdict::Verdict;
use crate::results::check::{ProblemCheck, SolutionCheck};
use crate::results::document::SolutionResult;
use crate::text::listed;

pub(super) fn solution_check(result: SolutionResult) -> SolutionCheck {
    let caught_by =
        result.cases.iter().filter(|case| case.verdict.is_failure()).map(|case| case.case.clone()).collect();
    let message = result.deciding_case().map_or(&result.message, |case| &case.message).clone();
    SolutionCheck {
        solution: result.solution,
        verdict: result.verdict,
        unexpected: result.unexpected,
        message,
        caught_by,
    }
}

/// A warning for each case without which a wrong solution would be accepted.
pub(super) fn caught_by_one_case(check: &ProblemCheck) -> Vec<String> {
    let mut by_case: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for wrong in check.solutions.iter().filter(|it| it.unexpected.is_none() && it.verdict != Verdict::Je) {
        if let ([only], 2..) = (&wrong.caught_by[..], check.cases) {
            by_case.entry(only).or_default().push(&wrong.solution);
        }
    }
    let warning = |(case, wrong): (&str, Vec<&str>)| {
        format!("only the case {case} catches {}; add another like it", listed(wrong.iter()))
    };
    by_case.into_iter().map(warning).collect()
}
