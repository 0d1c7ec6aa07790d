//! JUnit XML: a suite for each solution, and a test for each case. A failure that was expected passes.

use std::collections::HashSet;
use std::io::{
    Write, {self},
};

use super::explain::{
    Reader, escaped, {self},
};
use crate::model::verdict::Verdict;
use crate::results::document::{Document, SolutionResult};
use crate::text::{one_line, printable};

/// GitLab reads no file over 30 MB, so evidence stops well before that.
const EVIDENCE: usize = 10 << 20;

struct Test {
    name: String,
    seconds: f64,
    /// `failure`, `error`, `skipped` or `system-out`, with its verdict, message and evidence.
    outcome: Option<(&'static str, Verdict, String, String)>,
}

fn tests(document: &Document, result: &SolutionResult, room: &mut usize) -> Vec<Test> {
    let is_wrong = result.is_unexpected() || (document.class.is_some() && result.verdict != Verdict::Ac);
    let element = |verdict| match verdict {
        Verdict::Je => "error",
        Verdict::Skip => "skipped",
        _ if is_wrong => "failure",
        _ => "system-out",
    };
    let mut tests = Vec::new();
    for case in &result.cases {
        let outcome = (case.verdict != Verdict::Ac).then(|| {
            let message = format!(
                "{}: {}",
                case.verdict,
                case.message.lines().next().unwrap_or(case.verdict.meaning())
            );
            let evidence =
                if *room > 0 { explain::case_evidence(case, Reader::Staff) } else { String::new() };
            *room = room.saturating_sub(evidence.len());
            (element(case.verdict), case.verdict, message, evidence)
        });
        tests.push(Test { name: case.case.clone(), seconds: case.wall_ms / 1000.0, outcome });
    }
    // No case shows a compile error, or an AC that should have been a WA.
    if result.deciding_case().is_none() && (is_wrong || matches!(result.verdict, Verdict::Ce | Verdict::Je)) {
        let message = explain::headline(result)
            + &result.unexpected.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        let outcome =
            Some((element(result.verdict), result.verdict, message, explain::build_evidence(result)));
        tests.insert(0, Test { name: "(the solution)".into(), seconds: 0.0, outcome });
    }
    let regressions =
        document.changes.iter().flatten().filter(|change| change.regression && change.case.is_none());
    tests.extend(
        regressions
            .filter(|change| change.problem == result.problem && change.solution == result.label())
            .map(|change| Test {
                name: format!("(against the baseline: {})", change.kind.word()),
                seconds: 0.0,
                outcome: Some((
                    "failure",
                    result.verdict,
                    format!("{} -> {}", change.old, change.new),
                    String::new(),
                )),
            }),
    );
    tests
}

fn counts<'a>(tests: impl Iterator<Item = &'a Test> + Clone) -> String {
    let with = |element| {
        tests.clone().filter(|test| test.outcome.as_ref().is_some_and(|outcome| outcome.0 == element)).count()
    };
    let seconds = tests.clone().fold(0.0, |sum, test| sum + test.seconds);
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(with);
    format!(
        r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{seconds:.3}""#,
        tests.count()
    )
}

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let attribute = |text: &str| escaped(&one_line(text));
    let (mut room, mut classes) = (EVIDENCE, HashSet::new());
    let suites: Vec<_> =
        document.results.iter().map(|result| (result, tests(document, result, &mut room))).collect();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="judge" {}>"#, counts(suites.iter().flat_map(|suite| &suite.1)))?;
    for (result, tests) in &suites {
        let name = result.student_key.as_ref().unwrap_or(&result.solution);
        // Jenkins splits a class name at its last dot; GitLab drops tests whose names repeat.
        let mut class = attribute(&format!("{}.{}", result.problem, name.replace('.', "_")));
        while !classes.insert(class.clone()) {
            class.push('_');
        }
        let file = if result.path.is_empty() {
            String::new()
        } else {
            format!(r#" file="{}""#, attribute(&result.path))
        };
        writeln!(
            out,
            r#"  <testsuite name="{}" {}>"#,
            attribute(&format!("{}/{name}", result.problem)),
            counts(tests.iter())
        )?;
        for test in tests {
            write!(
                out,
                r#"    <testcase classname="{class}" name="{}"{file} time="{:.3}""#,
                attribute(&test.name),
                test.seconds
            )?;
            let Some((element, verdict, message, evidence)) = &test.outcome else {
                writeln!(out, "/>")?;
                continue;
            };
            let (message, evidence) = (attribute(message), escaped(&printable(evidence)));
            match *element {
                "skipped" => writeln!(out, r#"><skipped message="{message}"/></testcase>"#)?,
                "system-out" => {
                    writeln!(out, "><system-out>{message} (as expected)\n{evidence}</system-out></testcase>")?
                }
                _ => writeln!(
                    out,
                    "><{element} type=\"{verdict}\" message=\"{message}\">{message}\n{evidence}</{element}></testcase>"
                )?,
            }
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}
