//! `judge run`.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSetBuilder};

use super::context::{Context, Reports};
use super::progress::Progress;
use super::project::{Project, require_cases};
use super::{compare, console};
use crate::engine::{Engine, Plan, Shard};
use crate::model::error::{Error, Result, refuse};
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict;
use crate::results::document::Document;
use crate::text::extension;
use crate::text::units::show_time;

/// Judge solutions against their cases
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge run                                  every solution of every problem
  judge run ddr --case 'edge/*'              some cases of one problem
  judge run ddr --solution ~/mine.cpp        a file from anywhere
  judge run --report junit=judge.xml         with a report for CI
  judge run --repeat 5 --baseline old.json   against an earlier run")]
pub struct Args {
    /// The problems to judge [default: all]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Judge this file or folder instead of all solutions
    #[arg(short, long = "solution", value_name = "PATH")]
    pub(super) solutions: Vec<PathBuf>,
    /// Run only the cases, or groups, whose names match
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<Glob>,
    /// Stop each solution at its first failing case
    #[arg(long)]
    fail_fast: bool,
    /// Judge only part I of N of the solutions, for `judge merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run each case N times and report the medians [default: 1, or as the baseline did]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: Option<u16>,
    /// Compare with earlier results, and exit 1 on a regression
    #[arg(long, value_name = "JSON", conflicts_with = "shard")]
    baseline: Option<PathBuf>,
    /// Keep running, and judge again whatever a saved file affects
    #[arg(long, conflicts_with_all = ["baseline", "shard"])]
    watch: bool,
    #[command(flatten)]
    pub(super) reports: Reports,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        if self.watch {
            return super::watch::watch(&self, context);
        }
        let baseline = self.baseline.as_deref().map(compare::read_whole).transpose()?;
        let project = context.project()?;
        let (engine, problems) = self.prepare(context, &project)?;
        let plan = self.plan(baseline.as_ref());
        let mut document = judge(&engine, &problems, &plan)?;
        if let Some(baseline) = baseline {
            compare::with_baseline(baseline, &mut document, &engine, &problems, &plan)?;
        }
        context.publish(&document, &self.reports)?;
        if document.exit_code() == 0
            && self.shard.is_none()
            && document.results.iter().all(|result| result.verdict == Verdict::Skip)
        {
            refuse!("nothing was judged: every solution was skipped");
        }
        Ok(document.exit_code())
    }

    pub(super) fn plan(&self, baseline: Option<&Document>) -> Plan<'static> {
        let cases = baseline.iter().flat_map(|baseline| &baseline.results).flat_map(|result| &result.cases);
        let as_before = cases.map(|case| case.cpu_samples_ms.len()).max().unwrap_or(0).clamp(1, 1000);
        Plan {
            fail_fast: self.fail_fast,
            repeats: self.repeat.map_or(as_before, usize::from) - 1,
            partial: !self.cases.is_empty(),
            shard: self.shard,
            ..Plan::default()
        }
    }

    /// The problems, cut down to what was asked for.
    pub(super) fn prepare(&self, context: &Context, project: &Project) -> Result<(Engine, Vec<Problem>)> {
        let homes: Option<Vec<String>> = self.solutions.iter().map(|path| home_of(path)).collect();
        let by_folder =
            homes.filter(|homes| self.problems.is_empty() && !project.is_package() && !homes.is_empty());
        if self.problems.is_empty() && !self.solutions.is_empty() && by_folder.is_none() {
            project.choose(None)?;
        }
        let mut problems = project.problems(by_folder.as_ref().unwrap_or(&self.problems))?;
        let mut chosen = Vec::new();
        for problem in &problems {
            let is_elsewhere = |path: &&PathBuf| {
                home_of(path).is_some_and(|home| {
                    home != problem.name && problems.iter().any(|other| other.name == home)
                })
            };
            chosen.push(choose_solutions(
                project,
                problem,
                self.solutions.iter().filter(|path| !is_elsewhere(path)),
            )?);
        }
        let engine = context.engine(project, &problems, &self.solutions)?;
        for (problem, chosen) in problems.iter_mut().zip(chosen) {
            settle_time_limit(&engine, problem)?;
            if self.solutions.is_empty() {
                warn_of_unjudged(problem);
            } else {
                problem.solutions = chosen;
            }
            if !problem.solutions.is_empty() {
                require_cases(problem)?;
            } else if self.solutions.is_empty() && !self.problems.is_empty() {
                refuse!("{} has no solutions; put one in solutions/{0}/, or pass --solution", problem.name);
            }
        }
        problems.retain(|problem| !problem.solutions.is_empty());
        if problems.is_empty() {
            refuse!("there are no solutions to judge; put one in solutions/PROBLEM/, or pass --solution");
        }
        keep_matching_cases(&mut problems, &self.cases)?;
        Ok((engine, problems))
    }
}

pub fn choose_solutions<'a>(
    project: &Project,
    problem: &Problem,
    paths: impl Iterator<Item = &'a PathBuf>,
) -> Result<Vec<Solution>> {
    let mut chosen: Vec<Solution> = Vec::new();
    for path in paths {
        let mut solution = project.solution(problem, path)?;
        match chosen.iter().find(|other| other.name == solution.name) {
            Some(other) if other.source.path == solution.source.path => continue,
            Some(_) => solution.name = path.to_string_lossy().into_owned(),
            None => {}
        }
        chosen.push(solution);
    }
    Ok(chosen)
}

/// The problem in whose folder of solutions a path lies.
fn home_of(path: &Path) -> Option<String> {
    let (path, top) = (std::path::absolute(path).ok()?, std::path::absolute("solutions").ok()?);
    Some(path.strip_prefix(top).ok()?.iter().next()?.to_str()?.into())
}

/// Source code in a language that is not configured must not go unjudged in silence.
fn warn_of_unjudged(problem: &Problem) {
    const CODE: [&str; 18] = [
        "rb", "cs", "hs", "ml", "pas", "php", "pl", "scala", "swift", "ts", "lua", "d", "zig", "nim", "jl",
        "sh", "exe", "ipynb",
    ];
    for (path, why) in problem
        .passed_over
        .iter()
        .filter(|(path, _)| path.starts_with("solutions") && CODE.contains(&extension(path).as_str()))
    {
        console::warn(&format!("{} is not judged: {why}", path.display()));
    }
}

fn keep_matching_cases(problems: &mut Vec<Problem>, globs: &[Glob]) -> Result<()> {
    if globs.is_empty() {
        return Ok(());
    }
    let set = globs
        .iter()
        .fold(&mut GlobSetBuilder::new(), |set, glob| set.add(glob.clone()))
        .build()
        .map_err(|cause| Error::Usage(cause.to_string()))?;
    let mut used = vec![false; globs.len()];
    for problem in problems.iter_mut() {
        problem.cases.retain(|case| {
            let matches: Vec<usize> =
                Path::new(&case.name).ancestors().flat_map(|name| set.matches(name)).collect();
            matches.iter().for_each(|&glob| used[glob] = true);
            !matches.is_empty()
        });
    }
    if let Some(unused) = used.iter().position(|used| !used) {
        refuse!("no case matches `{}`; `judge list` shows their names", globs[unused]);
    }
    problems.retain(|problem| !problem.cases.is_empty());
    Ok(())
}

/// Derives the limit of a package that states none.
pub fn settle_time_limit(engine: &Engine, problem: &mut Problem) -> Result<()> {
    if problem.derive_time.is_some() {
        engine.derive_time_limit(problem)?;
        console::note(&format!(
            "{} states no time limit; its accepted submissions give {}",
            problem.name,
            show_time(problem.limits.cpu)
        ));
    }
    Ok(())
}

pub fn judge(engine: &Engine, problems: &[Problem], plan: &Plan) -> Result<Document> {
    let progress = Progress::new();
    engine.judge(problems, plan, &|event| progress.handle(event))
}
