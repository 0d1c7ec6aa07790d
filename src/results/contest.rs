//! What a folder of packages adds to a results document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::error::Error;

/// A package that could not be judged.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BrokenProblem {
    pub problem: String,
    pub message: String,
    /// 2 for a fault in the package, and 3 for one of the judge's.
    pub exit_code: u8,
}

impl BrokenProblem {
    pub fn new(problem: &str, error: &Error) -> Self {
        Self { problem: problem.into(), message: error.to_string(), exit_code: error.exit_code() }
    }
}
