//! From what a framework said of a test to its verdict, and what is shown of it.

use std::time::Duration;

use super::protocol::{Printed, Status, SuiteResult};
use crate::checker::as_added_lines;
use crate::judging::attempt::{Attempt, Candidate};
use crate::model::limits::{Exit, Outcome, Usage};
use crate::model::source_file::SourceFile;
use crate::model::suite::{ChosenTest, UnitTest};
use crate::model::verdict::{Cause, Credit, Ruling, Verdict};
use crate::results::document::Detail;
use crate::run::Observation;
use crate::text::units::Bytes;
use crate::text::{excerpt, show_points};

pub struct Tested {
    pub attempt: Attempt,
    /// `None` where the framework said nothing.
    pub status: Option<Status>,
}

/// The run of one of several tests that shared a process. The driver tells its share of what the runner measured.
pub fn share_of(whole: &Usage, result: &SuiteResult) -> Observation {
    let cpu = Duration::try_from_secs_f64(result.cpu).unwrap_or_default().min(whole.cpu);
    let memory = if result.memory == 0 { whole.memory } else { Bytes(result.memory).min(whole.memory) };
    let usage = Usage {
        cpu,
        wall: result.wall,
        memory,
        output: Bytes(result.printed.length),
        refusal: whole.refusal,
        ..Usage::default()
    };
    let outcome = Outcome { exit: Exit::Code(0), usage };
    Observation { outcome, stderr: result.stderr.clone().into(), ..Observation::default() }
}

/// `unclaimed` is what was printed after the last result.
pub fn tested(
    who: Candidate,
    chosen: &ChosenTest,
    seen: &mut Observation,
    result: Option<&SuiteResult>,
    unclaimed: &Printed,
) -> Tested {
    let mut attempt = Attempt::new(who, seen, ruling(chosen, result).into());
    if result.is_some_and(|result| result.is_lacking || result.status == Status::Uncompiled) {
        attempt.ruling.cause = Some(Cause::NotLoaded);
    }
    if attempt.ruling.verdict.is_failure() {
        let failure = result
            .map(|result| excerpt(result.trace.trim_matches('\n').as_bytes(), 3000, 40))
            .unwrap_or_default();
        let diff = as_added_lines(&result.map_or(unclaimed, |result| &result.printed).start, 600, 10);
        let is_uncompiled = result.is_some_and(|result| result.status == Status::Uncompiled);
        // The usual hints are about standard input and output.
        let hint = if is_uncompiled {
            "check the names, parameters and return types of your classes and functions"
        } else {
            ""
        };
        attempt.detail = Detail { failure, diff, hint: hint.into(), ..attempt.detail };
        if let Some(message) =
            chosen.test.failure_message.as_ref().filter(|_| attempt.ruling.verdict != Verdict::Je)
        {
            let said = std::mem::replace(&mut attempt.ruling.message, message.clone());
            attempt.detail =
                Detail { checker: format!("{said}\n{}", attempt.detail.failure), ..Detail::default() };
        } else if is_uncompiled && chosen.is_in_withheld_file {
            attempt.detail.checker = std::mem::take(&mut attempt.detail.failure);
        }
    }
    Tested { attempt, status: result.map(|result| result.status) }
}

fn ruling(chosen: &ChosenTest, result: Option<&SuiteResult>) -> Ruling {
    let Some(result) = result else {
        return Ruling::new(Verdict::Re, "the program ended before the test did");
    };
    let said = result.message.lines().chain(result.trace.lines()).find(|line| !line.trim().is_empty());
    let said = excerpt(said.unwrap_or("the test failed").trim().as_bytes(), 200, 1);
    let earned = result.score.zip(chosen.test.weight).filter(|(_, weight)| *weight > 0.0);
    // More than its weight is extra credit.
    let credit = earned.map(|(score, weight)| Credit::Fraction((score / weight).max(0.0)));
    match (result.status, earned) {
        (Status::Passed, Some((score, weight))) if score != weight => {
            let message = format!("the test awarded {} of {}", show_points(score), show_points(weight));
            Ruling { credit, ..Ruling::new(if score < weight { Verdict::Wa } else { Verdict::Ac }, message) }
        }
        (Status::Passed, _) => Ruling::accepted(),
        (Status::Failed, _) => Ruling { credit, ..Ruling::new(Verdict::Wa, said) },
        (Status::Error | Status::Absent | Status::Ready, _) => {
            Ruling { credit, ..Ruling::new(Verdict::Re, said) }
        }
        (Status::Skipped, _) => Ruling::new(Verdict::Wa, format!("the test was skipped: {said}")),
        (Status::Uncompiled, _) => Ruling::new(Verdict::Wa, "the test does not compile with this solution"),
        (Status::Missing, _) => Ruling::new(Verdict::Je, result.message.clone()),
    }
}

/// The text of a test, for staff: from the line that declares it to the end of what is indented below that. It may lie in a base class's file.
pub fn source_of(test: &UnitTest, files: &[SourceFile]) -> String {
    let name =
        test.name.split(['[', ' ']).next().and_then(|name| name.rsplit('.').next()).unwrap_or_default();
    let (own, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.name == test.file);
    let in_file = |file: &&SourceFile| {
        let text = file.text();
        let lines = Vec::from_iter(text.lines());
        let declares = |at: &usize| {
            ["def ", "void ", "> "].iter().any(|before| lines[*at].contains(&format!("{before}{name}(")))
        };
        let class =
            lines.iter().position(|line| line.contains(&format!("class {}", test.owner))).unwrap_or(0);
        let start = test.line.filter(|line| (1..=lines.len()).contains(line)).map(|line| line - 1);
        let start = start.or_else(|| (class..lines.len()).chain(0..class).find(declares))?;
        let depth = |line: &str| line.len() - line.trim_start().len();
        let is_inside = |line: &&&str| {
            line.trim().is_empty()
                || depth(line) > depth(lines[start])
                || line.trim_start().starts_with(['{', '}', ')']) && depth(line) == depth(lines[start])
        };
        let end = start + 1 + lines[start + 1..].iter().take_while(is_inside).count();
        Some(excerpt(lines[start..end].join("\n").as_bytes(), 2000, 40))
    };
    let others = others
        .into_iter()
        .filter(|file| file.path.extension() == std::path::Path::new(&test.file).extension());
    own.into_iter().chain(others).find_map(|file| in_file(&file)).unwrap_or_default()
}
