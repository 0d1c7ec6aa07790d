//! What is shown of a failure, as typed sections. Every report takes its sections from here.

use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, Detail, SolutionResult};
use crate::results::stress::StressResult;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Staff,
    Student,
}

pub struct Evidence<'a> {
    pub subject: Subject,
    pub sections: Vec<Section<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// A case or a build, whose texts are excerpts already.
    Judged,
    /// What `judge stress` found, whose texts are whole.
    Counterexample,
}

/// Texts are as a program wrote them, and not yet safe to show.
pub enum Section<'a> {
    /// A compiler's message, or what follows the first line of any other.
    Message(&'a str),
    Rerun {
        best_ms: f64,
    },
    Arguments(&'a str),
    Input(&'a str),
    Call(&'a str),
    Returned(&'a str),
    Expected(&'a str),
    Printed(&'a str),
    /// What was printed, where the `diff` field holds nothing else.
    PrintedLines(Vec<&'a str>),
    Difference(Vec<DiffLine<'a>>),
    /// A unit test's.
    Failure(&'a str),
    Transcript(&'a str),
    Session(&'a str),
    CheckerNote(&'a str),
    StandardError(&'a str),
    Warnings(&'a str),
    Plan(&'a str),
    Hint(&'a str),
}

pub struct DiffLine<'a> {
    pub side: Side,
    /// With its leading mark.
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Expected,
    Printed,
    Both,
}

impl<'a> Evidence<'a> {
    /// What follows a solution's headline.
    pub fn of_solution(result: &'a SolutionResult) -> Self {
        result
            .deciding_case()
            .map_or_else(|| Self::of_build(result), |case| Self::of_case(case, Reader::Staff))
    }

    pub fn of_build(result: &'a SolutionResult) -> Self {
        let message =
            if result.verdict == Verdict::Ce { &result.message } else { after_first_line(&result.message) };
        Self::new(
            Subject::Judged,
            [filled(message).map(Section::Message), filled(&result.hint).map(Section::Hint)],
        )
    }

    /// Of a hidden case a student gets nothing.
    pub fn of_case(case: &'a CaseResult, reader: Reader) -> Self {
        if case.hidden && reader == Reader::Student {
            return Self::new(Subject::Judged, []);
        }
        let start = [
            filled(after_first_line(&case.message)).map(Section::Message),
            case.was_close_call().then_some(Section::Rerun { best_ms: case.cpu_ms }),
        ];
        let of_call = case.detail.iter().flat_map(|detail| {
            [
                filled(&detail.call).map(Section::Call),
                filled(&detail.expected).map(Section::Expected),
                filled(&detail.returned).map(Section::Returned),
                filled(&detail.printed).map(Section::Printed),
            ]
        });
        let excerpts = case.detail.iter().flat_map(|detail| {
            let [transcript, note, errors, warnings, hint] = remarks(detail, reader);
            let plan = filled(&detail.plan).filter(|_| case.verdict == Verdict::Wa).map(Section::Plan);
            let (input, output) =
                (filled(&detail.input).map(Section::Input), filled(&detail.diff).map(difference));
            [
                filled(&detail.failure).map(Section::Failure),
                filled(&detail.arguments).map(Section::Arguments),
                input,
                filled(&detail.session).map(Section::Session),
                output,
                transcript,
                note,
                errors,
                warnings,
                plan,
                hint,
            ]
        });
        Self::new(Subject::Judged, start.into_iter().chain(of_call).chain(excerpts))
    }

    pub fn of_stress(result: &'a StressResult) -> Self {
        let data = [
            result.input.as_deref().map(Section::Input),
            result.expected.as_deref().and_then(filled).map(Section::Expected),
            result.actual.as_deref().filter(|_| result.detail.transcript.is_empty()).map(Section::Printed),
            result.plan.as_deref().map(Section::Plan),
        ];
        Self::new(Subject::Counterexample, data.into_iter().chain(remarks(&result.detail, Reader::Staff)))
    }

    fn new(subject: Subject, sections: impl IntoIterator<Item = Option<Section<'a>>>) -> Self {
        Self { subject, sections: sections.into_iter().flatten().collect() }
    }
}

fn remarks(detail: &Detail, reader: Reader) -> [Option<Section<'_>>; 5] {
    [
        filled(&detail.transcript).map(Section::Transcript),
        filled(&detail.checker).filter(|_| reader == Reader::Staff).map(Section::CheckerNote),
        filled(&detail.stderr).map(Section::StandardError),
        filled(&detail.warnings).map(Section::Warnings),
        filled(&detail.hint).map(Section::Hint),
    ]
}

/// Reads the `diff` field of the results document. With no line of the answer, it is only the output.
fn difference(diff: &str) -> Section<'_> {
    let side = |line: &str| match line.as_bytes().first() {
        Some(b'-') => Side::Expected,
        Some(b'+') => Side::Printed,
        _ => Side::Both,
    };
    let lines: Vec<_> = diff.split_terminator('\n').map(|text| DiffLine { side: side(text), text }).collect();
    if lines.iter().all(|line| line.side == Side::Printed) {
        Section::PrintedLines(lines.iter().map(|line| &line.text[1..]).collect())
    } else {
        Section::Difference(lines)
    }
}

fn filled(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn after_first_line(message: &str) -> &str {
    message.split_once('\n').map_or("", |split| split.1)
}
