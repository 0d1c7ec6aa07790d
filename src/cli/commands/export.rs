//! `judge export`.

use std::path::PathBuf;

use serde_json::json;

use crate::app::export::write::{Spec, export};
use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::text::{count, one_line};

/// Write a problem as a Kattis/ICPC package
#[derive(clap::Args)]
#[command(after_help = "\
The package is judged before it is kept, and must give each solution the same verdicts and score.

Examples:
  judge export tree --out tree.zip
  judge export tree --spec 2025-09 --out contest/tree")]
pub struct Args {
    /// [default: the only one]
    problem: Option<String>,
    /// A new folder, or a file that ends in .zip
    #[arg(short, long, value_name = "PATH")]
    out: PathBuf,
    /// The version of the package format
    #[arg(long, value_parser = ["legacy", "2025-09"], default_value = "legacy")]
    spec: String,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let spec = if self.spec == "legacy" { Spec::Legacy } else { Spec::Current };
        let exported = export(&invocation.app, self.problem.as_ref(), &self.out, spec)?;
        invocation.show(&json!(exported), |out| {
            let (cases, submissions) =
                (count(exported.cases, "case"), count(exported.submissions.len(), "submission"));
            writeln!(out, "wrote {} with {cases} and {submissions}", one_line(&self.out.to_string_lossy()))?;
            exported.submissions.iter().try_for_each(|name| writeln!(out, "  {name}"))
        })?;
        Ok(0)
    }
}
