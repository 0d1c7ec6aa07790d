//! `judge stress`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::generate::GeneratorChoice;
use crate::app::stress::solutions::{InputSource, Request, find_failure, find_failures};
use crate::cli::invocation::{Invocation, OverrideFlags};
use crate::model::error::{Result, refuse};
use crate::report;
use crate::results::stress::StressResult;
use crate::text::units::parse_time;
use crate::workspace::{Given, GradeOptions};

/// Find an input on which a solution fails, then shrink it
#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 if it finds one. The same seed gives the same result at any -j.

Examples:
  judge stress fast.cpp --reference naive.py --generator gen.py
  judge stress ddr --solution greedy.py
  judge stress locker --solution ~/mine.cpp --seed 7 --for 1m --save
  judge stress ddr --class submissions.zip --save")]
pub struct Args {
    /// A problem, or a source file [default: the only problem]
    #[arg(value_name = "PROBLEM|FILE")]
    problem: Option<String>,
    /// A file or a folder, or the name of one of the problem's solutions
    #[arg(short, long, value_name = "PATH")]
    solution: Option<PathBuf>,
    /// Try every submission that passes all cases, from a zip or a folder as for `grade`
    #[arg(long, value_name = "SUBMISSIONS", conflicts_with = "solution")]
    class: Option<PathBuf>,
    /// With --class, a CSV list of the class
    #[arg(long, value_name = "CSV", conflicts_with = "solution")]
    roster: Option<PathBuf>,
    /// With --class, the layout, as for `grade` [default: recognised]
    #[arg(long, value_name = "NAME", conflicts_with = "solution")]
    layout: Option<Given>,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How long to search [default: 10s, or no limit with --runs or --class]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Stop searching after this many inputs [default with --class and no --for: 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// How long to shrink
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse_time)]
    shrink_for: Duration,
    /// Add the failing case to the problem's test data, in the group `stress`
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    overrides: OverrideFlags,
}

/// Where generated inputs come from.
#[derive(clap::Args)]
pub struct Inputs {
    /// The largest size to ask the generator for [default: a built-in problem's largest, or else 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    max_size: Option<u64>,
    #[command(flatten)]
    generator: GeneratorChoice,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let Self { class, roster, layout, seed, time, runs, shrink_for, save, .. } = self;
        let (mut problems, mut solutions) = (Vec::from_iter(self.problem), Vec::from_iter(self.solution));
        let invocation = &invocation.overridden(self.overrides, &mut problems, &mut solutions)?;
        if solutions.len() + usize::from(class.is_some()) != 1 {
            refuse!("name one solution, as a file or with --solution, or else pass --class");
        }
        let (problem, solution) = (problems.pop(), solutions.pop());
        let request = Request { problem, seed, time, runs, shrink_for, save, inputs: self.inputs.into() };
        if let Some(submissions) = class {
            let flags = GradeOptions { roster, layout, ..GradeOptions::default() };
            let result = find_failures(&invocation.app, &request, &submissions, flags)?;
            invocation.show(&result, |out| report::terminal::stress::write_class(&result, out))?;
            return Ok(result.exit_code());
        }
        let solution = solution.unwrap_or_default();
        let mut finding = find_failure(&invocation.app, &request, &solution)?;
        finding.command = finding.found.then(|| repeating(&request, &solution, invocation, &finding));
        invocation.show(&finding, |out| report::terminal::stress::write(&finding, out))?;
        Ok(finding.found.into())
    }
}

impl From<Inputs> for InputSource {
    fn from(inputs: Inputs) -> Self {
        Self { generator: inputs.generator.generator, max_size: inputs.max_size }
    }
}

/// The command that repeats a find. It counts runs and not time, so that a slower machine finds it too.
fn repeating(request: &Request, solution: &Path, invocation: &Invocation, finding: &StressResult) -> String {
    let text = |path: &PathBuf| path.to_string_lossy().into_owned();
    let own = [
        ("--generator", request.inputs.generator.as_ref().map(text)),
        ("--max-size", request.inputs.max_size.map(|size| size.to_string())),
        ("--seed", Some(request.seed.to_string())),
        ("--runs", Some(finding.runs.to_string())),
    ];
    invocation.command("stress", (&finding.problem, &solution.to_string_lossy()), &own)
}
