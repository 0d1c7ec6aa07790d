//! A suite's visible tests, and the files that they need.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::copies::is_editor_copy;
use super::files::HandoutFiles;
use super::given::is_asked_for;
use super::layout::Layout;
use super::secrets::real;
use crate::app::problem_set::ProblemSet;
use crate::engine::Engine;
use crate::model::case::Case;
use crate::model::error::{Result, refuse};
use crate::model::problem::{Problem, Reference};
use crate::text::file_name;
use crate::workspace::{STORED_TESTS, VisibleSuite};

/// The files that the visible tests use, by their names in the working folder.
pub fn needs(
    set: &ProblemSet,
    engine: &Engine,
    problem: &Problem,
    visible: &[&Case],
) -> Result<BTreeSet<String>> {
    let Some(Reference::Program(reference)) = &problem.reference else {
        set.context.observer.warn(&format!(
            "{} has no reference to show what its tests open; name those files in `handout_files`",
            problem.name
        ));
        return Ok(BTreeSet::new());
    };
    engine.files_needed(problem, reference, visible, problem.submissions.languages_or(set.languages()))
}

/// Returns the changes to the `suite` key.
pub fn add(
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
    let folder = layout.of_suite(&file_name(&real(&problem.data)));
    files.write(format!("{folder}/{STORED_TESTS}"), suite.stored_tests)?;
    // The teacher's own patterns may name hidden files.
    let patterns =
        Vec::from_iter(tests.iter().filter_map(|name| Some(globset::escape(name.split_once('/')?.1))));
    Ok(Table::from_iter([("path".into(), folder.into()), ("tests".into(), patterns.into())]).into())
}
