//! Judging a solution by one unit test.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;

use super::result::{Status, SuiteResult};
use crate::build::{Failure, Program};
use crate::engine::judging::attempt::{Attempt, Candidate, KeepStart};
use crate::engine::pool::{Engine, Worker};
use crate::lang::suite_driver;
use crate::model::case::CaseOptions;
use crate::model::limits::{Exit, Outcome, Usage};
use crate::model::source::SourceFile;
use crate::model::suite::Suite;
use crate::model::unit_test::{ChosenTest, UnitTest};
use crate::model::verdict::{Credit, Ruling, Verdict};
use crate::results::document::Detail;
use crate::text::{excerpt, show_points};
use crate::toolchain::plan::BuildFile;

/// What the shell exits with where a command is not installed.
const NO_SUCH_COMMAND: Exit = Exit::Code(127);

/// The verdict, and what the framework said if it got so far. A test with an empty id lists its file.
pub fn run_unit_test(
    engine: &Engine,
    worker: &mut Worker,
    suite: &Suite,
    who: Candidate<&Program>,
    options: &CaseOptions,
) -> io::Result<(Attempt, Option<SuiteResult>)> {
    let chosen = options.unit_test.as_ref().ok_or_else(|| io::Error::other("the case is no unit test"))?;
    let test = &chosen.test;
    let is_compiled =
        |file: &SourceFile| suite_driver(suite.kind).is_some_and(|driver| driver.compiles(&file.name));
    let (compiled, staged): (Vec<_>, Vec<_>) = options.files.iter().cloned().partition(is_compiled);
    let with_tests = match build_with_tests(engine, worker, suite, who.program, &compiled, &test.file) {
        Ok(program) => program,
        Err(Failure::Compile(message)) => return Ok((not_compiled(chosen, &message), None)),
        Err(Failure::Judge(why) | Failure::MissingToolchain(why) | Failure::Unsupported(why)) => {
            return Err(io::Error::other(why));
        }
    };
    let who = Candidate { program: with_tests.as_deref().unwrap_or(who.program), ..who };
    let mut arguments = vec![test.file.clone(), test.id.clone()];
    if suite.report.is_some() {
        // A command selects by the name in its report, without the class.
        arguments[1] = test.id.split_once("::").map_or("", |id| id.1).into();
    }
    let mut job = who.program.job(who.limits, &arguments);
    (job.cpu_cutoff, job.patient, job.is_solution) = (who.limits.cpu_cutoff(), who.is_patient(), true);
    let sizes = staged.iter().map(|file| Ok(file.path.metadata()?.len() + 4096));
    let scratch = who.program.stage(&mut worker.sandbox, &job, sizes.sum::<io::Result<u64>>()?)?;
    staged.iter().try_for_each(|file| scratch.write(&file.name, File::open(&file.path)?))?;
    // A report that came with the solution is not this run's.
    let stale = suite.report.iter().flat_map(|report| scratch.files(report));
    stale.into_iter().try_for_each(|(_, path)| std::fs::remove_file(path))?;
    drop(scratch);
    let mut run = worker.sandbox.start(&job, File::open("/dev/null")?.as_fd())?;
    let mut output = KeepStart::new(&mut run, 2048);
    io::copy(&mut output, &mut io::sink())?;
    let output = output.kept;
    let mut finished = run.finish()?;
    let result = SuiteResult::read(&worker.sandbox.scratch()?, suite, &test.id);
    let exit = finished.outcome.exit;
    if result.is_some() && suite.report.is_some() && matches!(exit, Exit::Code(_)) {
        // Test runners exit with a code that tells of all their tests.
        finished.outcome.exit = Exit::Code(0);
    }
    let printed = excerpt(&output, 600, 10).lines().flat_map(|line| ["+", line, "\n"]).collect();
    let mut attempt =
        Attempt::new(who, &finished, ruling(test, result.as_ref()), Detail::default(), Vec::new());
    if attempt.ruling.verdict.is_failure() {
        let failure =
            result.as_ref().map(|result| excerpt(result.trace.trim_matches('\n').as_bytes(), 3000, 40));
        // The usual hints are about standard input and output.
        attempt.detail = Detail {
            failure: failure.unwrap_or_default(),
            diff: printed,
            hint: String::new(),
            ..attempt.detail
        };
        if let Some(message) = test.failure_message.as_ref().filter(|_| attempt.ruling.verdict != Verdict::Je)
        {
            let said = std::mem::replace(&mut attempt.ruling.message, message.clone());
            attempt.detail =
                Detail { checker: format!("{said}\n{}", attempt.detail.failure), ..Detail::default() };
        }
    }
    let missing =
        SuiteResult { status: Status::Missing, message: attempt.detail.stderr.clone(), ..Default::default() };
    Ok((attempt, result.or((exit == NO_SUCH_COMMAND && suite.report.is_some()).then_some(missing))))
}

/// `None` where the tests need no build.
fn build_with_tests(
    engine: &Engine,
    worker: &mut Worker,
    suite: &Suite,
    program: &Program,
    files: &[SourceFile],
    test_file: &str,
) -> Result<Option<Arc<Program>>, Failure> {
    let (Some(driver), Some(recipe), [_, ..]) = (suite_driver(suite.kind), &program.recipe, files) else {
        return Ok(None);
    };
    let read = |file: &SourceFile| match std::fs::read(&file.path) {
        Ok(bytes) => Ok(BuildFile { name: file.name.clone(), bytes }),
        Err(cause) => Err(Failure::Judge(format!("{}: {cause}", file.path.display()))),
    };
    let files = files.iter().map(read).collect::<Result<_, _>>()?;
    let recipe = recipe.changed(|plan| driver.add_tests(plan, files, test_file))?;
    engine.builder.build(&recipe, &mut worker.sandbox).map(Some)
}

fn not_compiled(chosen: &ChosenTest, message: &str) -> Attempt {
    let mut detail = Detail {
        hint: "check the names, parameters and return types of your classes and methods".into(),
        ..Detail::default()
    };
    let is_for_staff = chosen.is_in_withheld_file || chosen.test.failure_message.is_some();
    *(if is_for_staff { &mut detail.checker } else { &mut detail.failure }) =
        excerpt(message.as_bytes(), 3000, 30);
    Attempt {
        ruling: Ruling::new(Verdict::Wa, "the test's file does not compile with this solution"),
        outcome: Outcome { exit: Exit::Code(0), usage: Usage::default() },
        detail,
        output: Vec::new(),
        reruns: 0,
        warm: false,
    }
}

fn ruling(test: &UnitTest, result: Option<&SuiteResult>) -> Ruling {
    let Some(result) = result else {
        return Ruling::new(Verdict::Re, "the program ended before the test did");
    };
    let said = result.message.lines().chain(result.trace.lines()).find(|line| !line.trim().is_empty());
    let said = excerpt(said.unwrap_or("the test failed").trim().as_bytes(), 200, 1);
    let earned = result.score.zip(test.weight).filter(|(_, weight)| *weight > 0.0);
    let credit = earned.map(|(score, weight)| Credit::Fraction((score / weight).clamp(0.0, 1.0)));
    match (result.status, earned) {
        (Status::Passed, Some((score, weight))) if score < weight => {
            let message = format!("the test awarded {} of {}", show_points(score), show_points(weight));
            Ruling { credit, ..Ruling::new(Verdict::Wa, message) }
        }
        (Status::Passed, _) => Ruling::accepted(),
        (Status::Failed, _) => Ruling { credit, ..Ruling::new(Verdict::Wa, said) },
        (Status::Error, _) => Ruling { credit, ..Ruling::new(Verdict::Re, said) },
        (Status::Skipped, _) => Ruling::new(Verdict::Wa, format!("the test was skipped: {said}")),
        (Status::Missing, _) => Ruling::new(Verdict::Je, result.message.clone()),
    }
}
