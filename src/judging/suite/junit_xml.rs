//! A command's JUnit XML.

use std::io;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::protocol::{Listed, Status, SuiteResult};
use crate::model::unit_test::UnitTest;
use crate::sandbox::Scratch;
use crate::text::units::Bytes;
use crate::text::{decode, extension, read_bounded};

const LARGEST: Bytes = Bytes::mib(16);

/// Each test of the report, which is a file or a folder. `None` where the run left none.
pub fn read(scratch: &Scratch, report: &str) -> Option<Result<Vec<(Listed, SuiteResult)>, String>> {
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
                    Listed { family: test.id.clone(), test },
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
