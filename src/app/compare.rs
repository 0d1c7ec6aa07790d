//! Comparing results with earlier ones.

use std::collections::HashMap;
use std::path::Path;

use super::context::Context;
use super::grade::output_folder;
use crate::engine::{EarlierSource, Engine, Plan};
use crate::model::error::{Result, refuse};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::change::{Change, ChangeKind};
use crate::results::compare::{LEAST_RATIO, between, share_a_case};
use crate::results::document::{CaseResult, Document, SolutionResult};

/// A neighbour on the same core can halve a machine's speed for many seconds.
const SECOND_CHANCES: usize = 3;
/// No smaller difference is reported.
const LEAST_TIMED_MS: f64 = 5.0;

/// The new document, with its changes.
pub fn compare(old: &Path, new: &Path) -> Result<Document> {
    let (old, mut new) = (read_whole(old)?, read_whole(new)?);
    set_changes(&old, &mut new)?;
    Ok(new)
}

pub fn read_whole(path: &Path) -> Result<Document> {
    let document = output_folder::read(path)?;
    if document.interrupted {
        refuse!("{}: that run was interrupted; run it again", path.display());
    }
    Ok(document)
}

fn set_changes(old: &Document, new: &mut Document) -> Result<()> {
    let Some((changes, counts)) = between(old, new) else {
        refuse!("the two runs have no solution in common, so nothing can be compared")
    };
    if !share_a_case(old, new) {
        refuse!(
            "the two runs have no case in common, so nothing can be compared; make the earlier one again"
        );
    }
    (new.changes, new.compared_counts) = (Some(changes), counts);
    Ok(())
}

/// Adds the changes to `new`. A solution that seems slower is measured again, since a busy spell
/// should not fail a build.
pub fn with_baseline(
    context: &Context,
    mut old: Document,
    new: &mut Document,
    engine: &Engine,
    problems: &[Problem],
    plan: &Plan,
) -> Result<()> {
    old.results.retain(|result| new.problem(&result.problem).is_some());
    if new.interrupted || new.results.is_empty() {
        return Ok(());
    }
    set_changes(&old, new)?;
    let mut untimed = problems.to_vec();
    for problem in &mut untimed {
        match time_side_by_side(context, engine, problem, &mut old, new) {
            Err(_) if engine.interrupt().is_raised() => new.interrupted = true,
            timed => timed?,
        }
    }
    for chance in 0..SECOND_CHANCES {
        // One more count shows whether a program's counts vary, and costs far more than one more time.
        let doubtful: &[_] = if chance == 0 {
            &[ChangeKind::Slower, ChangeKind::MoreInstructions]
        } else {
            &[ChangeKind::Slower]
        };
        set_changes(&old, new)?;
        let suspects = seemingly_slower(&untimed, new.changes(), doubtful);
        if suspects.is_empty() || new.interrupted {
            break;
        }
        context.observer.note("measuring again what seems slower");
        let again = engine.judge(&suspects, plan, &context.observer.progress())?;
        new.interrupted = again.interrupted;
        for second in again.results {
            let is_same = |result: &&mut SolutionResult| {
                (&result.problem, &result.solution) == (&second.problem, &second.solution)
            };
            if let Some(first) = new.results.iter_mut().find(is_same) {
                keep_faster_cases(first, second);
            }
        }
    }
    set_changes(&old, new)
}

/// Of the cases that are not compared by their counts.
fn best_total(result: &SolutionResult) -> f64 {
    let timed = result.cases.iter().filter(|case| case.verdict == Verdict::Ac && case.count().is_none());
    timed.map(CaseResult::best_ms).sum()
}

/// The machine's speed may have changed between the runs. So where it can, this gives a changed solution's
/// `old` result the times that it would have had in the `new` run, and takes the solution out of `problem`.
fn time_side_by_side(
    context: &Context,
    engine: &Engine,
    problem: &mut Problem,
    old: &mut Document,
    new: &Document,
) -> Result<()> {
    let is_duel = old.results.len() == 1 && new.results.len() == 1;
    for result in Vec::from_iter(new.results.iter().filter(|result| result.problem == problem.name)) {
        let is_same = |before: &&mut SolutionResult| {
            before.problem == result.problem && (is_duel || before.solution == result.solution)
        };
        let is_long = |before: &&mut SolutionResult| {
            best_total(result) > 0.0 && best_total(result).max(best_total(before)) > LEAST_TIMED_MS
        };
        let Some(before) = old.results.iter_mut().find(is_same).filter(is_long) else { continue };
        let at = problem.solutions.iter().position(|solution| solution.name == result.solution);
        let Some((at, build)) = at.zip(before.build.as_ref()) else { continue };
        let (name, now) = (format!("{}/{}", result.problem, result.solution), &problem.solutions[at].source);
        match engine.earlier_source(problem, now, build) {
            EarlierSource::Unchanged if best_total(result) > best_total(before) * LEAST_RATIO => context.observer.note(&format!(
                "{name} is unchanged, so a slowdown comes from its cases, a tool that it calls, or the machine"
            )),
            EarlierSource::Unchanged => {}
            EarlierSource::Lost => context.observer.note(&format!(
                "the cache lacks the earlier {name}, or its settings have changed, so its stored times are used"
            )),
            EarlierSource::Found(earlier) => {
                context.observer.note(&format!("timing {name} in turn with its earlier version"));
                let ratios = problem.cases.iter().zip(engine.time_ratios(problem, [&earlier, now])?);
                let ratios = ratios.filter_map(|(case, ratio)| Some((case.name.as_str(), ratio?)));
                if rescale(before, result, ratios.collect()) {
                    problem.solutions.remove(at);
                }
            }
        }
    }
    Ok(())
}

/// Returns whether there was a ratio for every case that both passed.
fn rescale(before: &mut SolutionResult, result: &SolutionResult, ratios: HashMap<&str, f64>) -> bool {
    let passed = result.cases.iter().filter(|case| case.verdict == Verdict::Ac);
    let times = HashMap::<_, _>::from_iter(passed.map(|case| (case.case.as_str(), case.best_ms())));
    let mut is_whole = true;
    for case in before.cases.iter_mut().filter(|case| case.verdict == Verdict::Ac) {
        match (times.get(case.case.as_str()), ratios.get(case.case.as_str())) {
            (Some(time), Some(ratio)) => {
                case.cpu_ms = time / ratio;
                case.rare.change(|it| it.cpu_samples_ms.fill(time / ratio));
            }
            (time, _) => is_whole &= time.is_none(),
        }
    }
    is_whole
}

/// The results of `judge`, with each solution's files kept as they were at its start.
pub fn keeping_sources(
    engine: &Engine,
    problems: &[Problem],
    judge: impl FnOnce() -> Result<Document>,
) -> Result<Document> {
    let all =
        problems.iter().flat_map(|problem| problem.solutions.iter().map(move |solution| (problem, solution)));
    let builds = HashMap::<_, _>::from_iter(all.map(|(problem, it)| {
        ((problem.name.clone(), it.name.clone()), engine.keep_source(problem, &it.source))
    }));
    let mut document = judge()?;
    for result in &mut document.results {
        result.build = builds.get(&(result.problem.clone(), result.solution.clone())).cloned().flatten();
    }
    Ok(document)
}

fn seemingly_slower(problems: &[Problem], changes: &[Change], doubtful: &[ChangeKind]) -> Vec<Problem> {
    let mut suspects = problems.to_vec();
    for Problem { name, solutions, .. } in &mut suspects {
        solutions.retain(|solution| {
            changes.iter().any(|change| {
                doubtful.contains(&change.kind) && change.problem == *name && change.solution == solution.name
            })
        });
    }
    suspects.retain(|problem| !problem.solutions.is_empty());
    suspects
}

fn keep_faster_cases(first: &mut SolutionResult, second: SolutionResult) {
    for (kept, case) in first.cases.iter_mut().zip(second.cases) {
        if (kept.verdict, kept.score) != (case.verdict, case.score) {
            continue;
        }
        let count = kept.count().map(|first| case.count().map_or(first, |second| first.with(second)));
        if case.best_ms() < kept.best_ms() {
            *kept = case;
            kept.rare.change(|it| (it.instructions, it.most_instructions) = (None, None));
        }
        if let Some(count) = count {
            kept.set_count(count);
        }
    }
}
