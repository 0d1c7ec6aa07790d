//! Verdicts.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Je,
    #[default]
    Skip,
}

impl Verdict {
    pub const ALL: [Self; 9] =
        [Self::Ac, Self::Wa, Self::Tle, Self::Mle, Self::Ole, Self::Re, Self::Ce, Self::Je, Self::Skip];

    /// A limit may be passed because the machine is busy, so only these say what a program does.
    pub const OF_ENDED_RUNS: [Self; 3] = [Self::Ac, Self::Wa, Self::Re];

    pub fn code(self) -> &'static str {
        ["AC", "WA", "TLE", "MLE", "OLE", "RE", "CE", "JE", "SKIP"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "run-time error",
            Self::Ce => "compile error",
            Self::Je => "judge error",
            Self::Skip => "not run",
        }
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }

    /// A solution's verdict from those of its cases, in case order.
    pub fn of_solution(cases: impl Iterator<Item = Self> + Clone) -> Self {
        let find = |wanted: fn(&Self) -> bool| cases.clone().find(wanted);
        find(|case| *case == Self::Je)
            .or_else(|| find(|case| case.is_failure()))
            .or_else(|| find(|case| *case == Self::Skip))
            .or_else(|| find(|case| *case == Self::Ac))
            .unwrap_or(Self::Skip)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl FromStr for Verdict {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let candidates = Self::ALL.into_iter().filter(|verdict| !matches!(verdict, Self::Je | Self::Skip));
        candidates.into_iter().find(|verdict| verdict.code().eq_ignore_ascii_case(text.trim())).ok_or_else(
            || format!("`{text}` is not a verdict to expect; use AC, WA, TLE, MLE, OLE, RE or CE"),
        )
    }
}

/// A checker's partial score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    /// A share, from 0 to 1, of what the case is worth.
    Fraction(f64),
    Points(f64),
}

/// A verdict with its reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub credit: Option<Credit>,
    /// With an `objective`, what the checker made of a valid output.
    pub value: Option<f64>,
    pub cause: Option<Cause>,
}

/// What is known of why a case failed, where the judge acts on that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// The code to be judged was not there, or could not be imported or compiled with its test.
    NotLoaded,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), credit: None, value: None, cause: None }
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Ac, "")
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{
        *, {self},
    };

    #[test]
    fn the_first_failure_decides_unless_the_judge_failed() {
        let of = |cases: &[Verdict]| Verdict::of_solution(cases.iter().copied());
        assert_eq!(of(&[Ac, Tle, Wa]), Tle);
        assert_eq!(of(&[Wa, Je]), Je);
        assert_eq!(of(&[Ac, Ac]), Ac);
        assert_eq!(of(&[Ac, Skip]), Skip, "a partly run solution has not passed");
        assert_eq!(of(&[]), Skip);
    }
}
