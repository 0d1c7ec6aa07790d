//! Grading a class.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::context::Context;
use super::grade_folder::Graded;
use super::grade_on_slurm::judge_on_slurm;
use super::grade_request::GradeRequest;
use super::project::{Project, require_cases};
use super::{grade_folder, grade_previous};
use crate::class;
use crate::class::Policy;
use crate::class::lateness::{parse_due, parse_rate};
use crate::engine::{Engine, Event, Plan};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::results::class::Class;
use crate::results::document::Document;
use crate::store::history::History;
use crate::text::count;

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
    let project = Project::open(context)?;
    // One student's autograder has none of the class's files.
    let flags = request.options.clone();
    let options = if request.student.is_some() { flags } else { project.workspace.grade_options(flags) };
    let policy = Policy {
        layout: project.workspace.read_given(&options.layout, str::parse)?,
        late_rate: project.workspace.read_given(&options.late, parse_rate)?,
        due: project.workspace.read_given(&options.due, parse_due)?,
        roster: options.roster,
        marks: options.marks,
        assignment: options.assignment,
        rescale: options.rescale,
    };
    let is_output =
        |file: &&PathBuf| request.out.as_ref().is_some_and(|out| grade_folder::replaces(out, file));
    if let Some(file) = policy.roster.iter().chain(&policy.marks).find(is_output) {
        refuse!("{}: grading would replace this file; copy it out of that folder first", file.display());
    }
    Ok((grade_class(&project, request, &policy, &options.previous)?, options.strict))
}

fn grade_class(
    project: &Project,
    request: &GradeRequest,
    policy: &Policy,
    previous: &[PathBuf],
) -> Result<GradeOutcome> {
    let context = project.context;
    let mut problems = project.problems(&request.problems)?;
    problems.iter().try_for_each(require_cases)?;
    request.submissions.metadata().or_bad_file(&request.submissions)?;
    let mut for_students = problems.clone();
    let wanted = class::Request {
        submissions: &request.submissions,
        student: request.student.as_deref(),
        policy,
        languages: project.languages(),
        all_problems: &project.names(),
        interrupt: &context.interrupt()?,
        own_output: request.out.as_deref(),
    };
    let (earlier, warnings) = grade_previous::read(&wanted, previous, &problems)?;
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
        Some(shards) => judge_on_slurm(request, project, &mut problems, shards.into(), out)?,
        None => {
            let unpacked = unpacked.path().to_path_buf();
            let private =
                [&request.submissions, out, &unpacked].into_iter().chain(&policy.roster).chain(&policy.marks);
            let private = Vec::from_iter(private.chain(previous).cloned());
            let mut engine = project.engine(&problems, &private)?;
            engine.builder.distrust_failures = request.rerun;
            for (problem, students) in problems.iter_mut().zip(for_students) {
                project.settle_time_limit(&engine, problem)?;
                problem.solutions = students.solutions;
            }
            Document {
                class: Some(Class { previous: earlier, ..class }),
                ..judge_here(request, &engine, project, &problems)?
            }
        }
    };
    if document.interrupted {
        return Ok(GradeOutcome::Interrupted);
    }
    if document.results.is_empty() && request.shard.is_none() && request.student.is_none() {
        return Ok(GradeOutcome::NothingJudged(Box::new(document)));
    }
    Ok(GradeOutcome::Graded(Box::new(grade_folder::complete(document, Some(out))?)))
}

fn judge_here(
    request: &GradeRequest,
    engine: &Engine,
    project: &Project,
    problems: &[Problem],
) -> Result<Document> {
    let history = History::open(&project.history(request.shard))?;
    let plan = Plan {
        fail_fast: request.fail_fast,
        shard: request.shard,
        history: Some(&history),
        rerun: request.rerun,
        ..Plan::default()
    };
    let (progress, ran) = (project.context.observer.progress(), AtomicUsize::new(0));
    let document = engine.judge(problems, &plan, &|event| {
        if let Event::Advanced { cases, ran: true } = event {
            ran.fetch_add(cases, Ordering::Relaxed);
        }
        progress(event);
    })?;
    drop(progress);
    let judged: usize =
        document.results.iter().flat_map(|result| &result.cases).filter(|case| case.wall_ms > 0.0).count();
    let ran = ran.into_inner();
    project.context.observer.note(&format!(
        "ran {}, and reused {}",
        count(ran, "case"),
        count(judged.saturating_sub(ran), "stored result")
    ));
    Ok(document)
}
