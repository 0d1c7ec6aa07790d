//! Judging solutions against their cases.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSetBuilder};

use super::context::Context;
use super::problem_set::{ProblemSet, require_cases, require_standard};
use super::{compare, contest};
use crate::engine::{Counter, Engine, Plan, Shard};
use crate::lang;
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::results::document::{Document, Selection};
use crate::store::history::History;

#[derive(Clone, Default)]
pub struct Request {
    pub problems: Vec<String>,
    pub solutions: Vec<PathBuf>,
    pub cases: Vec<Glob>,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    pub repeat: Option<u16>,
    pub baseline: Option<PathBuf>,
    pub instructions: bool,
    pub reuse: bool,
}

pub fn run(context: &Context, request: &Request) -> Result<Document> {
    let Some(names) = contest::problems(context, &request.problems)? else {
        return run_one(context, request);
    };
    if request.shard.is_some()
        || (names.len() > 1 && !(request.solutions.is_empty() && request.cases.is_empty()))
    {
        refuse!("--solution, --case and --shard are for one package of a contest; name it");
    }
    let mut document = contest::run(&names, |name| {
        run_one(context, &Request { problems: vec![name.clone()], ..request.clone() })
    })?;
    document.selected.problems = !request.problems.is_empty();
    Ok(document)
}

fn run_one(context: &Context, request: &Request) -> Result<Document> {
    let baseline = request.baseline.as_deref().map(compare::read_whole).transpose()?;
    let set = ProblemSet::open_for(context, request.problems.first())?;
    let (engine, problems) = prepare(request, &set)?;
    let earlier_method = baseline.as_ref().and_then(|baseline| baseline.count_method);
    let counter = request.instructions.then(|| Counter::find(&engine, earlier_method));
    if let Some(Counter::Missing(why)) = &counter {
        context.observer.warn(&format!("no instructions are counted: {why}"));
    }
    let history = request.reuse.then(|| History::open(&set.history(request.shard))).transpose()?;
    let plan = Plan { counter, history: history.as_ref(), ..plan(request, baseline.as_ref()) };
    let judge = || engine.judge(&problems, &plan, &context.observer.progress());
    let mut document =
        if plan.repeats > 0 { compare::keeping_sources(&engine, &problems, judge) } else { judge() }?;
    document.selected = Selection {
        problems: !request.problems.is_empty() || !request.solutions.is_empty() || !request.cases.is_empty(),
        solutions: !request.solutions.is_empty(),
        cases: !request.cases.is_empty(),
    };
    if let Some(baseline) = baseline {
        compare::with_baseline(context, baseline, &mut document, &engine, &problems, &plan)?;
    }
    Ok(document)
}

pub fn plan(request: &Request, baseline: Option<&Document>) -> Plan<'static> {
    let cases = baseline.iter().flat_map(|baseline| &baseline.results).flat_map(|result| &result.cases);
    let as_before = cases.map(|case| case.rare.cpu_samples_ms.len()).max().unwrap_or(0).clamp(1, 1000);
    Plan {
        fail_fast: request.fail_fast,
        repeats: request.repeat.map_or(as_before, usize::from) - 1,
        partial: !request.cases.is_empty(),
        shard: request.shard,
        ..Plan::default()
    }
}

/// The problems, cut down to what was asked for.
pub fn prepare(request: &Request, set: &ProblemSet) -> Result<(Engine, Vec<Problem>)> {
    let homes: Option<Vec<String>> = request.solutions.iter().map(|path| home_of(set, path)).collect();
    let by_folder =
        homes.filter(|homes| request.problems.is_empty() && !set.is_package() && !homes.is_empty());
    if request.problems.is_empty() && !request.solutions.is_empty() && by_folder.is_none() {
        set.choose(None)?;
    }
    let mut problems = set.problems(by_folder.as_ref().unwrap_or(&request.problems))?;
    let mut chosen = Vec::new();
    for problem in &problems {
        let is_elsewhere = |path: &&PathBuf| {
            home_of(set, path)
                .is_some_and(|home| home != problem.name && problems.iter().any(|other| other.name == home))
        };
        chosen.push(set.solutions(problem, request.solutions.iter().filter(|path| !is_elsewhere(path)))?);
    }
    let mut engine = set.engine(&problems, &request.solutions)?;
    // Warm runs share one measurement of the runtime's start, so their times are not independent.
    engine.machine.runs_cold |=
        request.repeat.is_some() || request.baseline.is_some() || request.instructions;
    for (problem, chosen) in problems.iter_mut().zip(chosen) {
        set.settle_time_limit(&engine, problem)?;
        if request.solutions.is_empty() {
            warn_of_unjudged(set, problem);
        } else {
            problem.solutions = chosen;
        }
        if !problem.solutions.is_empty() {
            require_cases(problem)?;
        } else if request.solutions.is_empty() && !request.problems.is_empty() {
            refuse!("{} has no solutions; put one in solutions/{0}/, or pass --solution", problem.name);
        }
    }
    problems.retain(|problem| !problem.solutions.is_empty());
    if problems.is_empty() {
        refuse!("there are no solutions to judge; put one in solutions/PROBLEM/, or pass --solution");
    }
    if request.shard.is_some() {
        problems.iter().try_for_each(require_standard)?;
    }
    keep_matching_cases(&mut problems, &request.cases)?;
    Ok((engine, problems))
}

/// The problem in whose folder of solutions a path lies.
fn home_of(set: &ProblemSet, path: &Path) -> Option<String> {
    let (path, top) = (std::path::absolute(path).ok()?, std::path::absolute(set.path("solutions")).ok()?);
    Some(path.strip_prefix(top).ok()?.iter().next()?.to_str()?.into())
}

/// Source code in a language that is not configured must not go unjudged in silence.
fn warn_of_unjudged(set: &ProblemSet, problem: &Problem) {
    for (path, why) in problem
        .data
        .passed_over
        .iter()
        .filter(|(path, _)| path.starts_with(set.path("solutions")) && lang::is_unsupported_code(path))
    {
        set.context.observer.warn(&format!("{} is not judged: {why}", path.display()));
    }
}

pub fn keep_matching_cases(problems: &mut Vec<Problem>, globs: &[Glob]) -> Result<()> {
    if globs.is_empty() {
        return Ok(());
    }
    let set = globs
        .iter()
        .fold(&mut GlobSetBuilder::new(), |set, glob| set.add(glob.clone()))
        .build()
        .or_refuse()?;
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
