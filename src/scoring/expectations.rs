//! Whether a solution got what it was supposed to get.

use std::collections::BTreeSet;
use std::path::Path;

use crate::model::expect::{Expectation, Rule, either};
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::text::{listed, show_points};

/// Why `result` falls short, if it does. With only some cases run, a failure that the others
/// might have shown is not demanded.
pub fn unmet(expected: &Expectation, result: &SolutionResult, all_cases: bool) -> Option<String> {
    let excused = !all_cases && result.verdict == Verdict::Ac && expected.verdicts != [Verdict::Ce];
    if !expected.verdicts.contains(&result.verdict) && !excused {
        return Some(format!("expected {}", expected.label));
    }
    let in_groups =
        expected.groups.iter().find_map(|(name, wanted)| unmet_group(name, wanted, result, all_cases));
    in_groups.or_else(|| expected.rules.iter().find_map(|rule| unmet_rule(rule, result, all_cases)))
}

fn unmet_group(name: &str, wanted: &[Verdict], result: &SolutionResult, all_cases: bool) -> Option<String> {
    let cases = result.cases.iter().filter(|case| Path::new(&case.case).starts_with(name));
    let got = Verdict::of_solution(cases.clone().map(|case| case.verdict));
    let is_excused = got == Verdict::Skip || (got == Verdict::Ac && !all_cases);
    let first = cases.clone().find(|case| case.verdict == got && got.is_failure());
    let place = first.map(|case| format!(" on {}", case.case)).unwrap_or_default();
    (!wanted.contains(&got) && !is_excused)
        .then(|| format!("expected {} in {name}, got {got}{place}", either(wanted)))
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
        Some(scope) if !scope.is_match("secret") => {
            let groups = result.groups.iter().map(|group| (&group.group, group.score));
            let cases = result.cases.iter().map(|case| (&case.case, case.score));
            groups.chain(cases).filter(|(name, _)| scope.is_match(name)).map(|(_, score)| score).collect()
        }
        // Samples earn nothing, so the whole score is that of `secret`.
        _ => result.score.into_iter().collect(),
    };
    let outside = scores.into_iter().find(|score| !(low - 1e-6..=high + 1e-6).contains(score))?;
    if high - low < 0.011 {
        return Some(format!(
            "scored {}, expected {}",
            show_points(outside),
            show_points(low.midpoint(high))
        ));
    }
    Some(format!("scored {}, outside {} to {}", show_points(outside), show_points(low), show_points(high)))
}

/// Holds a solution to its `known_failures`: it fails those cases, and no other. Marks them, lets a new
/// failure give the verdict, and says what was not expected.
pub fn settle_known_failures(known: &BTreeSet<String>, result: &mut SolutionResult) -> Option<String> {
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

#[cfg(test)]
mod tests {
    use globset::{Glob, GlobSet};

    use super::Verdict::*;
    use super::*;
    use crate::model::group::Group;
    use crate::results::document::Detail;
    use crate::scoring::Scorer;
    use crate::scoring::fixtures::{judged, problem};

    /// Two groups of two cases, each case worth 25.
    fn result(verdicts: &str) -> SolutionResult {
        let group = |name: &str| (Group::new(name.into(), 0), 2);
        let problem = problem(vec![(Group::root(), 0), group("secret/small"), group("secret/large")]);
        let mut result = judged(&problem, verdicts);
        Scorer::new(&problem).score(&mut result);
        let detail = Detail { checker: "the path is too long".into(), ..Detail::default() };
        result.cases[3].detail = Some(detail.into());
        result
    }

    fn within(glob: &str) -> Rule {
        let scope = GlobSet::builder().add(Glob::new(glob).unwrap()).build().unwrap();
        Rule { scope: Some(scope), ..Rule::default() }
    }

    #[test]
    fn a_failure_is_demanded_only_when_every_case_was_run() {
        // Whether it is met with all cases, and with some.
        for (wanted, verdicts, met) in [
            (&[Ac][..], "AC AC AC AC", [true, true]),
            (&[Ac], "AC WA AC AC", [false, false]),
            (&[Tle, Mle], "AC MLE WA AC", [true, true]),
            (&[Tle], "AC WA TLE AC", [false, false]),
            (&[Wa], "AC AC AC AC", [false, true]),
            (&[Ce], "AC AC AC AC", [false, false]),
        ] {
            let (expected, result) = (Expectation::one_of(wanted.to_vec()), result(verdicts));
            assert_eq!(
                [true, false].map(|all| unmet(&expected, &result, all).is_none()),
                met,
                "{wanted:?} {verdicts}"
            );
        }
    }

    #[test]
    fn a_packages_rule_holds_the_cases_in_its_scope() {
        let (small, large) = (|| within("secret/small"), || within("secret/large"));
        let result = result("AC AC AC TLE");
        // Words of the reason, or none where the rule is met.
        for (rule, words) in [
            (Rule { permitted: vec![Ac], ..small() }, None),
            (Rule { permitted: vec![Ac, Wa], ..large() }, Some("TLE on secret/large/2")),
            (Rule { required: vec![Wa, Tle], ..large() }, None),
            (Rule { required: vec![Tle], ..small() }, Some("expected TLE")),
            (Rule { graded: vec![Tle], ..Rule::default() }, None),
            (Rule { graded: vec![Ac], ..Rule::default() }, Some("give AC")),
            (Rule { message: Some("too long".into()), ..large() }, None),
            (Rule { message: Some("too long".into()), ..small() }, Some("too long")),
            (Rule { score: Some((75.0, 75.0)), ..Rule::default() }, None),
            (Rule { score: Some((76.0, 100.0)), ..within("secret") }, Some("scored 75")),
            (Rule { score: Some((50.0, 50.0)), ..small() }, None),
            (Rule { score: Some((0.0, 24.0)), ..large() }, Some("scored 25")),
        ] {
            // Only a verdict that is not permitted shows in a part of the cases.
            let shows_in_part = words.is_some() && !rule.permitted.is_empty();
            let expected = Expectation { rules: vec![rule], ..Expectation::one_of(vec![Tle]) };
            let why = unmet(&expected, &result, true);
            assert_eq!(why.is_some(), words.is_some(), "{why:?} for {:?}", expected.rules);
            assert!(why.iter().zip(words).all(|(why, words)| why.contains(words)), "{why:?}");
            assert_eq!(unmet(&expected, &result, false).is_some(), shows_in_part, "{:?}", expected.rules);
        }
    }
}
