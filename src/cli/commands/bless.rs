//! `judge bless`.

use std::path::PathBuf;

use globset::Glob;
use serde_json::json;

use crate::app::bless::{Change, Refusal, Request, bless};
use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::text::{count, one_line};

/// Write a program's results as the expected ones
#[derive(clap::Args)]
#[command(after_help = "\
A run that was killed, or whose exit code the case does not state, is never written. That is exit 1.

Examples:
  judge bless json --dry-run           show what the reference would change
  judge bless json -s new --case 'golden/*'
  judge bless json --known-failures    accept today's failures, and catch only new ones")]
pub struct Args {
    problem: Option<String>,
    /// Take the results of this solution or command [default: the reference]
    #[arg(short, long, value_name = "PATH")]
    solution: Option<PathBuf>,
    /// Only the cases, or groups, whose names match
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<Glob>,
    /// Rewrite `known_failures` in judge.toml to the cases that fail now
    #[arg(long, conflicts_with = "cases")]
    known_failures: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let Self { problem, solution, cases, known_failures, dry_run } = self;
        let write = if known_failures { crate::app::known_failures::bless } else { bless };
        let blessed = write(&invocation.app, &Request { problem, solution, cases, dry_run })?;
        invocation.show(&json!(blessed), |out| {
            for Change { case, file, key, diff } in &blessed.changed {
                let key = key.map(|key| format!(", {key} of {case}")).unwrap_or_default();
                writeln!(out, "{}", one_line(&format!("{file}{key}")))?;
                diff.lines().try_for_each(|line| writeln!(out, "  {}", one_line(line)))?;
            }
            for Refusal { case, why } in &blessed.refused {
                writeln!(out, "{}", one_line(&format!("{case} is not blessed: {why}")))?;
            }
            let verb = if dry_run { "Would change" } else { "Changed" };
            writeln!(out, "{verb} {}", count(blessed.changed.len(), "expected result"))
        })?;
        Ok(u8::from(!blessed.refused.is_empty()))
    }
}
