//! From what a framework said of a test to its verdict, and what is shown of it.

use std::time::Duration;

use super::protocol::{Status, SuiteResult};
use crate::build::Program;
use crate::judging::attempt::{Attempt, Candidate};
use crate::model::limits::{Exit, Outcome, Usage};
use crate::model::unit_test::ChosenTest;
use crate::model::verdict::{Credit, Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::Finished;
use crate::text::units::Bytes;
use crate::text::{excerpt, show_points};

pub struct Tested {
    pub attempt: Attempt,
    /// `None` where the framework said nothing.
    pub status: Option<Status>,
}

/// The run of one of several tests that shared a process. The driver tells its share of what the runner measured.
pub fn share_of(whole: &Usage, result: &SuiteResult) -> Finished {
    let cpu = Duration::try_from_secs_f64(result.cpu).unwrap_or_default().min(whole.cpu);
    let memory = if result.memory == 0 { whole.memory } else { Bytes(result.memory).min(whole.memory) };
    let usage = Usage {
        cpu,
        wall: result.wall,
        memory,
        output: Bytes(result.printed.length),
        syscall_was_interrupted: whole.syscall_was_interrupted,
        ..Usage::default()
    };
    Finished { outcome: Outcome { exit: Exit::Code(0), usage }, stderr: result.stderr.clone().into() }
}

pub fn tested(
    who: Candidate<&Program>,
    chosen: &ChosenTest,
    finished: &Finished,
    result: Option<&SuiteResult>,
    printed: &[u8],
) -> Tested {
    let mut attempt = Attempt::new(who, finished, ruling(chosen, result), Detail::default(), Vec::new());
    if attempt.ruling.verdict.is_failure() {
        let failure = result
            .map(|result| excerpt(result.trace.trim_matches('\n').as_bytes(), 3000, 40))
            .unwrap_or_default();
        let diff = excerpt(printed, 600, 10).lines().flat_map(|line| ["+", line, "\n"]).collect();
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
        (Status::Error | Status::Ready, _) => Ruling { credit, ..Ruling::new(Verdict::Re, said) },
        (Status::Skipped, _) => Ruling::new(Verdict::Wa, format!("the test was skipped: {said}")),
        (Status::Uncompiled, _) => Ruling::new(Verdict::Wa, "the test does not compile with this solution"),
        (Status::Missing, _) => Ruling::new(Verdict::Je, result.message.clone()),
    }
}
