//! Grading a class.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::GradeRequest;
use super::output_folder::{self, Graded};
use super::slurm::judge_on_slurm;
use crate::app::context::Context;
use crate::app::problem_set::{ProblemSet, require_cases, require_standard};
use crate::class::lateness::{parse_cap, parse_charge, parse_due, parse_grace, parse_late_of};
use crate::class::{self, Policy};
use crate::engine::{Engine, Event, Plan, result_of};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::results::class::Class;
use crate::results::document::Document;
use crate::results::similar::EarlierWork;
use crate::store::history::History;
use crate::text::{count, file_name};

pub enum GradeOutcome {
    /// From a dry run: the class, and the problems with its programs.
    Found(Box<Class>, Vec<Problem>),
    /// What was judged is stored, and nothing else is written.
    Interrupted,
    /// No submission held a program. Nothing is written, so earlier grades stay as they are.
    NothingJudged(Box<Document>),
    Graded(Box<Graded>),
}

/// Also returns whether the course asks for a strict exit code.
pub fn grade(context: &Context, request: &GradeRequest) -> Result<(GradeOutcome, bool)> {
    let set = ProblemSet::open(context)?;
    // One student's autograder has none of the class's files.
    let flags = request.options.clone();
    let options = if request.student.is_some() { flags } else { set.workspace.grade_options(flags) };
    let (renamed, dropped) = set.workspace.renamed_and_dropped();
    let policy = Policy {
        layout: set.workspace.read_given(&options.layout, str::parse)?,
        name_changes: class::NameChanges { renamed, dropped },
        git: set.workspace.read_given(&options.git, class::git::parse_git)?,
        late: set.workspace.read_given(&options.late, parse_charge)?,
        late_cap: set.workspace.read_given(&options.late_cap, parse_cap)?,
        late_of: set.workspace.read_given(&options.late_of, parse_late_of)?.unwrap_or_default(),
        grace_seconds: set.workspace.read_given(&options.grace, parse_grace)?.unwrap_or(0),
        due: set.workspace.read_given(&options.due, parse_due)?,
        roster: options.roster,
        marks: class::files_of_marks(&options.marks)?,
        rubric: if request.student.is_some() { Vec::new() } else { set.workspace.rubric()? },
        assignment: options.assignment,
        rescale: options.rescale,
    };
    let is_output =
        |file: &&PathBuf| request.out.as_ref().is_some_and(|out| output_folder::replaces(out, file));
    if let Some(file) = policy.roster.iter().chain(&policy.marks).find(is_output) {
        refuse!("{}: grading would replace this file; copy it out of that folder first", file.display());
    }
    let replaces_class = |out: &&PathBuf| request.student.is_some() && output_folder::holds_a_class(out);
    if let Some(out) = request.out.as_ref().filter(replaces_class) {
        refuse!(
            "{}: holds a class's grades, which --student would replace; give another --out, or grade the class \
             again, which runs only what has changed",
            out.display()
        );
    }
    Ok((grade_class(&set, request, &policy, &options.previous)?, options.strict))
}

fn grade_class(
    set: &ProblemSet,
    request: &GradeRequest,
    policy: &Policy,
    previous: &[PathBuf],
) -> Result<GradeOutcome> {
    let context = set.context;
    let mut problems = set.problems(&request.problems)?;
    problems
        .iter()
        .try_for_each(|problem| require_cases(problem).and_then(|()| require_standard(problem)))?;
    request.submissions.metadata().or_bad_file(&request.submissions)?;
    let mut for_students = problems.clone();
    let wanted = class::Request {
        submissions: &request.submissions,
        student: request.student.as_deref(),
        policy,
        languages: set.languages(),
        all_problems: &set.names(),
        interrupt: &context.interrupt()?,
        own_output: request.out.as_deref(),
    };
    let (earlier, warnings) = earlier_work(&wanted, previous, &problems)?;
    if !previous.is_empty() {
        context
            .observer
            .note(&format!("{} of earlier work to compare with", count(earlier.len(), "program")));
    }
    let (mut class, unpacked) = class::find_students(&wanted, &mut for_students)?;
    class.warnings.extend(warnings);
    let Some(out) = request.out.as_ref().filter(|_| !request.dry_run) else {
        return Ok(GradeOutcome::Found(Box::new(class), for_students));
    };
    std::fs::create_dir_all(out).or_cannot_write(out)?;
    let document = match request.slurm {
        Some(shards) => judge_on_slurm(request, set, &mut problems, shards.into(), out)?,
        None => {
            let unpacked = unpacked.path().to_path_buf();
            let private =
                [&request.submissions, out, &unpacked].into_iter().chain(&policy.roster).chain(&policy.marks);
            let private = Vec::from_iter(private.chain(previous).cloned());
            let mut engine = set.engine(&problems, &private)?;
            engine.machine.builder.distrust_failures = request.rerun;
            for (problem, students) in problems.iter_mut().zip(for_students) {
                set.settle_time_limit(&engine, problem)?;
                problem.solutions = students.solutions;
            }
            let document = judge_here(request, &engine, set, &problems, &mut class.warnings)?;
            Document { class: Some(Class { previous: earlier, ..class }), ..document }
        }
    };
    if document.interrupted {
        return Ok(GradeOutcome::Interrupted);
    }
    if document.results.is_empty() && request.shard.is_none() && request.student.is_none() {
        return Ok(GradeOutcome::NothingJudged(Box::new(document)));
    }
    // What a large class has left makes room for its reports, and is slow to remove.
    drop(problems);
    let graded = std::thread::scope(|scope| {
        scope.spawn(|| drop(unpacked));
        output_folder::complete(document, Some(out), set.cache().ok().as_ref())
    });
    Ok(GradeOutcome::Graded(Box::new(graded?)))
}

fn judge_here(
    request: &GradeRequest,
    engine: &Engine,
    set: &ProblemSet,
    problems: &[Problem],
    warnings: &mut Vec<String>,
) -> Result<Document> {
    let history = History::open(&set.history(request.shard))?;
    let plan = Plan {
        fail_fast: request.fail_fast,
        shard: request.shard,
        history: Some(&history),
        rerun: request.rerun,
        seeks_unstable: true,
        ..Plan::default()
    };
    let (progress, ran) = (set.context.observer.progress(), AtomicUsize::new(0));
    let document = engine.judge(problems, &plan, &|event| {
        if let Event::Advanced { cases, ran: true } = event {
            ran.fetch_add(cases, Ordering::Relaxed);
        }
        progress(event);
    })?;
    drop(progress);
    // One student's autograder has no teacher to warn.
    for problem in problems.iter().filter(|_| request.student.is_none() && !document.interrupted) {
        warnings.extend(engine.cases_failed_by_reference(
            problem,
            &Plan { history: plan.history, rerun: plan.rerun, ..Plan::default() },
        )?);
    }
    let judged: usize =
        document.results.iter().flat_map(|result| &result.cases).filter(|case| case.wall_ms > 0.0).count();
    let ran = ran.into_inner();
    set.context.observer.note(&format!(
        "ran {}, and reused {}",
        count(ran, "case"),
        count(judged.saturating_sub(ran), "stored result")
    ));
    Ok(document)
}

/// Reads `--previous` as a class is read, and runs none of it. Returns the programs for these problems, and a
/// warning for each path that holds none.
fn earlier_work(
    current: &class::Request,
    paths: &[PathBuf],
    problems: &[Problem],
) -> Result<(Vec<EarlierWork>, Vec<String>)> {
    let (mut work, mut warnings, policy) = (Vec::new(), Vec::new(), Policy::default());
    let graded = current.submissions.canonicalize().or_bad_file(current.submissions)?;
    let mut seen = HashSet::new();
    for path in paths {
        let whole = path.canonicalize().or_bad_file(path)?;
        if !seen.insert(whole.clone()) {
            continue;
        }
        if whole.starts_with(&graded) || graded.starts_with(&whole) {
            refuse!("{}: earlier work must lie apart from the submissions; move one of them", path.display());
        }
        let (mut problems, before) = (problems.to_vec(), work.len());
        let request = class::Request { submissions: path, student: None, policy: &policy, ..*current };
        let (_, _unpacked) = class::find_students(&request, &mut problems)?;
        for problem in &problems {
            let results =
                problem.solutions.iter().map(|solution| result_of(problem, solution, &solution.source));
            work.extend(results.filter(|result| !result.sources.is_empty()).map(|result| EarlierWork {
                problem: result.problem,
                from: file_name(&whole),
                student: result.student.unwrap_or_default(),
                sources: result.sources,
            }));
        }
        if work.len() == before {
            warnings.push(format!(
                "the earlier work in {} holds no program for these problems",
                file_name(&whole)
            ));
        }
    }
    Ok((work, warnings))
}
