//! `judge shrink`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use crate::app::stress::shrink::{Request, shrink};
use crate::cli::console;
use crate::cli::invocation::{Format, Invocation, OverrideFlags};
use crate::model::error::Result;
use crate::report::parts::explain::first_line;
use crate::text::units::parse_time;
use crate::text::{count, printable, spelled_out};

/// Cut an input down while a solution fails on it in the same way
#[derive(clap::Args)]
#[command(after_help = "\
Prints the smallest input, and exits 1. Exits 0 if the solution passes the file.

Examples:
  judge shrink crash.txt -s fast.cpp
  judge shrink testdata/json/corpus/big.json -p json -s new --out small.json")]
pub struct Args {
    /// A case's input, a file of a corpus, or any other file
    file: PathBuf,
    /// [default: the only problem]
    #[arg(short, long)]
    problem: Option<String>,
    /// A file or a folder, or the name of one of the problem's solutions
    #[arg(short, long, value_name = "PATH")]
    solution: PathBuf,
    /// Write the result here instead of printing it
    #[arg(short, long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// How long to shrink
    #[arg(long = "for", value_name = "TIME", default_value = "2m", value_parser = parse_time)]
    time: Duration,
    #[command(flatten)]
    overrides: OverrideFlags,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let (mut problems, mut solutions) = (Vec::from_iter(self.problem), vec![self.solution.clone()]);
        let invocation = invocation.overridden(self.overrides, &mut problems, &mut solutions)?;
        let request =
            Request { file: self.file, problem: problems.pop(), solution: self.solution, time: self.time };
        let (shrunk, input) = shrink(&invocation.app, &request, self.out.as_deref())?;
        if invocation.options.format == Format::Json {
            invocation.show(&shrunk, |_| Ok(()))?;
        } else if !shrunk.found {
            console::note("The solution passes this input, so there is nothing to shrink.");
        } else {
            let stopped = if shrunk.shrinking_stopped { ", until --for ran out" } else { "" };
            let (sizes, runs) = (count(input.len(), "byte"), count(shrunk.runs as usize, "run"));
            console::note(&format!("{}: {}", shrunk.verdict, first_line(&shrunk.message)));
            console::note(&format!(
                "Shrunk from {} to {sizes} in {runs}{stopped}.",
                shrunk.bytes_before_shrinking
            ));
            let shown =
                if std::io::stdout().is_terminal() { printable(&spelled_out(&input)).into() } else { input };
            console::print_data(|out| out.write_all(if self.out.is_some() { &[] } else { &shown }))?;
        }
        Ok(shrunk.found.into())
    }
}
