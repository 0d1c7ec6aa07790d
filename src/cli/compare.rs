//! `judge compare`, and `judge run --baseline`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::context::{Context, Reports};
use super::{console, github, grade_folder, run};
use crate::engine::{Engine, Plan};
use crate::model::error::{Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::report;
use crate::results::change::{Change, ChangeKind};
use crate::results::compare;
use crate::results::document::{Document, SolutionResult};

/// A neighbour on the same core can halve a machine's speed for many seconds.
const SECOND_CHANCES: usize = 3;

/// List what got worse or better between two results documents
#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 on a regression: a worse verdict, or more time or memory than noise explains.

Example:
  judge run --repeat 5 --report json=old.json
  judge run --repeat 5 --report json=new.json
  judge compare old.json new.json")]
pub struct Args {
    old: PathBuf,
    new: PathBuf,
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let (old, mut new) = (read_whole(&self.old)?, read_whole(&self.new)?);
        let changes = changes(&old, &new)?;
        let regressed = changes.iter().any(|change| change.regression);
        if !self.reports.takes_stdout() {
            context.show(&json!({"regressed": regressed, "changes": changes}), |out| {
                report::changes::write(&changes, out)
            })?;
        }
        new.changes = Some(changes);
        self.reports.write(&new)?;
        github::announce(context, &new, &self.reports);
        if new.results.iter().any(|result| result.verdict == Verdict::Je) {
            return Err(Error::Judge(format!(
                "{} holds a JE, so it cannot show that nothing regressed",
                self.new.display()
            )));
        }
        Ok(regressed.into())
    }
}

pub fn read_whole(path: &Path) -> Result<Document> {
    let document = grade_folder::read(path)?;
    if document.interrupted {
        refuse!("{}: that run was interrupted; run it again", path.display());
    }
    Ok(document)
}

fn changes(old: &Document, new: &Document) -> Result<Vec<Change>> {
    compare::between(old, new).ok_or_else(|| {
        Error::Usage("the two runs have no solution in common, so nothing can be compared".into())
    })
}

/// Adds the changes to `new`. A solution that seems slower is measured again, since a busy spell
/// should not fail a build.
pub fn with_baseline(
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
    for _ in 0..SECOND_CHANCES {
        let suspects = seemingly_slower(problems, &changes(&old, new)?);
        if suspects.is_empty() || new.interrupted {
            break;
        }
        console::note("measuring again what seems slower");
        let again = run::judge(engine, &suspects, plan)?;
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
    new.changes = Some(changes(&old, new)?);
    Ok(())
}

fn seemingly_slower(problems: &[Problem], changes: &[Change]) -> Vec<Problem> {
    let mut suspects = problems.to_vec();
    for Problem { name, solutions, .. } in &mut suspects {
        solutions.retain(|solution| {
            changes.iter().any(|change| {
                change.kind == ChangeKind::Slower
                    && change.problem == *name
                    && change.solution == solution.name
            })
        });
    }
    suspects.retain(|problem| !problem.solutions.is_empty());
    suspects
}

fn keep_faster_cases(first: &mut SolutionResult, second: SolutionResult) {
    for (kept, case) in first.cases.iter_mut().zip(second.cases) {
        if (kept.verdict, kept.score) == (case.verdict, case.score) && case.best_ms() < kept.best_ms() {
            *kept = case;
        }
    }
}
