//! What `judge check` finds out about a problem.

use serde::Serialize;

use crate::model::verdict::Verdict;

#[derive(Default, Serialize)]
pub struct ProblemCheck {
    pub problem: String,
    pub cases: usize,
    /// Whether any validator looked at the inputs.
    pub validated: bool,
    /// Faults in the test data.
    pub errors: Vec<String>,
    #[serde(skip)]
    pub has_judge_failed: bool,
    pub warnings: Vec<String>,
    pub solutions: Vec<SolutionCheck>,
    pub timing: Option<Timing>,
}

/// A solution, and the cases that it fails.
#[derive(Serialize)]
pub struct SolutionCheck {
    pub solution: String,
    pub verdict: Verdict,
    pub unexpected: Option<String>,
    pub message: String,
    pub caught_by: Vec<String>,
}

/// Times are each solution's slowest case, divided by its language's factor.
#[derive(Serialize)]
pub struct Timing {
    pub time_limit_ms: f64,
    pub slowest_accepted: Timed,
    pub fastest_too_slow: Option<Timed>,
    /// The time of `fastest_too_slow` over that of `slowest_accepted`.
    pub margin: Option<f64>,
    pub suggested_time_limit_ms: f64,
}

#[derive(Serialize)]
pub struct Timed {
    pub solution: String,
    pub cpu_ms: f64,
    /// It was stopped, so its true time is longer.
    pub at_least: bool,
}

impl ProblemCheck {
    pub fn exit_code(&self) -> u8 {
        if self.has_judge_failed || self.solutions.iter().any(|solution| solution.verdict == Verdict::Je) {
            3
        } else if !self.errors.is_empty() {
            2
        } else {
            u8::from(self.solutions.iter().any(|solution| solution.unexpected.is_some()))
        }
    }
}
