//! What a suite's own command says of its tests, by a report or by its exit code.

use std::collections::HashMap;
use std::io;

use super::junit_xml;
use super::protocol::{Listed, Mode, Printed, Status, SuiteReport, SuiteResult};
use crate::model::limits::Exit;
use crate::model::suite::Suite;
use crate::model::unit_test::UnitTest;
use crate::run::{Execution, Executor, Observation};
use crate::sandbox::Job;
use crate::text::{decode, excerpt};

/// What the shell exits with where a command is not installed.
const NO_SUCH_COMMAND: Exit = Exit::Code(127);

/// Turns the job of the solution into that of the command.
pub fn aim(job: &mut Job, suite: &Suite, mode: Mode, file: &str, tests: &[&UnitTest]) {
    if let Some((line, command)) =
        suite.lister.as_ref().zip(job.argv.get_mut(2)).filter(|_| mode == Mode::List)
    {
        command.clone_from(line);
    }
    // It selects by the name in its report, without the class.
    let name = tests.first().filter(|_| mode == Mode::Alone).and_then(|test| test.id.split_once("::"));
    job.argv.extend([file.into(), name.map_or("", |id| id.1).into()]);
}

pub fn run(
    executor: &mut Executor,
    suite: &Suite,
    execution: Execution,
    mode: Mode,
    tests: &[&UnitTest],
    report: &mut SuiteReport,
) -> io::Result<Observation> {
    let keeps = if mode == Mode::List { 4 << 20 } else { 2048 };
    let mut seen = executor.observe(&Execution { keeps, ..execution })?;
    let printed = Printed { length: seen.outcome.usage.output.0, start: seen.stdout.bytes()?.into() };
    report.printed = printed.clone();
    let Exit::Code(code) = seen.outcome.exit else { return Ok(seen) };
    let xml = suite.report.as_ref().filter(|_| mode != Mode::List || suite.lister.is_none());
    let listed = |tests| SuiteResult { tests, ..SuiteResult::of(Status::Passed, "") };
    let failed = || SuiteResult::of(Status::Failed, format!("the test exited with code {code}"));
    let scratch = executor.folder()?;
    report.whole = Some(match xml.map(|xml| (xml, junit_xml::read(&scratch, xml))) {
        None | Some((_, None)) if seen.outcome.exit == NO_SUCH_COMMAND && mode == Mode::List => {
            SuiteResult::of(Status::Missing, excerpt(&seen.stderr, 2000, 20))
        }
        Some((_, None)) => return Ok(seen),
        // The shell's word for a signal.
        None if code > 128 => return Ok(seen),
        None if code != 0 => failed(),
        None if mode == Mode::List => {
            let named = |name: &str| Listed {
                family: name.into(),
                test: UnitTest { id: format!("::{name}"), name: name.into(), ..UnitTest::default() },
            };
            listed(
                decode(&printed.start)
                    .lines()
                    .map(str::trim)
                    .filter(|name| !name.is_empty())
                    .map(named)
                    .collect(),
            )
        }
        None => SuiteResult::of(Status::Passed, ""),
        Some((_, Some(Err(why)))) => SuiteResult::of(Status::Error, why),
        Some((_, Some(Ok(cases)))) if mode == Mode::List => {
            listed(cases.into_iter().map(|case| case.0).collect())
        }
        Some((_, Some(Ok(cases))))
            if code != 0
                && cases.iter().all(|case| [Status::Passed, Status::Skipped].contains(&case.1.status)) =>
        {
            SuiteResult::of(
                Status::Error,
                format!("the command exited with code {code}, though its report has no failure"),
            )
        }
        Some((xml, Some(Ok(cases)))) => {
            let mut by_id = HashMap::<_, Vec<_>>::new();
            for (Listed { test, .. }, result) in cases {
                let id = if suite.lister.is_some() { format!("::{}", test.name) } else { test.id };
                by_id.entry(id).or_default().push(result);
            }
            let own = |test: &&UnitTest| {
                let namesakes = by_id.get(&test.id)?;
                let place = test.place.as_ref().filter(|place| place.size == namesakes.len());
                // Where namesakes cannot be told apart, all of them must pass.
                let worst = || namesakes.iter().min_by_key(|result| result.status == Status::Passed);
                let result = place.map_or_else(worst, |place| namesakes.get(place.position))?;
                Some(SuiteResult {
                    printed: printed.clone(),
                    cpu: f64::from(u32::MAX),
                    wall: seen.outcome.usage.wall,
                    ..result.clone()
                })
            };
            report.results = tests.iter().map(own).collect();
            SuiteResult::of(Status::Error, format!("the test is not in {xml}"))
        }
    });
    report.whole.iter_mut().for_each(|whole| whole.printed = printed.clone());
    // A test runner's exit code tells of all its tests.
    seen.outcome.exit = Exit::Code(0);
    Ok(seen)
}
