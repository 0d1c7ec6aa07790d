//! What `judge stress` found.

use serde::Serialize;

use super::document::Detail;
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
    /// Up to and including the one that failed.
    pub runs: u64,
    /// Of the search, without building or shrinking.
    pub seconds: f64,
    pub bytes_before_shrinking: usize,
    /// Time ran out, so a smaller input may exist.
    pub shrinking_stopped: bool,
    /// The generator made the same input every time.
    #[serde(skip)]
    pub repeated_one_input: bool,
    /// Repeats the find.
    pub command: Option<String>,
    pub saved: Option<String>,
}
