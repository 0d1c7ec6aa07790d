//! Writing a program's results as the expected ones.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::Glob;
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Value};

use super::context::Context;
use super::problem_set::{ProblemSet, require_cases};
use super::run::keep_matching_cases;
use crate::engine::{Destination, Golden, TestData};
use crate::model::case::{Case, CaseTable};
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::Judging;
use crate::model::problem::Reference;
use crate::store::atomic;
use crate::text::{excerpt, read_text, real, spelled_out};

pub struct Request {
    pub problem: Option<String>,
    pub solution: Option<PathBuf>,
    pub cases: Vec<Glob>,
    pub dry_run: bool,
}

#[derive(Default, Serialize)]
pub struct Blessed {
    pub changed: Vec<Change>,
    pub refused: Vec<Refusal>,
}

#[derive(Serialize)]
pub struct Change {
    pub case: String,
    pub file: String,
    /// Within a cases.toml.
    pub key: Option<&'static str>,
    pub diff: String,
}

#[derive(Serialize)]
pub struct Refusal {
    pub case: String,
    pub why: String,
}

pub fn bless(context: &Context, request: &Request) -> Result<Blessed> {
    let set = ProblemSet::open(context)?;
    let mut problems = set.problems(&[set.choose(request.problem.as_ref())?])?;
    problems.iter().try_for_each(require_cases)?;
    let all_cases = problems[0].cases.clone();
    keep_matching_cases(&mut problems, &request.cases)?;
    let engine = set.engine(&problems, request.solution.as_slice())?;
    let mut problem = problems.swap_remove(0);
    if set.is_package() || !matches!(problem.judging, Judging::Diff(_) | Judging::Programs(_)) {
        refuse!(
            "only what a program prints or writes can be blessed: no package, call, unit test or interaction"
        );
    } else if let Some(path) = &request.solution {
        let source = set.solution(&problem, path)?.source;
        problem.jury.limits = problem.limits_for(&source);
        problem.reference = Some(Reference::Program(source));
    }
    let data = TestData::new(&engine, &problem);
    let runner = engine.case_runner(&problem)?;
    let runs = engine.map(&problem.cases, |worker, case| data.golden(worker, &runner, case))?;
    let off_limits = files_to_keep(&all_cases, &problem.cases);
    let (mut blessed, mut places) = (Blessed::default(), BTreeMap::<Destination, (&String, Golden)>::new());
    for (case, run) in problem.cases.iter().zip(runs) {
        let objection = run.iter().flatten().find_map(|golden| match &golden.destination {
            Destination::File(path) if golden.change.is_some() => Some(format!(
                "{} is also {}, so it stays as it is",
                path.display(),
                off_limits.get(&real(path))?
            )),
            _ => None,
        });
        let run = objection
            .map_or(run, Err)
            .map_err(|why| blessed.refused.push(Refusal { case: case.name.clone(), why }));
        for golden in run.unwrap_or_default() {
            let mut place = golden.destination.clone();
            if let Destination::File(path) = &mut place {
                *path = real(path);
            }
            if let Some((other, _)) = places.get(&place).filter(|other| other.1.change != golden.change) {
                refuse!(
                    "{}: {other} and {} share an expected result, and differ; give each a file of its own",
                    case.place(),
                    case.name
                );
            }
            places.entry(place).or_insert((&case.name, golden));
        }
    }
    if places.is_empty() && blessed.refused.is_empty() {
        refuse!(
            "these cases keep no expected result that can be rewritten; give them a `stdout` or a `stdout_file`"
        );
    }
    // All is worked out before anything is written.
    let mut files = BTreeMap::new();
    let mut listings = BTreeMap::<PathBuf, Vec<_>>::new();
    for (case, Golden { destination, change }) in places.into_values() {
        let Some((old, new)) = change else { continue };
        let diff = diff(&old, &new);
        let (file, key) = match destination {
            Destination::File(path) => {
                files.insert(path.clone(), new);
                (path, None)
            }
            Destination::Key(table, key) => {
                listings.entry(table.file.clone()).or_default().push((Arc::clone(&table), key, new));
                (table.file.clone(), Some(key))
            }
        };
        blessed.changed.push(Change { case: case.clone(), file: file.display().to_string(), key, diff });
    }
    for (path, values) in listings {
        files.insert(path.clone(), with_values(&path, &values)?.into());
    }
    for (path, bytes) in files.iter().filter(|_| !request.dry_run) {
        // A link stays, and what it leads to is replaced.
        atomic::write(&real(path), bytes)?;
    }
    Ok(blessed)
}

/// The files that are inputs, or that a case which was not selected expects, each with the reason.
fn files_to_keep(all: &[Case], selected: &[Case]) -> HashMap<PathBuf, String> {
    let (selected, mut kept) =
        (HashSet::<_>::from_iter(selected.iter().map(|case| &case.name)), HashMap::new());
    for case in all {
        if !selected.contains(&case.name) {
            kept.extend(
                case.paths()
                    .map(|path| (real(path), format!("expected by {}, which is not selected", case.name))),
            );
        }
        kept.extend(case.given_paths().map(|path| (real(path), format!("an input of {}", case.name))));
    }
    kept
}

/// The text of a cases.toml in which these cases have these keys.
fn with_values(path: &Path, values: &[(Arc<CaseTable>, &str, Vec<u8>)]) -> Result<String> {
    let edited = edited_toml(path, |document| {
        for (table, key, bytes) in values {
            let case = document.get_mut("case").and_then(|cases| cases.get_mut(table.index));
            let case = match table.step {
                Some(step) => case.and_then(|case| case.get_mut("steps")?.get_mut(step)),
                None => case,
            };
            let Some(case) = case.and_then(Item::as_table_like_mut) else {
                refuse!("{} has changed meanwhile; try again", path.display())
            };
            let mut value = Value::from(&*String::from_utf8_lossy(bytes));
            match case.get_mut(key).and_then(Item::as_value_mut) {
                Some(old) => {
                    *value.decor_mut() = old.decor().clone();
                    *old = value;
                }
                None => drop(case.insert(key, value.into())),
            }
        }
        Ok(())
    });
    Ok(edited?.1)
}

/// A file's text before and after an edit, which keeps its comments and its line ends.
pub(super) fn edited_toml(
    path: &Path,
    edit: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<(String, String)> {
    let text = if path.exists() { read_text(path).or_bad_file(path)? } else { String::new() };
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().or_bad_file(path)?;
    edit(&mut document)?;
    let new = document.to_string().replace('\n', if text.contains("\r\n") { "\r\n" } else { "\n" });
    Ok((text, new))
}

pub(super) fn diff(old: &[u8], new: &[u8]) -> String {
    let [old, new] = [old, new].map(spelled_out);
    let lines = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&*old, &*new);
    excerpt(lines.unified_diff().context_radius(1).to_string().as_bytes(), 4000, 40)
}
