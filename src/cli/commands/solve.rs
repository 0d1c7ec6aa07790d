//! `judge solve`.

use std::io;

use serde_json::json;

use crate::app::inputs::solve::solve;
use crate::cli::console;
use crate::cli::invocation::{Format, Invocation};
use crate::model::error::Result;

/// Print the reference's answer to standard input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 1 2 2 4 0 | judge solve ddr --explain\n  judge solve locker < input.txt"
)]
pub struct Args {
    problem: Option<String>,
    /// Also print an optimal plan (built-in problems only)
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let (answer, plan) = solve(&invocation.app, self.problem.as_ref(), self.explain, &mut io::stdin())?;
        match invocation.options.format {
            Format::Human => console::print_data(|out| {
                out.write_all(&[answer, plan.unwrap_or_default().into_bytes()].concat())
            })?,
            Format::Json => invocation
                .show(&json!({"answer": String::from_utf8_lossy(&answer), "plan": plan}), |_| Ok(()))?,
        }
        Ok(0)
    }
}
