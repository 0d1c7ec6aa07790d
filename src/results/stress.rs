//! What `judge stress` found.

use serde::Serialize;

use super::document::Detail;
use crate::model::problem::Solution;
use crate::model::verdict::Verdict;

#[derive(Default, Serialize)]
pub struct StressResult {
    pub found: bool,
    pub input: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// AC where nothing was found.
    pub verdict: Verdict,
    pub message: String,
    pub plan: Option<String>,
    pub detail: Detail,
    pub problem: String,
    pub solution: String,
    pub sandbox: String,
    pub seed: u64,
    /// The runs made, up to and including the one that failed.
    pub runs: u64,
    /// The time of the search, without building or shrinking.
    pub seconds: f64,
    pub bytes_before_shrinking: usize,
    /// Time ran out, so a smaller input may exist.
    pub shrinking_stopped: bool,
    /// How many different inputs those runs had.
    pub inputs: usize,
    /// The command that repeats the find.
    pub command: Option<String>,
    pub saved: Option<String>,
}

/// What `judge shrink` made of a file.
#[derive(Serialize)]
pub struct Shrunk {
    pub found: bool,
    pub input: Option<String>,
    pub verdict: Verdict,
    pub message: String,
    pub detail: Detail,
    /// The inputs that were tried.
    pub runs: u64,
    pub bytes_before_shrinking: usize,
    pub shrinking_stopped: bool,
}

/// What `judge stress --class` found.
#[derive(Default, Serialize)]
pub struct ClassStress {
    pub found: bool,
    pub problem: String,
    pub sandbox: String,
    pub seed: u64,
    pub submissions: usize,
    /// How many of them passed every case, and so were tried.
    pub full_marks: usize,
    /// How many distinct inputs were tried.
    pub inputs: usize,
    /// The runs of a submission on an input, without second runs and shrinking.
    pub runs: u64,
    /// The time of the search, without grading, building or shrinking.
    pub seconds: f64,
    pub finds: Vec<Find>,
    /// These failed an input once, and not again.
    pub unconfirmed: Vec<Author>,
    /// The judge could not grade these, so they were not tried.
    pub not_judged: Vec<Author>,
    /// Where the reference is in doubt there are no finds, and nothing is saved.
    pub reference_in_doubt: Option<Doubt>,
    /// The folders of the new cases.
    pub saved: Vec<String>,
    /// The scores that change when the class is graded again with the new cases.
    pub changes: Vec<ScoreChange>,
    #[serde(skip)]
    pub repeated_one_input: bool,
}

impl ClassStress {
    pub fn exit_code(&self) -> u8 {
        if self.found || self.reference_in_doubt.is_some() {
            1
        } else if self.not_judged.is_empty() {
            0
        } else {
            3
        }
    }
}

#[derive(PartialEq, Serialize)]
pub struct Author {
    pub student: String,
    pub student_key: String,
    pub solution: String,
}

impl Author {
    pub fn of(solution: &Solution) -> Self {
        let (student, student_key) = solution.student.clone().unwrap_or_default();
        Self { student, student_key, solution: solution.name.clone() }
    }
}

/// A submission with full marks, and the smallest input found on which it fails.
#[derive(Serialize)]
pub struct Find {
    #[serde(flatten)]
    pub author: Author,
    pub input: String,
    pub expected: String,
    pub actual: String,
    pub verdict: Verdict,
    pub message: String,
    pub detail: Detail,
    pub shrinking_stopped: bool,
}

/// An input on which most submissions with full marks give another answer than the reference.
#[derive(Serialize)]
pub struct Doubt {
    pub input: String,
    pub expected: String,
    pub contradicting: usize,
    /// Their commonest output, and how many give it.
    pub actual: String,
    pub agreeing: usize,
}

/// A problem's score before and after the new cases; null where the judge failed.
#[derive(Serialize)]
pub struct ScoreChange {
    #[serde(flatten)]
    pub author: Author,
    pub before: Option<f64>,
    pub after: Option<f64>,
}
