//! Comparing results with earlier ones.

use std::path::Path;

use super::context::Context;
use super::grade::output_folder;
use crate::engine::{Engine, Plan};
use crate::model::error::{Result, refuse};
use crate::model::problem::Problem;
use crate::results::change::{Change, ChangeKind};
use crate::results::compare::{between, share_a_case};
use crate::results::document::{CaseResult, Document, SolutionResult};

/// A neighbour on the same core can halve a machine's speed for many seconds.
const SECOND_CHANCES: usize = 3;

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
    for chance in 0..SECOND_CHANCES {
        // One more count shows whether a program's counts vary, and costs far more than one more time.
        let doubtful: &[_] = if chance == 0 {
            &[ChangeKind::Slower, ChangeKind::MoreInstructions]
        } else {
            &[ChangeKind::Slower]
        };
        set_changes(&old, new)?;
        let suspects = seemingly_slower(problems, new.changes(), doubtful);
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
            *kept = CaseResult { instructions: None, most_instructions: None, ..case };
        }
        if let Some(count) = count {
            kept.set_count(count);
        }
    }
}
