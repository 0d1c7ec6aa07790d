//! Evidence as indented lines that are safe to show, plain or coloured.

use anstyle::Style;

use super::table::{BAD, GOOD, NOTICE};
use crate::report::parts::evidence::{Evidence, Section, Side, Subject};
use crate::text::units::show_millis;
use crate::text::{excerpt_around, one_line, printable, where_texts_differ};

type Line = (Style, String);

pub fn plain(evidence: &Evidence) -> String {
    lines(evidence).map(|(_, text)| text + "\n").collect()
}

pub fn coloured(evidence: &Evidence) -> String {
    lines(evidence).map(|(style, text)| format!("{style}{text}{style:#}\n")).collect()
}

fn lines(evidence: &Evidence) -> impl Iterator<Item = Line> {
    let find =
        |wanted: for<'a> fn(&Section<'a>) -> Option<&'a str>| evidence.sections.iter().find_map(wanted);
    let expected = find(|section| if let Section::Expected(text) = section { Some(text) } else { None });
    let printed = find(|section| if let Section::Printed(text) = section { Some(text) } else { None });
    let differ_at =
        expected.zip(printed).map_or([0; 2], |(expected, printed)| where_texts_differ(expected, printed));
    evidence.sections.iter().flat_map(move |section| section_lines(section, evidence.subject, differ_at))
}

fn section_lines(section: &Section, subject: Subject, [in_expected, in_printed]: [usize; 2]) -> Vec<Line> {
    let focus = match section {
        Section::Expected(_) => in_expected,
        Section::Printed(_) => in_printed,
        _ => 0,
    };
    let block = |title: &str, text: &str| {
        let body = match subject {
            Subject::Judged => quote(text),
            Subject::Counterexample if text.is_empty() => vec![own("(nothing)")],
            Subject::Counterexample => quote(&excerpt_around(text, focus, 2000, 60)),
        };
        [own(&format!("{title}:"))].into_iter().chain(body).collect()
    };
    match section {
        Section::Message(text) => quote(text),
        Section::Rerun { best_ms } => vec![own(&format!(
            "its time was in doubt, so it was run again alone; its best time was {}",
            show_millis(*best_ms)
        ))],
        Section::Arguments(text) => block("arguments", text),
        Section::Failure(text) => block("the test said", text),
        Section::Input(text) => block("input", text),
        Section::Call(text) => block("call", text),
        Section::Returned(text) => block("returned", text),
        Section::Expected(text) => block("expected", text),
        Section::Printed(text) => block("printed", text),
        Section::PrintedLines(lines) => block("printed", &lines.join("\n")),
        Section::Difference(lines) => {
            let body = lines.iter().map(|line| (colour(line.side), quoted(&printable(line.text))));
            [own("difference (- expected, + printed):")].into_iter().chain(body).collect()
        }
        Section::Transcript(text) if subject == Subject::Counterexample => block("conversation", text),
        Section::Transcript(text) => block("conversation (< interactor, > solution)", text),
        Section::Session(text) => block("on the terminal", text),
        Section::CheckerNote(text) => block("the checker's note", text),
        Section::StandardError(text) => block("standard error", text),
        Section::Warnings(text) => block("the compiler warned", text),
        Section::Plan(text) => block("an optimal plan", text),
        Section::Hint(text) if subject == Subject::Counterexample => block("hint", text),
        Section::Hint(text) => vec![(NOTICE, format!("  hint: {}", one_line(text)))],
    }
}

fn colour(side: Side) -> Style {
    match side {
        Side::Expected => GOOD,
        Side::Printed => BAD,
        Side::Both => Style::new(),
    }
}

/// The judge's own words.
fn own(text: &str) -> Line {
    (Style::new(), format!("  {text}"))
}

/// Someone else's text, marked line by line so that it cannot pass for the judge's.
fn quote(text: &str) -> Vec<Line> {
    printable(text).lines().map(|line| (Style::new(), quoted(line))).collect()
}

fn quoted(line: &str) -> String {
    format!("  | {line}")
}
