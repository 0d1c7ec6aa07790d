//! `judge handout`.

use std::path::PathBuf;

use serde_json::json;

use crate::app::handout::pack::write;
use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::text::{count, one_line};

/// Write a workspace in which students check their own work
#[derive(clap::Args)]
#[command(after_help = "\
It holds the visible cases with their answers, and nothing hidden, no reference and no solution.

Examples:
  judge handout --problem ddr --out ddr-handout
  judge handout --out all-problems")]
pub struct Args {
    /// May be given several times [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Add a GitHub workflow that judges each push
    #[arg(long)]
    github: bool,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let handout = write(&invocation.app, &self.problems, &self.out, self.github)?;
        invocation.show(&json!(handout), |out| {
            let hidden = match handout.hidden_cases {
                0 => "no case is hidden, so students get them all".into(),
                hidden => format!("left out {}", count(hidden, "hidden case")),
            };
            let folder = one_line(&self.out.to_string_lossy());
            writeln!(out, "wrote {folder} with {}; {hidden}", count(handout.visible_cases, "case"))?;
            if !handout.left_out.is_empty() {
                writeln!(out, "left out these files; `handout_files` adds any that is not hidden:")?;
            }
            handout.left_out.iter().try_for_each(|path| writeln!(out, "  {}", one_line(path)))
        })?;
        Ok(0)
    }
}
