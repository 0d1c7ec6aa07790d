//! Whether a solution got what it was supposed to get.

use crate::model::expect::{Expectation, Rule, either};
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::text::show_points;

/// Why `result` falls short, if it does. With only some cases run, a failure that the others
/// might have shown is not demanded.
pub fn unmet(expected: &Expectation, result: &SolutionResult, all_cases: bool) -> Option<String> {
    let excused = !all_cases && result.verdict == Verdict::Ac && expected.verdicts != [Verdict::Ce];
    if !expected.verdicts.contains(&result.verdict) && !excused {
        return Some(format!("expected {}", expected.label));
    }
    expected.rules.iter().find_map(|rule| unmet_rule(rule, result, all_cases))
}

fn unmet_rule(rule: &Rule, result: &SolutionResult, all_cases: bool) -> Option<String> {
    let cases =
        || result.cases.iter().filter(|case| case.verdict != Verdict::Skip && rule.covers(&case.case));
    let allows = |verdicts: &[Verdict], verdict| verdicts.is_empty() || verdicts.contains(&verdict);
    if let Some(case) = cases().find(|case| !allows(&rule.permitted, case.verdict)) {
        return Some(format!(
            "{} on {}, where only {} is permitted",
            case.verdict,
            case.case,
            either(&rule.permitted)
        ));
    }
    if !all_cases {
        return None;
    }
    if !rule.required.is_empty() && !cases().any(|case| rule.required.contains(&case.verdict)) {
        return Some(format!("expected {} on some case", either(&rule.required)));
    }
    if !allows(&rule.graded, result.package_verdict.unwrap_or(result.verdict)) {
        return Some(format!("expected the package's graders to give {}", either(&rule.graded)));
    }
    if let Some(text) = &rule.message
        && !cases().filter_map(|case| case.detail.as_ref()).any(|detail| detail.checker.contains(text))
    {
        return Some(format!("expected the validator to say `{text}`"));
    }
    let (low, high) = rule.score?;
    let scores: Vec<f64> = match &rule.scope {
        None => result.score.into_iter().collect(),
        // Samples earn nothing, so the whole score is that of `secret`.
        Some(scope) if scope.is_match("secret") => result.score.into_iter().collect(),
        Some(scope) => {
            let groups = result.groups.iter().map(|group| (&group.group, group.score));
            let cases = result.cases.iter().map(|case| (&case.case, case.score));
            groups.chain(cases).filter(|(name, _)| scope.is_match(name)).map(|(_, score)| score).collect()
        }
    };
    let outside = scores.into_iter().find(|score| !(low - 1e-6..=high + 1e-6).contains(score))?;
    Some(format!("scored {}, outside {} to {}", show_points(outside), show_points(low), show_points(high)))
}
