//! What a solution is supposed to get.

use globset::GlobSet;

use super::results::SolutionResult;
use super::text::show_points;
use super::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Expectation {
    /// How the expectation is shown, such as "WA" or "TLE or MLE".
    pub label: String,
    /// The verdicts that the solution as a whole may get.
    pub verdicts: Vec<Verdict>,
    pub rules: Vec<Rule>,
    pub timing: Timing,
}

/// What a solution says about the time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    MustFit,
    MustExceed,
    Nothing,
}

/// A package's demand on some of a solution's cases.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// Matches cases or their groups; `None` is the whole problem.
    pub scope: Option<GlobSet>,
    /// Every case gets one of these, unless empty.
    pub permitted: Vec<Verdict>,
    /// Some case gets one of these, unless empty.
    pub required: Vec<Verdict>,
    /// The package's own graders give one of these, unless empty.
    pub graded: Vec<Verdict>,
    /// Inclusive.
    pub score: Option<(f64, f64)>,
    /// Some case's checker says this.
    pub message: Option<String>,
    /// It has no bearing on a derived time limit.
    pub untimed: bool,
}

impl Expectation {
    pub fn one_of(verdicts: Vec<Verdict>) -> Self {
        let timing = match verdicts[..] {
            [Verdict::Ac] => Timing::MustFit,
            [Verdict::Tle] => Timing::MustExceed,
            _ => Timing::Nothing,
        };
        Self { label: either(&verdicts), verdicts, rules: Vec::new(), timing }
    }

    pub fn accepted() -> Self {
        Self::one_of(vec![Verdict::Ac])
    }

    /// Why `result` falls short, if it does. With only some cases run, a failure that the others
    /// might have shown is not demanded.
    pub fn unmet(&self, result: &SolutionResult, all_cases: bool) -> Option<String> {
        let excused = !all_cases && result.verdict == Verdict::Ac && self.verdicts != [Verdict::Ce];
        if !self.verdicts.contains(&result.verdict) && !excused {
            return Some(format!("expected {}", self.label));
        }
        self.rules.iter().find_map(|rule| rule.unmet(result, all_cases))
    }
}

/// Whether a name, or a folder above it, matches.
pub fn covers(globs: &GlobSet, name: &str) -> bool {
    name.match_indices('/').map(|(at, _)| &name[..at]).chain([name]).any(|folder| globs.is_match(folder))
}

impl Rule {
    pub fn covers(&self, name: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| covers(scope, name))
    }

    /// Whether its cases bound the time limit from below.
    pub fn must_fit(&self) -> bool {
        !self.untimed && !self.permitted.is_empty() && !self.permitted.contains(&Verdict::Tle)
    }

    fn unmet(&self, result: &SolutionResult, all_cases: bool) -> Option<String> {
        let cases =
            || result.cases.iter().filter(|case| case.verdict != Verdict::Skip && self.covers(&case.case));
        let allows = |verdicts: &[Verdict], verdict| verdicts.is_empty() || verdicts.contains(&verdict);
        if let Some(case) = cases().find(|case| !allows(&self.permitted, case.verdict)) {
            return Some(format!(
                "{} on {}, where only {} is permitted",
                case.verdict,
                case.case,
                either(&self.permitted)
            ));
        }
        if !all_cases {
            return None;
        }
        if !self.required.is_empty() && !cases().any(|case| self.required.contains(&case.verdict)) {
            return Some(format!("expected {} on some case", either(&self.required)));
        }
        if !allows(&self.graded, result.package_verdict.unwrap_or(result.verdict)) {
            return Some(format!("expected the package's graders to give {}", either(&self.graded)));
        }
        if let Some(text) = &self.message
            && !cases().filter_map(|case| case.detail.as_ref()).any(|detail| detail.checker.contains(text))
        {
            return Some(format!("expected the validator to say `{text}`"));
        }
        let (low, high) = self.score?;
        let scores: Vec<f64> = match &self.scope {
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
        Some(format!(
            "scored {}, outside {} to {}",
            show_points(outside),
            show_points(low),
            show_points(high)
        ))
    }
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}
