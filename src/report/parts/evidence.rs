//! What is shown of a failure, as titled sections. Every report, the page included, takes them from here.

use std::borrow::Cow;

use anstyle::Style;
use serde::Serialize;

use crate::model::verdict::Verdict;
use crate::report::terminal::table::{BAD, GOOD, NOTICE};
use crate::results::document::{CaseResult, Detail, SolutionResult};
use crate::results::stress::StressResult;
use crate::text::units::show_millis;
use crate::text::{excerpt_around, one_line, printable, where_texts_differ};

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Student,
    Staff,
    /// Staff in the page, which also has room for a test's source and an interactor's secret.
    Page,
}

/// A kind of section: its title, and how its text is laid out.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Kind(&'static str, Form);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    /// Someone else's text, below the title if there is one.
    Quote,
    /// A quote whose lines start with `-` (the answer), `+` (the output) or a space (both).
    Difference,
    /// The judge's advice, on the title's line.
    Advice,
    /// A sentence of the judge's own, with no title.
    Remark,
}

const MESSAGE: Kind = Kind("", Form::Quote);
const HINT: Kind = Kind("hint", Form::Advice);
const PLAN: Kind = Kind("an optimal plan", Form::Quote);
pub const INPUT: Kind = Kind("input", Form::Quote);
pub const EXPECTED: Kind = Kind("expected", Form::Quote);
pub const PRINTED: Kind = Kind("printed", Form::Quote);

/// The text is as a program wrote it, and not yet safe to show.
pub type Section<'a> = (Kind, Cow<'a, str>);

/// The sections of a case's excerpts, in the order in which every report shows them.
fn excerpts(detail: &Detail, verdict: Verdict, reader: Reader) -> impl Iterator<Item = Section<'_>> {
    let is_page = reader == Reader::Page;
    let sections = [
        quote("call", &detail.call),
        section(EXPECTED, &detail.expected),
        quote("returned", &detail.returned),
        section(PRINTED, &detail.printed),
        quote("the test", &detail.test_source).filter(|_| is_page),
        quote("the test said", &detail.failure),
        quote("shell", &detail.shell),
        quote("arguments", &detail.arguments),
        section(INPUT, &detail.input),
        quote("the interactor's input", &detail.interactor_input).filter(|_| is_page),
        quote("on the terminal", &detail.session),
        difference(&detail.diff),
        quote("conversation (< interactor, > solution)", &detail.transcript),
        quote("the reference said", &detail.reference).filter(|_| is_page),
    ];
    let plan = section(PLAN, &detail.plan).filter(|_| is_page || verdict == Verdict::Wa);
    sections.into_iter().chain(diagnostics(detail, reader)).chain([plan]).flatten()
}

/// What the checker, the program and the compiler said beside the result.
fn diagnostics(detail: &Detail, reader: Reader) -> [Option<Section<'_>>; 3] {
    [
        quote("the checker's note", &detail.checker).filter(|_| reader != Reader::Student),
        quote("standard error", &detail.stderr),
        quote("the compiler warned", &detail.warnings),
    ]
}

/// An empty text has no section.
pub fn section(kind: Kind, text: &str) -> Option<Section<'_>> {
    (!text.is_empty()).then(|| (kind, text.into()))
}

fn quote<'a>(title: &'static str, text: &'a str) -> Option<Section<'a>> {
    section(Kind(title, Form::Quote), text)
}

/// A `diff` with no line of the answer is only the output.
fn difference(diff: &str) -> Option<Section<'_>> {
    let whole = section(Kind("difference (- expected, + printed)", Form::Difference), diff)?;
    let printed: Option<Vec<_>> = diff.split_terminator('\n').map(|line| line.strip_prefix('+')).collect();
    Some(printed.map_or(whole, |lines| (PRINTED, lines.join("\n").into())))
}

fn after_first_line(message: &str) -> &str {
    message.split_once('\n').map_or("", |split| split.1)
}

/// The sections that the page shows below a case's whole message. There the hint comes first.
pub fn for_page(case: &CaseResult) -> impl Iterator<Item = Section<'_>> {
    case.detail.iter().flat_map(|detail| {
        section(HINT, &detail.hint).into_iter().chain(excerpts(detail, case.verdict, Reader::Page))
    })
}

/// Sections that are to be shown as indented lines of text.
#[derive(Default)]
pub struct Evidence<'a> {
    sections: Vec<Section<'a>>,
    /// The texts are whole, as `judge stress` finds them. Those of a case or a build are excerpts already.
    is_whole: bool,
}

impl<'a> Evidence<'a> {
    /// The evidence that follows a solution's headline.
    pub fn of_solution(result: &'a SolutionResult) -> Self {
        result
            .deciding_case()
            .map_or_else(|| Self::of_build(result), |case| Self::of_case(case, Reader::Staff))
    }

    pub fn of_build(result: &'a SolutionResult) -> Self {
        let message =
            if result.verdict == Verdict::Ce { &result.message } else { after_first_line(&result.message) };
        let sections = [section(MESSAGE, message), section(HINT, &result.hint)];
        Self { sections: sections.into_iter().flatten().collect(), is_whole: false }
    }

    /// A student gets no section of a hidden case.
    pub fn of_case(case: &'a CaseResult, reader: Reader) -> Self {
        if case.hidden && reader == Reader::Student {
            return Self::default();
        }
        let mut sections = Vec::from_iter(section(MESSAGE, after_first_line(&case.message)));
        if case.was_close_call() {
            let best = show_millis(case.cpu_ms);
            let remark =
                format!("its time was in doubt, so it was run again alone; its best time was {best}");
            sections.push((Kind("", Form::Remark), remark.into()));
        }
        if let Some(detail) = &case.detail {
            sections.extend(excerpts(detail, case.verdict, reader).chain(section(HINT, &detail.hint)));
        }
        Self { sections, is_whole: false }
    }

    pub fn of_stress(result: &'a StressResult) -> Self {
        let detail = &result.detail;
        let even_if_empty = |kind, text: &'a Option<String>| Some((kind, text.as_deref()?.into()));
        let data = [
            even_if_empty(INPUT, &result.input),
            section(EXPECTED, result.expected.as_deref().unwrap_or_default()),
            even_if_empty(PRINTED, &result.actual).filter(|_| detail.transcript.is_empty()),
            even_if_empty(PLAN, &result.plan),
            quote("conversation", &detail.transcript),
        ];
        let remarks = diagnostics(detail, Reader::Staff).into_iter().chain([quote(HINT.0, &detail.hint)]);
        Self::of_counterexample(data.into_iter().chain(remarks).flatten())
    }

    pub fn of_counterexample(sections: impl IntoIterator<Item = Section<'a>>) -> Self {
        Self { sections: sections.into_iter().collect(), is_whole: true }
    }

    pub fn plain(&self) -> String {
        self.lines().into_iter().map(|(_, text)| format!("  {text}\n")).collect()
    }

    pub fn coloured(&self) -> String {
        self.lines().into_iter().map(|(style, text)| format!("{style}  {text}{style:#}\n")).collect()
    }

    /// Each line is safe to show. Someone else's text is marked line by line, so that it cannot pass for the judge's.
    fn lines(&self) -> Vec<(Style, String)> {
        let (plain, mut lines) = (Style::new(), Vec::new());
        let quoted =
            |text: &str| Vec::from_iter(printable(text).lines().map(|line| (plain, format!("| {line}"))));
        for (kind @ Kind(title, form), text) in &self.sections {
            if !title.is_empty() && *form != Form::Advice {
                lines.push((plain, format!("{title}:")));
            }
            match form {
                Form::Quote if !self.is_whole => lines.extend(quoted(text)),
                Form::Quote if text.is_empty() => lines.push((plain, "(nothing)".into())),
                Form::Quote => lines.extend(quoted(&excerpt_around(text, self.focus(*kind), 2000, 60))),
                Form::Difference => lines.extend(text.split_terminator('\n').map(marked_line)),
                Form::Advice => lines.push((NOTICE, format!("{title}: {}", one_line(text)))),
                Form::Remark => lines.push((plain, text.to_string())),
            }
        }
        lines
    }

    /// Where to cut a whole text: the answer and the output where they differ, and any other at its start.
    fn focus(&self, kind: Kind) -> usize {
        let text =
            |wanted| self.sections.iter().find(|section| section.0 == wanted).map(|section| &section.1);
        match (kind, text(EXPECTED), text(PRINTED)) {
            (EXPECTED, Some(expected), Some(printed)) => where_texts_differ(expected, printed)[0],
            (PRINTED, Some(expected), Some(printed)) => where_texts_differ(expected, printed)[1],
            _ => 0,
        }
    }
}

/// A line of a difference, in the colour of its side.
fn marked_line(line: &str) -> (Style, String) {
    let style = match line.as_bytes().first() {
        Some(b'-') => GOOD,
        Some(b'+') => BAD,
        _ => Style::new(),
    };
    (style, format!("| {}", printable(line)))
}
