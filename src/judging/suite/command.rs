//! What a suite's own command says of its tests, by a JUnit report or by its exit code.

use std::collections::HashMap;
use std::io;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::protocol::{Listed, Mode, Printed, Status, SuiteReport, SuiteResult};
use crate::model::limits::Exit;
use crate::model::suite::{Suite, UnitTest};
use crate::run::{Execution, Executor, Observation};
use crate::sandbox::{Job, Scratch};
use crate::text::units::Bytes;
use crate::text::{decode, excerpt, extension, read_bounded};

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
    report.whole = Some(match xml.map(|xml| (xml, read_junit(&scratch, xml))) {
        None | Some((_, None)) if seen.outcome.exit == NO_SUCH_COMMAND && mode == Mode::List => {
            SuiteResult::of(Status::Missing, excerpt(&seen.stderr, 2000, 20))
        }
        Some((_, None)) => return Ok(seen),
        // The shell's word for a signal.
        None if code > 128 => return Ok(seen),
        None if code != 0 => failed(),
        None if mode == Mode::List => {
            let named = |name: &str| Listed {
                parameter: String::new(),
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

const LARGEST: Bytes = Bytes::mib(16);

/// Each test of the report, which is a file or a folder. `None` where the run left none.
pub fn read_junit(scratch: &Scratch, report: &str) -> Option<Result<Vec<(Listed, SuiteResult)>, String>> {
    let mut files = scratch.files(report);
    files.retain(|(name, path)| {
        (name.is_empty() || extension(name) == "xml") && path.metadata().is_ok_and(|file| file.len() > 0)
    });
    files.sort();
    let (mut found, mut room) = (Vec::new(), LARGEST);
    for (_, path) in &files {
        let read = read_bounded(path, room).inspect(|bytes| room.0 -= bytes.len() as u64);
        match read.and_then(|bytes| test_cases(&decode(&bytes)).map_err(io::Error::other)) {
            Ok(cases) => found.extend(cases),
            Err(cause) => return Some(Err(format!("{report} cannot be read as JUnit XML: {cause}"))),
        }
    }
    (!files.is_empty()).then_some(Ok(found))
}

/// Streamed, since a solution can write this file and nest it as deep as it likes.
fn test_cases(xml: &str) -> quick_xml::Result<Vec<(Listed, SuiteResult)>> {
    let attribute = |tag: &BytesStart, name: &str| -> quick_xml::Result<String> {
        let Some(found) = tag.try_get_attribute(name)? else { return Ok(String::new()) };
        Ok(found.normalized_value(XmlVersion::Implicit1_0)?.into_owned())
    };
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut cases, mut open, mut is_in_fault) = (Vec::new(), None::<(Listed, SuiteResult)>, false);
    loop {
        match (reader.read_event()?, &mut open) {
            (Event::Eof, _) => return Ok(cases),
            (Event::Start(tag), None) if tag.name().as_ref() == b"testcase" => {
                let (owner, name) = (attribute(&tag, "classname")?, attribute(&tag, "name")?);
                let test = UnitTest { id: format!("{owner}::{name}"), name, owner, ..UnitTest::default() };
                let was_run = attribute(&tag, "status")? != "notrun";
                let status = if was_run { Status::Passed } else { Status::Skipped };
                open = Some((
                    Listed { family: test.id.clone(), parameter: String::new(), test },
                    SuiteResult { status, ..SuiteResult::default() },
                ));
            }
            (Event::Start(tag), Some((_, result))) if result.status == Status::Passed => {
                result.status = match tag.name().as_ref() {
                    b"failure" => Status::Failed,
                    b"error" => Status::Error,
                    b"skipped" => Status::Skipped,
                    _ => continue,
                };
                (result.message, is_in_fault) = (attribute(&tag, "message")?, true);
            }
            (Event::End(tag), _) => {
                is_in_fault = false;
                cases.extend(open.take_if(|_| tag.name().as_ref() == b"testcase"));
            }
            (Event::Text(text), Some((_, result))) if is_in_fault => result.trace += &text.decode()?,
            (Event::CData(text), Some((_, result))) if is_in_fault => result.trace += &text.decode()?,
            (Event::GeneralRef(name), Some((_, result))) if is_in_fault => {
                let written = format!("&{};", name.decode()?);
                result.trace += quick_xml::escape::unescape(&written).as_deref().unwrap_or(&written);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = r#"<testsuites><testsuite><testcase classname="a" name="x &amp; y"/>
        <testcase name="b"><system-out>no</system-out><failure message="1 &lt; 2">at &lt;<![CDATA[b>]]></failure></testcase>
        <testcase name="c"><skipped/></testcase><testcase name="d"><error/></testcase></testsuite></testsuites>"#;

    #[test]
    fn each_test_has_its_own_outcome() {
        let cases = test_cases(REPORT).unwrap();
        let statuses = Vec::from_iter(cases.iter().map(|case| case.1.status));
        assert!(statuses == [Status::Passed, Status::Failed, Status::Skipped, Status::Error]);
        assert_eq!(
            [&cases[0].0.test.id, &cases[1].1.message, &cases[1].1.trace],
            ["a::x & y", "1 < 2", "at <b>"]
        );
    }

    #[test]
    fn a_report_that_is_cut_short_anywhere_passes_no_failed_test() {
        for end in 0..REPORT.len() {
            let cases = test_cases(&REPORT[..end]).unwrap_or_default();
            assert!(cases.iter().skip(1).all(|case| case.1.status != Status::Passed), "at {end}");
        }
        assert!(test_cases(&"<a>".repeat(200_000)).unwrap_or_default().is_empty());
    }
}
