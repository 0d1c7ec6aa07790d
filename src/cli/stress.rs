//! `judge stress`.

use std::path::PathBuf;
use std::time::Duration;

use super::console;
use super::context::Context;
use super::generate::GeneratorChoice;
use super::project::Project;
use super::run::settle_time_limit;
use crate::engine::Jury;
use crate::model::error::{Result, refuse};
use crate::model::problem::Problem;
use crate::report;
use crate::store::atomic;
use crate::store::digest::Digest;
use crate::stress::{Search, stress};
use crate::text::units::parse_time;

/// Find an input on which a solution fails, then shrink it
#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 if it finds one. The same seed gives the same result at any -j.

Examples:
  judge stress ddr --solution greedy.py
  judge stress locker --solution ~/mine.cpp --seed 7 --for 1m --save")]
pub struct Args {
    /// [default: the only problem]
    problem: Option<String>,
    /// A file or a folder, or the name of one of the problem's solutions
    #[arg(short, long, value_name = "PATH")]
    solution: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How long to search [default: 10s, or no limit with --runs]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Stop searching after this many inputs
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

impl Inputs {
    /// The problem with its solutions, and the largest size.
    pub fn problem(&self, project: &Project, name: Option<&String>) -> Result<(Problem, u64)> {
        let name = project.choose(name)?;
        let mut problem = match project.names().contains(&name) {
            true => project.problems(&[name])?.remove(0),
            false => project.definition(Some(&name))?,
        };
        self.generator.apply(project, &mut problem)?;
        let own = problem.builtin().and_then(crate::builtin::find).filter(|_| problem.generator.is_none());
        let largest = match own.map(|builtin| builtin.largest()) {
            Some(largest) => self.max_size.map_or(largest, |size| size.min(largest)),
            None => self.max_size.unwrap_or(100),
        };
        Ok((problem, largest))
    }
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        if self.save && project.is_package() {
            refuse!("nothing is written into a package; take the input from --format json instead of --save");
        }
        let (mut problem, max_size) = self.inputs.problem(&project, self.problem.as_ref())?;
        let solution = project.solution(&problem, &self.solution)?;
        let engine =
            context.engine(&project, std::slice::from_ref(&problem), std::slice::from_ref(&self.solution))?;
        settle_time_limit(&engine, &mut problem)?;
        let search = Search {
            seed: self.seed,
            time: self.time.or(self.runs.is_none().then_some(Duration::from_secs(10))),
            runs: self.runs.unwrap_or(u64::MAX),
            max_size,
            shrink_time: self.shrink_for,
        };
        let (mut finding, [input, answer]) =
            stress(&Jury::new(&engine, &problem), &solution, &search, &console::note)?;
        if finding.found {
            finding.command = Some(self.repeating(context, &problem, finding.runs));
        }
        if finding.found && self.save {
            let folder = problem.data.join("stress").join(&Digest::default().bytes(&input).finish()[..8]);
            // The name is the input's digest, so a folder that is already there holds this case.
            let files = [("input.txt", input), ("expected.txt", answer)]
                .into_iter()
                .take(1 + usize::from(problem.needs_answers()));
            files
                .filter(|file| !folder.join(file.0).exists())
                .try_for_each(|(name, bytes)| atomic::write(&folder.join(name), &bytes))?;
            finding.saved = Some(folder.to_string_lossy().into_owned());
        }
        context.show(&finding, |out| report::finding::write(&finding, out))?;
        Ok(finding.found.into())
    }

    /// By runs and not by time, so that a slower machine finds it too.
    fn repeating(&self, context: &Context, problem: &Problem, runs: u64) -> String {
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let own = [
            ("--solution", Some(text(&self.solution))),
            ("--generator", self.inputs.generator.generator.as_ref().map(text)),
            ("--max-size", self.inputs.max_size.map(|size| size.to_string())),
            ("--seed", Some(self.seed.to_string())),
            ("--runs", Some(runs.to_string())),
            ("-C", context.options.directory.as_ref().map(text)),
        ];
        let own = own.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let words: Vec<String> = ["judge", "stress", &problem.name]
            .map(String::from)
            .into_iter()
            .chain(own)
            .chain(context.options.passed_on())
            .collect();
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}
