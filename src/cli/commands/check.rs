//! `judge check`.

use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::results::check::ProblemCheck;
use crate::{app, report};

/// Audit problems before students see them
#[derive(clap::Args)]
#[command(after_help = "\
Checks the inputs, the answers, duplicates, expected verdicts, the time limit, and whether guessing
earns points. Exits 2 for a fault in the test data, and 1 for an unexpected verdict.

Examples:
  judge check
  judge check --package hello.zip")]
pub struct Args {
    /// [default: all]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let checks = app::check::check(&invocation.app, &self.problems)?;
        invocation
            .show(&json!({"problems": checks}), |out| report::terminal::check::write_all(&checks, out))?;
        Ok(checks.iter().map(ProblemCheck::exit_code).max().unwrap_or(0))
    }
}
