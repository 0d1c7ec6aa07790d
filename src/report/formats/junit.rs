//! JUnit XML: a suite for each solution, and a test for each case. A failure that was expected passes.

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::model::verdict::Verdict;
use crate::report::parts::evidence::{Evidence, Reader};
use crate::report::parts::{deductions, explain};
use crate::report::terminal::counts;
use crate::results::change::{Change, ChangeKind};
use crate::results::document::{Document, SolutionResult};
use crate::text::{listed, one_line, show_points};

/// GitLab reads no file over 30 MB, so evidence stops well before that.
const EVIDENCE: usize = 10 << 20;

/// What a test that is not a plain pass holds.
#[derive(Clone, Copy)]
enum Element {
    Failure,
    Error,
    Skipped,
    /// The test passes, since its failure was expected.
    SystemOut,
}

fn explained(name: &str, element: Element, kind: impl ToString, message: &str, evidence: &str) -> TestCase {
    let mut test = TestCase::new(one_line(name), TestCaseStatus::success());
    // quick-junit deletes tabs, which would join the words on either side.
    let (message, evidence) = (one_line(message), evidence.replace('\t', "\\t"));
    let failed = |how| {
        let mut status = TestCaseStatus::non_success(how);
        status
            .set_type(kind.to_string())
            .set_message(&message)
            .set_description(format!("{message}\n{evidence}"));
        status
    };
    match element {
        Element::Failure => test.status = failed(NonSuccessKind::Failure),
        Element::Error => test.status = failed(NonSuccessKind::Error),
        Element::Skipped => {
            test.status = TestCaseStatus::skipped();
            test.status.set_message(&message);
        }
        Element::SystemOut => {
            test.set_system_out(format!("{message} (as expected)\n{evidence}"));
        }
    }
    test
}

fn tests(document: &Document, result: &SolutionResult, room: &mut usize) -> Vec<TestCase> {
    let is_wrong = result.is_unexpected() || (document.class.is_some() && result.verdict != Verdict::Ac);
    let element = |verdict| match verdict {
        Verdict::Je if document.is_settled(result) => Element::Skipped,
        Verdict::Je => Element::Error,
        Verdict::Skip => Element::Skipped,
        _ if is_wrong => Element::Failure,
        _ => Element::SystemOut,
    };
    let mut tests = Vec::new();
    // No case shows a compile error, or an AC that should have been a WA.
    if result.deciding_case().is_none() && (is_wrong || matches!(result.verdict, Verdict::Ce | Verdict::Je)) {
        let message = explain::headline(result)
            + &result.unexpected.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        let evidence = Evidence::of_build(result).plain();
        tests.push(explained("(the solution)", element(result.verdict), result.verdict, &message, &evidence));
    }
    for case in &result.cases {
        let mut test = if case.verdict == Verdict::Ac {
            TestCase::new(one_line(&case.case), TestCaseStatus::success())
        } else {
            let message = format!(
                "{}: {}",
                case.verdict,
                case.message.lines().next().unwrap_or(case.verdict.meaning())
            );
            let evidence =
                if *room > 0 { Evidence::of_case(case, Reader::Staff).plain() } else { String::new() };
            *room = room.saturating_sub(evidence.len());
            explained(&case.case, element(case.verdict), case.verdict, &message, &evidence)
        };
        test.time = Duration::try_from_secs_f64(case.wall_ms / 1000.0).ok();
        if let Some(instructions) = case.rare.instructions {
            test.add_property(("instructions", instructions.to_string().as_str()));
        }
        tests.push(test);
    }
    for deduction in &result.deductions {
        let (name, text) = (format!("(the rule {})", deduction.rule), deductions::explain(deduction));
        let (message, evidence) = text.split_once('\n').unwrap_or((&text, ""));
        // As with the exit code, a broken rule fails no solution of the setter's own.
        let element = if document.class.is_some() { Element::Failure } else { Element::SystemOut };
        let mut test = explained(&name, element, "rule", message, evidence);
        test.add_property(("points_taken", show_points(deduction.points).as_str()));
        tests.push(test);
    }
    // A case whose verdict got worse is a failure already.
    let is_unshown =
        |change: &&Change| change.case.is_none() || change.kind != ChangeKind::Worse || !is_wrong;
    let regressions = document.changes.iter().flatten().filter(|change| change.regression).filter(is_unshown);
    for change in
        regressions.filter(|change| change.problem == result.problem && change.solution == result.label())
    {
        let case = change.case.as_ref().map(|case| format!(" on {case}")).unwrap_or_default();
        let name = format!("(against the baseline: {}{case})", change.kind.word());
        // The name stays the same from run to run, for a CI server to follow.
        let cases = if change.cases.is_empty() {
            String::new()
        } else {
            format!(" on {}", listed(change.cases.iter()))
        };
        tests.push(explained(
            &name,
            Element::Failure,
            result.verdict,
            &format!("{} -> {}{cases}", change.old, change.new),
            "",
        ));
    }
    tests
}

fn total(times: impl Iterator<Item = Option<Duration>>) -> Duration {
    times.flatten().fold(Duration::ZERO, Duration::saturating_add)
}

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let (mut report, mut room, mut classes) = (Report::new("judge"), EVIDENCE, HashSet::new());
    for result in &document.results {
        let name = result.student_key.as_ref().unwrap_or(&result.solution);
        // Jenkins splits a class name at its last dot; GitLab drops tests whose names repeat.
        let mut class = one_line(&format!("{}.{}", result.problem, name.replace('.', "_")));
        while !classes.insert(class.clone()) {
            class.push('_');
        }
        let mut suite = TestSuite::new(one_line(&format!("{}/{name}", result.problem)));
        let properties = [
            ("instructions", result.instructions().map(|total| total.to_string())),
            ("score", result.score.filter(|_| !result.deductions.is_empty()).map(show_points)),
            ("unstable", explain::instability(result).map(|remark| one_line(&remark))),
            (
                "count_method",
                document
                    .count_method
                    .filter(|_| result.cases.iter().any(|case| case.rare.instructions.is_some()))
                    .map(|method| method.to_string()),
            ),
            ("not_counted", counts::why_missing(result).map(|why| one_line(&why))),
        ];
        for (name, value) in properties.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))) {
            suite.add_property((name, value));
        }
        for mut test in tests(document, result, &mut room) {
            test.set_classname(&class).time.get_or_insert_default();
            if !result.path.is_empty() {
                test.extra.insert("file".into(), one_line(&result.path).into());
            }
            suite.add_test_case(test);
        }
        suite.set_time(total(suite.test_cases.iter().map(|test| test.time)));
        report.add_test_suite(suite);
    }
    for broken in document.broken() {
        let mut test = explained("(the package)", Element::Error, "broken", &broken.message, "");
        test.set_classname(one_line(&broken.problem)).time.get_or_insert_default();
        let mut suite = TestSuite::new(one_line(&broken.problem));
        suite.add_test_case(test).set_time(Duration::ZERO);
        report.add_test_suite(suite);
    }
    report.set_time(total(report.test_suites.iter().map(|suite| suite.time)));
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}
