//! Finding the submissions of a class that pass every case and are wrong all the same.

use std::path::Path;
use std::slice::{from_mut, from_ref};

use super::solutions::{Request, save_case};
use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_cases};
use crate::class::{self, Policy};
use crate::engine::{Engine, Plan, TestData};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::results::stress::{Author, ClassStress, ScoreChange};
use crate::store::history::History;
use crate::stress::{SAME_INPUT, Search, stress_class};
use crate::workspace::GradeOptions;

/// A number and not a time, so that a large class is tried as thoroughly as a small one.
const INPUTS: u64 = 200;

pub fn find_failures(
    context: &Context,
    request: &Request,
    submissions: &Path,
    flags: GradeOptions,
) -> Result<ClassStress> {
    let set = request.set(context)?;
    let (mut problem, max_size) = request.inputs.problem(&set, request.problem.as_ref())?;
    require_cases(&problem)?;
    submissions.metadata().or_bad_file(submissions)?;
    let GradeOptions { roster, marks, assignment, layout, rescale, .. } = set.workspace.grade_options(flags);
    let layout = set.workspace.read_given(&layout, str::parse)?;
    let marks = class::files_of_marks(&marks)?;
    let policy = Policy { roster, assignment, layout, rescale, ..Policy::default() };
    let wanted = class::Request {
        submissions,
        student: None,
        policy: &policy,
        languages: set.languages(),
        all_problems: &set.names(),
        interrupt: &context.interrupt()?,
        own_output: None,
    };
    let mut for_students = problem.clone();
    let (class, unpacked) = class::find_students(&wanted, from_mut(&mut for_students))?;
    if for_students.solutions.is_empty() {
        refuse!(
            "no submission holds a program for {}; `judge grade --dry-run` shows what was found",
            problem.name
        );
    }
    let undecided = class.students.iter().filter(|student| student.undecided).count();
    if undecided > 0 {
        context.observer.warn(&format!("the work of {undecided} in the class needs your decision and may be left out; see `judge grade --dry-run`"));
    }
    let private = [submissions.into(), unpacked.path().into()].into_iter().chain(policy.roster).chain(marks);
    let engine = set.engine(from_ref(&problem), &Vec::from_iter(private))?;
    set.settle_time_limit(&engine, &mut problem)?;
    problem.solutions = for_students.solutions;

    let before = grade(&set, &engine, &problem)?;
    let those = |is_wanted: fn(&SolutionResult) -> bool| {
        problem.solutions.iter().zip(&before).filter(move |(_, result)| is_wanted(result)).map(|pair| pair.0)
    };
    let accepted = Vec::from_iter(those(|result| {
        result.verdict == Verdict::Ac && result.passed() == result.cases.len()
    }));
    let runs = request.runs.unwrap_or(request.time.map_or(INPUTS, |_| u64::MAX));
    let search = Search { runs, ..request.search(max_size) };
    let (mut result, cases) =
        stress_class(&TestData::new(&engine, &problem), &accepted, &search, &|message| {
            context.observer.note(message)
        })?;
    result.submissions = before.len();
    result.not_judged =
        those(|result| matches!(result.verdict, Verdict::Je | Verdict::Skip)).map(Author::of).collect();
    if result.repeated_one_input {
        context.observer.warn(SAME_INPUT);
    }
    if request.save && result.found {
        result.saved = cases.into_iter().map(|case| save_case(&problem, case)).collect::<Result<_>>()?;
        result.changes = score_changes(&set, &engine, problem, &before)?;
    }
    Ok(result)
}

/// A result for each solution, in order. It shares its stored results with `judge grade`.
fn grade(set: &ProblemSet, engine: &Engine, problem: &Problem) -> Result<Vec<SolutionResult>> {
    let history = History::open(&set.history(None))?;
    let plan = Plan { history: Some(&history), ..Plan::default() };
    let document = engine.judge(from_ref(problem), &plan, &*set.context.observer.progress())?;
    engine.interrupt().check()?;
    Ok(document.results)
}

/// New cases can shift what the others are worth, so everyone is graded again.
fn score_changes(
    set: &ProblemSet,
    engine: &Engine,
    old: Problem,
    before: &[SolutionResult],
) -> Result<Vec<ScoreChange>> {
    let problem = Problem { solutions: old.solutions, ..set.problems(&[old.name])?.remove(0) };
    let after = grade(set, engine, &problem)?;
    let changes = problem.solutions.iter().zip(before).zip(after).map(|((solution, before), after)| {
        ScoreChange { author: Author::of(solution), before: before.score, after: after.score }
    });
    Ok(changes.filter(|change| change.before != change.after).collect())
}
