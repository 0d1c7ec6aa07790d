//! Writing a workspace in which students judge their own work, once each reference has passed inside it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use toml::{Table, Value};

use super::files::{HandoutFiles, Layout};
use super::secrets::Secrets;
use super::{cases, given, setup};
use crate::app::context::{Context, Settings};
use crate::app::draft::{Draft, require_unused};
use crate::app::problem_set::{ProblemSet, require_cases};
use crate::engine::{Engine, Plan, TestData};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::text::{printable, read_text, real};
use crate::workspace::{FILE, visible_suite};

#[derive(Serialize)]
pub struct Handout {
    pub files: Vec<String>,
    /// Files of suites, and editors' copies.
    pub left_out: Vec<String>,
    pub visible_cases: usize,
    pub hidden_cases: usize,
}

/// With no `names`, every problem is handed out.
pub fn write(context: &Context, names: &[String], out: &Path, for_github: bool) -> Result<Handout> {
    let set = ProblemSet::open(context)?;
    if set.is_package() {
        refuse!("a handout is made from a workspace, and not from a package");
    }
    require_unused(out)?;
    let mut problems = set.problems(names)?;
    if let Some(problem) = problems.iter().find(|problem| problem.takes_tests()) {
        refuse!(
            "a handout of {} would give away its reference and its faults; name the others with --problem",
            problem.name
        );
    }
    if let Some(problem) = problems.iter().find(|problem| problem.objective.is_some()) {
        refuse!(
            "a handout of {} has no reference to score its `objective` by; name the others with --problem",
            problem.name
        );
    }
    let secrets = Secrets::of_workspace(&set, &problems)?;
    let all_cases: usize = problems.iter().map(|problem| problem.cases.len()).sum();
    if names.is_empty() && problems.iter().any(|problem| require_visible(problem).is_ok()) {
        let pass_over = |why: &_| context.observer.warn(&format!("a problem is left out: {why}"));
        problems.retain(|problem| require_visible(problem).inspect_err(pass_over).is_ok());
    }
    problems.iter().try_for_each(require_visible)?;

    let (engine, mut files, mut moved) = (set.engine(&problems, &[])?, HandoutFiles::default(), Vec::new());
    for problem in &problems {
        let layout = Layout::new(&problem.name, problems.len());
        moved.push((problem, add_problem(&mut files, &set, &engine, problem, layout)?));
    }
    drop(engine);
    files.write(FILE, setup::rewrite(&set.path(FILE), moved)?)?;
    files.write("README.md", setup::readme(&problems))?;
    let has_judge = setup::add_container(&mut files, &problems)?;
    if for_github {
        setup::add_workflow(&mut files, &problems)?;
    }

    let draft = Draft::beside(out)?;
    files.save(&secrets, &draft.root())?;
    prove(&set, &problems, &draft.root())?;
    context.interrupt()?.check()?;
    draft.publish()?;
    if !has_judge {
        let who = if for_github { "GitHub's workflow" } else { "students on macOS or Windows" };
        context.observer.note(&format!(
            "for {who}, put the judge's wheel in {}; this judge is not static, so it is not there",
            out.join(".devcontainer").display()
        ));
    }
    let visible = problems.iter().flat_map(|it| it.cases.iter().filter(|case| it.hands_out(case))).count();
    Ok(Handout {
        files: files.names_in(out),
        left_out: files.left_out(),
        visible_cases: visible,
        hidden_cases: all_cases - visible,
    })
}

fn require_visible(problem: &Problem) -> Result<()> {
    require_cases(problem)?;
    if !problem.cases.iter().any(|case| problem.hands_out(case)) {
        refuse!(
            "every case of {} is hidden, so a handout would check nothing; add a visible one",
            problem.name
        );
    }
    Ok(())
}

/// Returns the keys of the problem that name its files in their new places.
fn add_problem(
    files: &mut HandoutFiles,
    set: &ProblemSet,
    engine: &Engine,
    problem: &Problem,
    layout: Layout,
) -> Result<Table> {
    let visible = Vec::from_iter(problem.cases.iter().filter(|case| problem.hands_out(case)));
    let mut moved = given::add(files, problem, layout)?;
    if let Some(tests) = visible_suite(problem) {
        let needed = given::needed_by_suite(set, engine, problem, &visible)?;
        moved.insert("suite".into(), given::add_suite(files, problem, layout, tests, &needed)?);
    } else {
        let data = TestData::new(engine, problem);
        let answers = engine.map(&visible, |worker, case| data.prepare(worker, case))?;
        let answers = answers.iter().map(|answer| answer.as_ref().map(|answer| answer.data()));
        cases::add(files, problem, layout, &Vec::from_iter(visible.iter().copied().zip(answers)))?;
    }
    if problem.cases.iter().any(|case| !problem.hides(case) && !problem.hands_out(case)) {
        set.context.observer.warn(
            "visible tests that share a file with hidden ones are left out; `judge check` names the files",
        );
    }
    given::add_language_folders(files, set, problem)?;
    given::add_asked_for(files, set, problem)?;
    files.make_folder(Path::new("solutions").join(&problem.name));
    Ok(moved)
}

/// A case, or nothing where the solution did not run, and what went wrong.
type Failure = (Option<String>, String);

fn prove(teacher: &ProblemSet, problems: &[Problem], draft: &Path) -> Result<()> {
    let config = draft.join(FILE);
    let text = read_text(&config).or_bad_file(&config)?;
    let mut lent: Table = toml::from_str(&text).or_bad_file(&config)?;
    lend_libraries(&mut lent, &real(&teacher.path(".")), draft);
    fs::write(&config, lent.to_string()).or_cannot_write(&config)?;
    // The cache must not end up in the handout.
    let (root, state_folder) = (draft.into(), Some(teacher.state()));
    let context =
        teacher.context.with_settings(Settings { root, state_folder, ..teacher.context.settings.clone() });
    let student = ProblemSet::open(&context)?;
    problems.iter().try_for_each(|problem| prove_one(teacher, &student, problem))?;
    fs::write(&config, text).or_cannot_write(&config)
}

/// Students set up virtual environments and outside folders themselves, so the teacher's stand in.
fn lend_libraries(table: &mut Table, workspace: &Path, draft: &Path) {
    for (key, value) in table {
        let paths = match (key.as_str(), value) {
            (_, Value::Table(inner)) => {
                lend_libraries(inner, workspace, draft);
                continue;
            }
            ("reads", Value::Array(paths)) => paths.iter_mut().collect(),
            ("reads" | "venv", path) => vec![path],
            _ => continue,
        };
        for path in paths {
            let Value::String(path) = path else { continue };
            let own = real(&workspace.join(&*path));
            if key == "venv" || !own.starts_with(workspace) {
                *path = own.to_string_lossy().into();
            } else if !draft.join(&*path).exists() {
                // The handout has only what a link leads to.
                *path = own.strip_prefix(workspace).unwrap_or(&own).to_string_lossy().into();
            }
        }
    }
}

fn prove_one(teacher: &ProblemSet, student: &ProblemSet, problem: &Problem) -> Result<()> {
    let Some(reference) = problem.reference_source() else { return Ok(()) };
    let (name, mut failed) = (&problem.name, Vec::new());
    for handed_out in student.problems(std::slice::from_ref(name))? {
        failed.extend(failures(student, handed_out, &reference.path, &teacher.folders())?);
    }
    // Outside a suite, a reference need not pass every case, nor be fit to hand in.
    if let Some((_, why)) = failed.first().filter(|_| problem.judging.suite().is_none()).cloned() {
        let mut visible = problem.clone();
        visible.cases.retain(|case| problem.hands_out(case));
        let at_home = failures(teacher, visible, &reference.path, &[])?;
        failed.retain(|(case, _)| at_home.iter().all(|(other, _)| other != case));
        if failed.is_empty() {
            let warning =
                format!("the reference of {name} fails as a solution, in the handout as it does here: {why}");
            teacher.context.observer.warn(&warning);
        }
    }
    if let Some((_, why)) = failed.first() {
        refuse!(
            "the reference of {name} fails inside the handout, so nothing was written; \
             if a file is missing there, name it in `handout_files`\n{}",
            printable(why)
        );
    }
    Ok(())
}

fn failures(
    set: &ProblemSet,
    mut problem: Problem,
    solution: &Path,
    private: &[PathBuf],
) -> Result<Vec<Failure>> {
    problem.rules.clear();
    problem.solutions = match set.solution(&problem, solution) {
        Ok(solution) => vec![solution],
        Err(Error::Usage(why)) => return Ok(vec![(None, why)]),
        Err(other) => return Err(other),
    };
    let problems = [problem];
    let engine = set.engine(&problems, &[private, &[solution.into()]].concat())?;
    let document = engine.judge(&problems, &Plan::default(), &set.context.observer.progress())?;
    engine.interrupt().check()?;
    let mut failed = Vec::new();
    for result in document.results.iter().filter(|result| result.verdict != Verdict::Ac) {
        for case in result.cases.iter().filter(|case| case.verdict.is_failure()) {
            let trace = case.detail.as_ref().map_or("", |detail| &detail.failure);
            let why = format!("{}: {}: {}\n{trace}", case.case, case.verdict, case.message);
            failed.push((Some(case.case.clone()), why.trim_end().into()));
        }
        if failed.is_empty() {
            failed.push((None, format!("{}: {}", result.verdict, result.message)));
        }
    }
    Ok(failed)
}
