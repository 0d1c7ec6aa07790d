//! The result of `judge stress`, for people.

use std::io::{
    Write, {self},
};

use super::explain::quote;
use super::table::{BOLD, GOOD, style_of};
use crate::results::stress::StressResult;
use crate::text::{count, excerpt, one_line};

pub fn write(finding: &StressResult, out: &mut dyn Write) -> io::Result<()> {
    let (name, runs) =
        (one_line(&format!("{}/{}", finding.problem, finding.solution)), count(finding.runs as usize, "run"));
    let Some(input) = &finding.input else {
        return writeln!(
            out,
            "{BOLD}{name}{BOLD:#}: {GOOD}no failure{GOOD:#} in {runs} and {:.1} s, from seed {}",
            finding.seconds, finding.seed
        );
    };
    let (style, message) =
        (style_of(finding.verdict), one_line(finding.message.lines().next().unwrap_or_default()));
    writeln!(out, "{BOLD}{name}{BOLD:#}: {style}{}{style:#} after {runs}: {message}", finding.verdict)?;
    let detail = &finding.detail;
    let sections = [
        ("input", Some(input)),
        ("expected", finding.expected.as_ref().filter(|answer| !answer.is_empty())),
        ("printed", finding.actual.as_ref().filter(|_| detail.transcript.is_empty())),
        ("an optimal plan", finding.plan.as_ref()),
    ];
    let extras = [
        ("conversation", &detail.transcript),
        ("the checker's note", &detail.checker),
        ("standard error", &detail.stderr),
        ("hint", &detail.hint),
    ];
    let sections = sections.into_iter().filter_map(|(title, text)| Some((title, text?)));
    for (title, text) in sections.chain(extras.into_iter().filter(|extra| !extra.1.is_empty())) {
        let shown =
            if text.is_empty() { "  (nothing)\n".into() } else { quote(&excerpt(text.as_bytes(), 2000, 60)) };
        write!(out, "  {title}:\n{shown}")?;
    }
    let stopped = if finding.shrinking_stopped { ", until --shrink-for ran out" } else { "" };
    let (before, after) = (finding.bytes_before_shrinking, input.len());
    if before != after || finding.shrinking_stopped {
        writeln!(out, "Shrunk from {before} to {}{stopped}.", count(after, "byte"))?;
    }
    let notes = [("Repeat with:", &finding.command), ("Saved as", &finding.saved)];
    notes
        .iter()
        .filter_map(|(title, text)| Some((title, text.as_ref()?)))
        .try_for_each(|(title, text)| writeln!(out, "{title} {}", one_line(text)))
}
