//! `judge debug`.

use std::path::PathBuf;

use crate::app;
use crate::cli::invocation::{Invocation, OverrideFlags};
use crate::model::error::Result;
use crate::model::verdict::Verdict;
use crate::report::terminal::table::{BOLD, style_of};
use crate::text::{one_line, printable};

/// Run one case, show all that it prints, and leave a script for a debugger
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge debug fast.cpp --case big-3 --sanitize
  judge debug ddr -s greedy.py")]
pub struct Args {
    #[arg(value_name = "PROBLEM|FILE")]
    subject: Option<String>,
    /// A file or a folder, or the name of one of the problem's solutions
    #[arg(short, long, value_name = "PATH")]
    solution: Option<PathBuf>,
    /// [default: the first that fails]
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Build C, C++ or Rust with its run-time checks
    #[arg(long)]
    sanitize: bool,
    /// A new folder for the input, the files and the script [default: one in the cache]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overrides: OverrideFlags,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let (mut problems, mut solutions) = (Vec::from_iter(self.subject), Vec::from_iter(self.solution));
        let invocation = invocation.overridden(self.overrides, &mut problems, &mut solutions)?;
        let run = app::run::Request { problems, solutions, ..app::run::Request::default() };
        let request = app::debug::Request { run, case: self.case, sanitize: self.sanitize, out: self.out };
        let found = app::debug::debug(&invocation.app, &request)?;
        let result = &found.result;
        invocation.show(&found, |out| {
            let failure = result.detail.as_ref().map_or("", |detail| &detail.failure);
            let streams = [
                ("standard output", &*found.stdout),
                ("standard error", &found.stderr),
                ("failure", failure),
            ];
            for (title, text) in streams.into_iter().filter(|stream| !stream.1.is_empty()) {
                writeln!(out, "{BOLD}{title}:{BOLD:#}\n{}\n", printable(text.trim_end_matches('\n')))?;
            }
            let (style, name) = (style_of(result.verdict), one_line(&found.solution));
            let headline = format!("on {}: {}", one_line(&result.case), printable(&result.message));
            writeln!(
                out,
                "{BOLD}{name}{BOLD:#}: {style}{}{style:#} {}",
                result.verdict,
                headline.trim_end_matches([':', ' '])
            )?;
            found.script.iter().try_for_each(|script| {
                writeln!(out, "Outside the judge, with no sandbox: {} [gdb]", one_line(script))
            })
        })?;
        Ok(match result.verdict {
            Verdict::Ac | Verdict::Skip => 0,
            Verdict::Je => 3,
            _ => 1,
        })
    }
}
