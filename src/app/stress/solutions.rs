//! `judge stress` for one solution or a class, and where its inputs and those of `scale` come from.

use std::path::{Path, PathBuf};
use std::slice::{from_mut, from_ref};
use std::time::Duration;

use crate::app::context::Context;
use crate::app::inputs::generate::case_files;
use crate::app::problem_set::{ProblemSet, require_cases, require_inputs};
use crate::builtin::generator_of;
use crate::class::{self, Policy};
use crate::engine::{Engine, Plan, TestData};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::results::stress::{Author, ClassStress, ScoreChange, StressResult};
use crate::store::atomic;
use crate::store::digest::Digest;
use crate::store::history::History;
use crate::stress::{SAME_INPUT, Search, stress, stress_class};
use crate::workspace::GradeOptions;

/// Small sizes repeat by themselves, so only this many runs for each input are suspect.
const MOST_REPEATS: u64 = 4;

pub struct Request {
    pub problem: Option<String>,
    pub seed: u64,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    pub shrink_for: Duration,
    pub save: bool,
    pub inputs: InputSource,
}

impl Request {
    pub fn set<'a>(&self, context: &'a Context) -> Result<ProblemSet<'a>> {
        let set = ProblemSet::open(context)?;
        if self.save && set.is_package() {
            refuse!("nothing is written into a package; take the input from --format json instead of --save");
        }
        Ok(set)
    }

    /// With no limit but those that were given.
    pub fn search(&self, max_size: u64) -> Search {
        let Self { seed, time, runs, shrink_for, .. } = *self;
        Search { seed, time, runs: runs.unwrap_or(u64::MAX), max_size, shrink_time: shrink_for }
    }
}

pub fn find_failure(context: &Context, request: &Request, path: &Path) -> Result<StressResult> {
    let set = request.set(context)?;
    let (mut problem, max_size) = request.inputs.problem(&set, request.problem.as_ref())?;
    let solution = set.solution(&problem, path)?;
    let engine = set.engine(std::slice::from_ref(&problem), &[path.into()])?;
    set.settle_time_limit(&engine, &mut problem)?;
    let time = request.time.or(request.runs.is_none().then_some(Duration::from_secs(10)));
    let search = Search { time, ..request.search(max_size) };
    let (mut finding, case) = stress(&TestData::new(&engine, &problem), &solution, &search, &|message| {
        context.observer.note(message)
    })?;
    match (finding.inputs, finding.runs) {
        _ if finding.found => {}
        (1, 2..) => context.observer.warn(SAME_INPUT),
        (inputs, runs) if inputs as u64 * MOST_REPEATS < runs => context.observer.warn(&format!(
            "{runs} runs had only {inputs} different inputs; have the generator take its seed from its first argument, and not from the clock, or raise --max-size"
        )),
        _ => {}
    }
    if finding.found && request.save {
        finding.saved = Some(save_case(&problem, case)?);
    }
    Ok(finding)
}

/// Returns the case's folder.
pub fn save_case(problem: &Problem, [input, answer]: [Vec<u8>; 2]) -> Result<String> {
    let folder = problem.data.path.join("stress").join(&Digest::default().bytes(&input).finish()[..8]);
    if problem.data.is_shared {
        let name = format!("stress-{}", crate::text::file_name(&folder));
        [("in", input), ("ans", answer)].iter().try_for_each(|(kind, bytes)| {
            atomic::write(&problem.data.path.join(format!("{name}.{kind}")), bytes)
        })?;
        return Ok(problem.data.path.join(name + ".in").to_string_lossy().into());
    }
    // The name is the input's digest, so a folder that is already there holds this case.
    let answer = (problem.judging.needs_answers() && problem.reference.is_some()).then_some(answer);
    for (path, bytes) in case_files(problem, &folder, input, answer).iter().filter(|file| !file.0.exists()) {
        atomic::write(path, bytes)?;
    }
    Ok(folder.to_string_lossy().into_owned())
}

pub struct InputSource {
    pub generator: Option<PathBuf>,
    pub max_size: Option<u64>,
}

impl InputSource {
    /// The problem with its solutions, and the largest size.
    pub fn problem(&self, set: &ProblemSet, name: Option<&String>) -> Result<(Problem, u64)> {
        let name = set.choose(name)?;
        require_inputs(&set.definition(Some(&name))?)?;
        let mut problem = match set.names().contains(&name) {
            true => set.problems(&[name])?.remove(0),
            false => set.definition(Some(&name))?,
        };

        set.replace_generator(&mut problem, self.generator.as_ref())?;
        set.warn_of_made_up_calls(&problem);
        let largest = match generator_of(&problem).map(|builtin| builtin.largest()) {
            Some(largest) => self.max_size.map_or(largest, |size| size.min(largest)),
            None => self.max_size.unwrap_or(100),
        };
        Ok((problem, largest))
    }
}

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
