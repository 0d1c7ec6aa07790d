//! Writing a workspace in which students judge their own work.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::files::HandoutFiles;
use super::{cases, settings};
use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_cases};
use crate::engine::TestData;
use crate::model::case::Case;
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::{CheckerProgram, Judging};
use crate::model::problem::Problem;
use crate::text::file_name;
use crate::workspace::{FILE, STORED_TESTS, VisibleSuite, visible_suite};

pub struct Request {
    pub problem: Option<String>,
    pub out: PathBuf,
}

pub struct Handout {
    pub files: Vec<String>,
    pub visible: usize,
    pub hidden: usize,
}

pub fn write(context: &Context, request: &Request) -> Result<Handout> {
    let set = ProblemSet::open(context)?;
    if set.is_package() {
        refuse!("a handout is made from a workspace, and not from a package");
    }
    HandoutFiles::require_unused(&request.out)?;
    let problems = set.problems(&[set.choose(request.problem.as_ref())?])?;
    let problem = &problems[0];
    require_cases(problem)?;
    let engine = set.engine(&problems, &[])?;
    let visible = Vec::from_iter(problem.cases.iter().filter(|case| problem.hands_out(case)));
    if visible.is_empty() {
        refuse!(
            "every case of {} is hidden, so a handout would check nothing; add a visible one",
            problem.name
        );
    }
    let data = TestData::new(&engine, problem);
    let answers = engine.map(&visible, |worker, case| data.prepare(worker, case))?;
    let answered: Vec<(&Case, _)> = visible
        .iter()
        .zip(&answers)
        .map(|(case, answer)| (*case, answer.as_ref().map(|answer| answer.data())))
        .collect();

    let mut files = HandoutFiles::new(problem, &set.path(FILE));
    let mut moved = add_given_files(&mut files, problem)?;
    match visible_suite(problem) {
        Some(suite) => moved.extend([("suite".into(), add_suite(&mut files, problem, suite)?)]),
        None => cases::add(&mut files, problem, &answered)?,
    }
    if problem.cases.iter().any(|case| !problem.hides(case) && !problem.hands_out(case)) {
        context.observer.warn(
            "visible tests that share a file with hidden ones are left out; `judge check` names the files",
        );
    }
    add_language_folders(&mut files, &set, problem)?;
    files.write(FILE, settings::rewrite(&set.path(FILE), problem, moved)?)?;
    let hidden = problem.cases.len() - visible.len();
    files.write("README.md", readme(problem, hidden))?;
    files.make_folder(Path::new("solutions").join(&problem.name));
    context.interrupt()?.check()?;
    Ok(Handout { files: files.save(&request.out)?, visible: visible.len(), hidden })
}

/// Returns the keys of the problem that name them in their new places.
fn add_given_files(files: &mut HandoutFiles, problem: &Problem) -> Result<Table> {
    let (mut keys, rules) = (Table::new(), &problem.submissions);
    for path in &rules.starter {
        files.copy_all(
            &Path::new("starter").join(if path.is_dir() { String::new() } else { file_name(path) }),
            path,
        )?;
    }
    if files.has("starter") {
        keys.insert("starter".into(), "starter".into());
    }
    problem.linter_files().try_for_each(|file| files.copy(&file.name, &file.path))?;
    let mut provide = vec!["provided".to_string()];
    for file in &rules.provided {
        let place = format!("provided/{}", file.name);
        files.copy(&place, &file.path)?;
        // A folder is read without its dot files.
        provide.extend(crate::text::is_clutter(&file.name).then_some(place));
    }
    if files.has("provided") {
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
        for file in &source.files {
            files.copy(Path::new(key).join(&file.name), &file.path)?;
        }
        let path =
            if source.path.is_dir() { key.into() } else { format!("{key}/{}", file_name(&source.path)) };
        keys.insert(key.into(), Value::Table(Table::from_iter([("path".into(), path.into())])));
    }
    Ok(keys)
}

/// Returns the changes to the `suite` key.
fn add_suite(files: &mut HandoutFiles, problem: &Problem, suite: VisibleSuite) -> Result<Value> {
    let folder = file_name(&problem.data.canonicalize().or_bad_file(&problem.data)?);
    suite.files.iter().try_for_each(|file| files.copy(&file.name, &file.path))?;
    files.write(Path::new(&folder).join(STORED_TESTS), suite.stored_tests)?;
    let mut changes = Table::from_iter([("path".into(), folder.clone().into())]);
    // The teacher's own patterns may name hidden files.
    let all = problem.judging.suite().iter().flat_map(|whole| whole.test_files.clone()).collect::<Vec<_>>();
    let tests = suite.files.iter().filter(|file| all.contains(&file.name));
    let tests = tests.filter_map(|file| Some(globset::escape(file.name.split_once('/')?.1)));
    changes.insert("tests".into(), Vec::from_iter(tests).into());
    Ok(changes.into())
}

fn add_language_folders(files: &mut HandoutFiles, set: &ProblemSet, problem: &Problem) -> Result<()> {
    let root = set.path(".").canonicalize().or_bad_file(&set.path("."))?;
    for language in &problem.submissions.languages_or(set.languages()).0 {
        for folder in language.reads.iter().filter(|folder| **folder != root) {
            if let Ok(name) = folder.strip_prefix(&root) {
                files.copy_all(name, folder)?;
            }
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

fn readme(problem: &Problem, hidden: usize) -> String {
    let name = &problem.name;
    let mut text = format!(
        "# {name}\n\n\
         1. Put your solution in `solutions/{name}/`. If it has several files, give them a folder of their own in there.\n\
         2. Run `judge run` in this folder. It explains the first failure; `judge run --case NAME` tries one case.\n"
    );
    if !problem.submissions.starter.is_empty() {
        text += "\nStart from a copy of what is in `starter/`, and keep the names of its files.\n";
    }
    if !problem.submissions.provided.is_empty() {
        text += "\nThe files in `provided/` are added to yours, and replace any of the same name.\n";
    }
    if hidden > 0 {
        text += "\nYour work is also graded on cases that are not here.\n";
    }
    text
}
