//! What students are given beside the cases: starters, provided files, checkers and libraries.

use std::path::Path;

use toml::{Table, Value};

use super::copies::is_editor_copy;
use super::files::{HandoutFiles, files_at};
use super::layout::Layout;
use super::secrets::real;
use crate::app::problem_set::ProblemSet;
use crate::model::error::{Result, refuse};
use crate::model::judging::{CheckerProgram, Judging};
use crate::model::problem::Problem;
use crate::model::source::SourceFile;
use crate::text::{file_name, is_clutter};

/// Whether `handout_files` names a file, or a folder above it.
pub fn is_asked_for(problem: &Problem, path: &Path) -> bool {
    problem.handout_files.iter().any(|named| path.starts_with(named) || real(path).starts_with(real(named)))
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
    if let Some(database) = &problem.database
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
    for named in &problem.handout_files {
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
