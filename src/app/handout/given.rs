//! What students are given beside the cases: starters, provided files, checkers, libraries and a suite's
//! visible tests.

use std::collections::BTreeSet;
use std::path::Path;

use toml::{Table, Value};

use super::files::{HandoutFiles, Layout, files_at};
use super::secrets::is_editor_copy;
use crate::app::problem_set::ProblemSet;
use crate::engine::Engine;
use crate::model::case::Case;
use crate::model::error::{Result, refuse};
use crate::model::judging::{CheckerProgram, Judging};
use crate::model::problem::Problem;
use crate::model::source_file::SourceFile;
use crate::text::{file_name, is_clutter, real};
use crate::workspace::{STORED_TESTS, VisibleSuite};

/// Whether `handout_files` names a file, or a folder above it.
pub fn is_asked_for(problem: &Problem, path: &Path) -> bool {
    problem
        .submissions
        .handout_files
        .iter()
        .any(|named| path.starts_with(named) || real(path).starts_with(real(named)))
}

/// An editor's copy may be an earlier state of the answer, which no comparison would find.
fn copy_unless_backup(
    files: &mut HandoutFiles,
    problem: &Problem,
    top: &Path,
    file: &SourceFile,
) -> Result<()> {
    if file.name.split('/').any(is_editor_copy) && !is_asked_for(problem, &file.path) {
        files.leave_out(&file.path);
        return Ok(());
    }
    files.copy(top.join(&file.name), &file.path)
}

/// Returns the keys of the problem that name them in their new places.
pub fn add(files: &mut HandoutFiles, problem: &Problem, layout: Layout) -> Result<Table> {
    let (mut keys, rules) = (Table::new(), &problem.submissions);
    let (starter, provided) = (layout.folder("starter"), layout.folder("provided"));
    for path in &rules.starter {
        let top = Path::new(&starter).join(if path.is_dir() { String::new() } else { file_name(path) });
        files_at(path)?.iter().try_for_each(|file| copy_unless_backup(files, problem, &top, file))?;
    }
    if files.has(&starter) {
        keys.insert("starter".into(), starter.into());
    }
    crate::workspace::require_no_log(problem)?;
    if let Some(database) = &problem.data.database
        && problem
            .cases
            .iter()
            .any(|case| problem.hands_out(case) && case.paths().any(|it| it == database.path))
    {
        let place = format!("{}/{}", layout.folder("files"), file_name(&database.path));
        files.copy(&place, &database.path)?;
        keys.insert("database".into(), place.into());
    }
    problem.linter_files().try_for_each(|file| files.copy(&file.name, &file.path))?;
    let mut provide = vec![provided.clone()];
    for file in &rules.provided {
        copy_unless_backup(files, problem, provided.as_ref(), file)?;
        // A folder is read without its dot files.
        let place = format!("{provided}/{}", file.name);
        provide.extend((is_clutter(&file.name) && files.has(&place)).then_some(place));
    }
    if files.has(&provided) {
        keys.insert("provide".into(), provide.into());
    }
    let programs: Vec<(&str, &CheckerProgram)> = match &problem.judging {
        Judging::Interactive { interactor, checker } => {
            let checkers = checker.iter().flat_map(|checker| checker.programs());
            checkers.map(|checker| ("checker", checker)).chain([("interactor", interactor)]).collect()
        }
        other => other.programs().into_iter().map(|checker| ("checker", checker)).collect(),
    };
    for (key, CheckerProgram { source, .. }) in programs {
        let top = layout.folder(key);
        source.files.iter().try_for_each(|file| copy_unless_backup(files, problem, top.as_ref(), file))?;
        let path = if source.path.is_dir() { top } else { format!("{top}/{}", file_name(&source.path)) };
        keys.insert(key.into(), Value::Table(Table::from_iter([("path".into(), path.into())])));
    }
    Ok(keys)
}

pub fn add_language_folders(files: &mut HandoutFiles, set: &ProblemSet, problem: &Problem) -> Result<()> {
    let root = real(&set.path("."));
    for language in &problem.submissions.languages_or(set.languages()).0 {
        for folder in language.reads.iter().filter(|folder| **folder != root) {
            let Ok(name) = folder.strip_prefix(&root) else { continue };
            if folder.is_dir() {
                files.make_folder(name.into());
            }
            files_at(&set.workspace.root.join(name))?
                .iter()
                .try_for_each(|file| copy_unless_backup(files, problem, name, file))?;
        }
        if let Some(venv) = &language.venv {
            set.context.observer.warn(&format!(
                "the virtual environment {} cannot be handed out; tell students how to make it",
                venv.display()
            ));
        }
    }
    Ok(())
}

/// What `handout_files` names and nothing else has taken keeps its place in the workspace.
pub fn add_asked_for(files: &mut HandoutFiles, set: &ProblemSet, problem: &Problem) -> Result<()> {
    let (root, taken) = (real(&set.path(".")), files.originals());
    for named in &problem.submissions.handout_files {
        // A link keeps its own name.
        let place = real(&Path::new(".").join(named).with_file_name("")).join(file_name(named));
        for file in files_at(named)?.iter().filter(|file| !taken.contains(&real(&file.path))) {
            let Some(name) = place.strip_prefix(&root).ok().filter(|_| named.file_name().is_some()) else {
                refuse!(
                    "`handout_files` names {}, which is not inside the workspace; move it in",
                    named.display()
                )
            };
            files.copy(name.join(&file.name), &file.path)?;
        }
    }
    Ok(())
}

/// The files that the visible tests use, by their names in the working folder.
pub fn needed_by_suite(
    set: &ProblemSet,
    engine: &Engine,
    problem: &Problem,
    visible: &[&Case],
) -> Result<BTreeSet<String>> {
    let Some(reference) = problem.reference_source() else {
        set.context.observer.warn(&format!(
            "{} has no reference to show what its tests open; name those files in `handout_files`",
            problem.name
        ));
        return Ok(BTreeSet::new());
    };
    engine.files_needed(problem, reference, visible, problem.submissions.languages_or(set.languages()))
}

/// Adds the visible tests and the files that they need, and returns the changes to the `suite` key.
pub fn add_suite(
    files: &mut HandoutFiles,
    problem: &Problem,
    layout: Layout,
    suite: VisibleSuite,
    needed: &BTreeSet<String>,
) -> Result<Value> {
    let visible = problem.cases.iter().filter(|case| problem.hands_out(case));
    let tests = BTreeSet::from_iter(visible.filter_map(|case| Some(&case.options.unit_test()?.test.file)));
    for file in problem.judging.suite().iter().flat_map(|whole| &whole.files) {
        let is_open = suite.files.iter().any(|open| open.name == file.name);
        let is_used = tests.contains(&file.name) || needed.contains(&file.name);
        let is_named = is_asked_for(problem, &file.path);
        // An earlier state of a hidden test is found as a visible one, and no comparison would know it.
        if is_used && !is_named && file.name.split('/').skip(1).any(is_editor_copy) {
            refuse!(
                "{} looks like an editor's copy, and counts among the visible tests' files; remove it, or name it in `handout_files`",
                file.path.display()
            );
        }
        if is_open && (is_used || is_named) {
            files.copy(layout.of_suite(&file.name), &file.path)?;
        } else {
            files.leave_out(&file.path);
        }
    }
    let folder = layout.of_suite(&file_name(&real(&problem.data.path)));
    files.write(format!("{folder}/{STORED_TESTS}"), suite.stored_tests)?;
    // The teacher's own patterns may name hidden files.
    let patterns =
        Vec::from_iter(tests.iter().filter_map(|name| Some(globset::escape(name.split_once('/')?.1))));
    Ok(Table::from_iter([("path".into(), folder.into()), ("tests".into(), patterns.into())]).into())
}
