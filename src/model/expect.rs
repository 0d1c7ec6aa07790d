//! What a solution is supposed to get.

use globset::GlobSet;

use super::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Expectation {
    /// How the expectation is shown, such as "WA" or "TLE or MLE".
    pub label: String,
    /// The verdicts that the solution as a whole may get.
    pub verdicts: Vec<Verdict>,
    /// The same for the cases in and below each of these folders.
    pub groups: Vec<(String, Vec<Verdict>)>,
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

/// A demand on some of a solution's cases.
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
        Self { label: either(&verdicts), verdicts, groups: Vec::new(), rules: Vec::new(), timing }
    }

    pub fn accepted() -> Self {
        Self::one_of(vec![Verdict::Ac])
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
}

pub fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}
