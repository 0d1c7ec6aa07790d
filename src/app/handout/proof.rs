//! Judging each reference inside the draft of a handout, as a student's solution would be.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::app::context::Settings;
use crate::app::problem_set::ProblemSet;
use crate::engine::Plan;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::text::{printable, read_text, real};
use crate::workspace::FILE;

/// A case, or nothing where the solution did not run, and what went wrong.
type Failure = (Option<String>, String);

pub fn prove(teacher: &ProblemSet, problems: &[Problem], draft: &Path) -> Result<()> {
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
