//! `judge handout`.

use std::path::PathBuf;

use serde_json::json;

use super::invocation::Invocation;
use crate::app;
use crate::model::error::Result;
use crate::text::{count, one_line};

/// Write a workspace in which students check their own work
#[derive(clap::Args)]
#[command(after_help = "\
It holds the visible cases with their answers, and nothing hidden, no reference and no solution.

Example:
  judge handout --problem ddr --out ddr-handout")]
pub struct Args {
    /// [default: the only one]
    #[arg(short, long)]
    problem: Option<String>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let request = app::handout::pack::Request { problem: self.problem, out: self.out };
        let app::handout::pack::Handout { files, visible, hidden } =
            app::handout::pack::write(&invocation.app, &request)?;
        invocation.show(
            &json!({"files": files, "visible_cases": visible, "hidden_cases": hidden}),
            |out| {
                let left_out = match hidden {
                    0 => "no case is hidden, so students get them all".into(),
                    _ => format!("left out {}", count(hidden, "hidden case")),
                };
                let folder = one_line(&request.out.to_string_lossy());
                writeln!(out, "wrote {folder} with {}; {left_out}", count(visible, "case"))
            },
        )?;
        Ok(0)
    }
}
