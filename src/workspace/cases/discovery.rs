//! Finding a problem's cases below `testdata/<problem>/`.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::{calls, cases_file, samples};
use crate::model::case::{Case, CaseKind, CaseOptions, Checks, Content};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::text::{is_clutter, natural_order};

const MOST_CASES: usize = 1_000_000;
const DEEPEST: usize = 32;

#[derive(Default)]
struct Files {
    input: Option<PathBuf>,
    answer: Option<PathBuf>,
}

pub fn discover(problem: &mut Problem) -> Result<()> {
    let root = problem.data.path.clone();
    if !root.is_dir() {
        return Ok(());
    }
    let mut others = files_below(problem)?;
    let listings =
        Vec::from_iter(others.extract_if(.., |it| it.file_name().eq_ignore_ascii_case(cases_file::NAME)));
    // Each case with what it is sorted by. Those of one cases.toml keep their order.
    let mut cases: Vec<(String, Case)> = Vec::new();
    for listing in &listings {
        let place = listing.path().strip_prefix(&root).unwrap_or(listing.path()).to_string_lossy();
        cases.extend(
            cases_file::read(problem, listing.path(), calls::call_case)?
                .into_iter()
                .map(|case| (place.to_string(), case)),
        );
    }
    let named: HashSet<&Path> = cases.iter().flat_map(|case| case.1.paths()).collect();
    // Resolving every path of a corpus is slow, and seldom needed.
    let real = LazyCell::new(|| {
        HashSet::<PathBuf>::from_iter(named.iter().filter_map(|path| path.canonicalize().ok()))
    });
    let is_named = |path: &Path| {
        named.contains(path)
            || (!named.is_empty() && path.canonicalize().is_ok_and(|path| real.contains(&path)))
    };
    let mut found: HashMap<String, Files> = HashMap::new();
    for entry in others.into_iter().filter(|entry| !is_named(entry.path())) {
        let name = entry.file_name().to_string_lossy();
        let relative = entry.path().strip_prefix(&root).unwrap_or(entry.path()).to_string_lossy();
        let (folder, lower) = (relative.rsplit_once('/').map(|split| split.0), name.to_lowercase());
        let stem = relative.rsplit_once('.').map_or(&*relative, |split| split.0);
        let is_foreign = problem.data.is_shared && samples::is_of_another_source(&relative, &problem.name);
        let sample =
            (problem.data.is_informal && !is_foreign).then(|| samples::role_of(&root, &relative)).flatten();
        let (case, is_input) =
            match (lower.as_str(), lower.rsplit_once('.').map_or("", |split| split.1), folder) {
                _ if sample.is_some() => {
                    sample.as_ref().map_or(("", true), |(case, is_input)| (case, *is_input))
                }
                ("input.txt" | "expected.txt", _, None) if problem.data.is_shared => {
                    ("input", lower == "input.txt")
                }
                // What a compiler writes unasked.
                ("a.out", ..) if problem.data.is_shared && !root.join("a.in").exists() => continue,
                ("input.txt" | "expected.txt", _, None) => {
                    refuse!("{}: put it in a folder of its own, which names the case", entry.path().display())
                }
                ("input.txt", _, Some(folder)) => (folder, true),
                ("expected.txt", _, Some(folder)) => (folder, false),
                (_, "in", _) => (stem, true),
                (_, "ans" | "out", _) => (stem, false),

                _ if [
                    "cases.toml.txt",
                    "input.txt.txt",
                    "expected.txt.txt",
                    ".in.txt",
                    ".ans.txt",
                    ".out.txt",
                ]
                .iter()
                .any(|end| lower.ends_with(end)) =>
                {
                    refuse!(
                        "{}: an editor has added `.txt` to this name; remove that",
                        entry.path().display()
                    )
                }
                _ => {
                    problem.data.pass_over(entry.path(), "not input.txt, expected.txt, .in, .ans or .out");
                    continue;
                }
            };
        if !entry.file_type().is_file() {
            refuse!("{}: not a regular file", entry.path().display());
        }
        let files = found.entry(case.to_owned()).or_default();
        if let Some(other) =
            if is_input { &mut files.input } else { &mut files.answer }.replace(entry.path().into())
        {
            refuse!(
                "{} and {} are for the same case; remove or rename one",
                other.display(),
                entry.path().display()
            );
        }
    }
    drop(real);
    if let Some((_, case)) = cases.iter().find(|case| found.contains_key(&case.1.name)) {
        refuse!(
            "{}: there is already a case `{}`, in files of its own; give this one another `name`",
            case.place(),
            case.name
        );
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_unstable_by(|a, b| natural_order(&a.0, &b.0));
    let checks = Checks { has_no_answer: true, is_unanswered: true, ..Checks::default() };
    let only_shown =
        CaseOptions { kind: CaseKind::Program(checks), weight: Some(0.0), ..CaseOptions::default() };
    let (usual, only_shown) = (Arc::default(), Arc::new(only_shown));
    let has_no_oracle =
        problem.data.is_informal && problem.reference.is_none() && !problem.judging.may_do_without_answers();
    cases.reserve_exact(found.len());
    for (name, Files { input, answer }) in found {
        let Some(input) = input else {
            refuse!(
                "{}: this answer has no input beside it; add the input or remove the answer",
                answer.unwrap_or_default().display()
            )
        };
        let options = Arc::clone(if answer.is_none() && has_no_oracle { &only_shown } else { &usual });
        let (input, answer) = (Content::File(input), answer.map(Content::File));
        cases.push((name.clone(), Case { name, input, answer, written_at: None, group: 0, options }));
    }
    cases.sort_by(|a, b| natural_order(&a.0, &b.0));
    // Collecting reuses the list's memory.
    problem.cases = cases.into_iter().map(|case| case.1).collect();
    problem.cases.shrink_to_fit();
    Ok(())
}

fn files_below(problem: &mut Problem) -> Result<Vec<walkdir::DirEntry>> {
    let (root, mut found) = (problem.data.path.clone(), Vec::new());
    let is_shared = problem.data.is_shared;
    let is_searched = |entry: &walkdir::DirEntry| {
        let holds_samples = || {
            entry.depth() == 1
                && root.join("in").is_dir()
                && ["in", "out"].iter().any(|it| entry.file_name() == *it)
        };
        !is_shared || !entry.file_type().is_dir() || holds_samples()
    };
    let mut walk = WalkDir::new(&root).min_depth(1).follow_links(true).into_iter().filter_entry(is_searched);
    while let Some(entry) = walk.next() {
        let entry = match entry {
            // Editors leave dangling links as lock files.
            Err(error)
                if error
                    .path()
                    .and_then(Path::file_name)
                    .is_some_and(|name| is_clutter(&name.to_string_lossy())) =>
            {
                continue;
            }
            entry => entry.or_bad_file(&root)?,
        };
        let name = entry.file_name().to_string_lossy();
        if is_clutter(&name) {
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            if name != ".generated.json" {
                problem.data.pass_over(entry.into_path(), "hidden or temporary");
            }
            continue;
        } else if entry.depth() > DEEPEST || found.len() > 2 * MOST_CASES {
            refuse!("{}: the limits are {MOST_CASES} cases and {DEEPEST} levels of folders", root.display());
        } else if !entry.file_type().is_dir() {
            found.push(entry);
        }
    }
    Ok(found)
}
