//! A summary in Markdown, for a pull request or a CI job's page.

use std::io::{self, Write};

use crate::model::verdict::Verdict;
use crate::report::parts::deductions;
use crate::report::parts::evidence::Evidence;
use crate::report::parts::explain::{self, memory, remarks, score};
use crate::report::terminal::{changes, counts, run, scaling};
use crate::results::document::{Document, SolutionResult};
use crate::scoring::gradebook;
use crate::text::units::show_millis;
use crate::text::{one_line, printable};

/// GitHub drops a step's whole summary if it is any larger.
pub const LARGEST: usize = 1 << 20;

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(within(document, LARGEST).as_bytes())
}

/// The summary, cut to as many whole parts as fit in `room`, the most important first.
pub fn within(document: &Document, room: usize) -> String {
    const CUT: &str = "\nThe rest is left out, for size.\n";
    let mut page = String::new();
    for part in parts(document) {
        if page.len() + part.len() + CUT.len() > room {
            return if page.is_empty() { page } else { page + CUT };
        }
        page += &part;
    }
    page
}

/// Anything that could start markup, a link or a mention is spelled as a character reference.
fn text(value: &str) -> String {
    let value = one_line(value);
    let characters: Vec<char> = value.chars().collect();
    let spelled = |(at, &c): (usize, &char)| {
        let is_in_word = at > 0
            && characters[at - 1].is_alphanumeric()
            && characters.get(at + 1).is_some_and(|next| next.is_alphanumeric());
        let is_plain = !c.is_ascii_punctuation() || " ,;/()-^%=?'\"+".contains(c) || (c == '_' && is_in_word);
        let is_link = value.contains("://") || value.contains("www.");
        if is_plain || (".:".contains(c) && !is_link) {
            c.to_string()
        } else {
            format!("&#{};", u32::from(c))
        }
    };
    characters.iter().enumerate().map(spelled).collect()
}

fn table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> impl Iterator<Item = String> {
    let rule = headings.map(|heading| if heading.starts_with('>') { "--:" } else { "---" }).join("|");
    let heading =
        format!("\n| {} |\n|{rule}|\n", headings.map(|heading| heading.trim_start_matches('>')).join(" | "));
    [heading].into_iter().chain(rows.map(|row| format!("| {} |\n", row.map(|cell| text(&cell)).join(" | "))))
}

fn failure(result: &SolutionResult) -> String {
    let evidence = printable(&Evidence::of_solution(result).plain());
    let fence = "`".repeat(evidence.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let why = result.unexpected.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
    let title = text(&format!("{}{why}", result.full_label()));
    let block =
        if evidence.is_empty() { String::new() } else { format!("\n{fence}text\n{evidence}{fence}\n") };
    format!("\n### {title}\n\n{}\n{block}", text(&explain::headline(result)))
}

fn parts(document: &Document) -> Vec<String> {
    let title = changes::headline(document.changes()).map_or("judge".into(), |line| text(&line));
    let mut parts = vec![format!("## {title}\n\n{}\n", text(&run::summary(document)))];
    if let Some(changes) = &document.changes {
        parts.push(format!("\nAgainst the baseline: {}\n", changes::summary(changes)));
        parts.extend(
            table(changes::HEADINGS, changes::lines(changes).map(|line| line.1))
                .filter(|_| !changes.is_empty()),
        );
    }
    if let Some(compared) = &document.compared_counts {
        parts
            .extend(table(counts::HEADINGS, counts::lines(compared)).filter(|_| !compared.totals.is_empty()));
        parts.extend(compared.notes.iter().map(|note| format!("\n{}\n", text(note))));
    }
    if !document.scaling.is_empty() {
        parts.extend(table(scaling::HEADINGS, scaling::lines(&document.scaling)));
    } else if let Some(class) = &document.class {
        parts.extend(class.warnings.iter().map(|warning| format!("\nWarning: {}\n", text(warning))));
        let line = |row: gradebook::Row| {
            let broken = row.judged(document).filter_map(deductions::summary);
            [
                row.student.name.clone(),
                row.student.id.clone(),
                score(row.total),
                row.status.words().into(),
                Vec::from_iter(remarks(&row, document).into_iter().chain(broken)).join("; "),
            ]
        };
        parts.extend(table(
            ["student", "id", ">total", "status", "notes"],
            gradebook::rows(document).into_iter().map(line),
        ));
    } else {
        let is_news = |result: &&SolutionResult| result.is_unexpected() || result.verdict == Verdict::Je;
        let (news, rest): (Vec<_>, Vec<_>) = document.results.iter().partition(is_news);
        let line = |result: &&SolutionResult| {
            let mark = if is_news(result) {
                "❌"
            } else if result.verdict == Verdict::Skip {
                "➖"
            } else {
                "✅"
            };
            let (name, passed) = (
                format!("{}/{}", result.problem, result.solution),
                format!("{}/{}", result.passed(), result.cases.len()),
            );
            [
                mark.into(),
                name,
                result.verdict.to_string(),
                result.expected.clone(),
                score(result.score),
                passed,
                show_millis(result.slowest_ms()),
                memory(result.peak_kib()),
            ]
        };
        parts.extend(table(
            ["", "solution", "verdict", "expected", ">score", ">passed", ">time", ">memory"],
            news.iter().chain(&rest).map(line),
        ));
        parts.extend(document.results.iter().filter_map(|result| {
            let line = format!("{}/{}: {}", result.problem, result.solution, deductions::summary(result)?);
            Some(format!("\n- {}\n", text(&line)))
        }));
        let mut counted = counts::of_solutions(document).peekable();
        if counted.peek().is_some() {
            parts.extend(table(counts::SOLUTION_HEADINGS, counted));
        }
        parts.extend(news.into_iter().map(failure));
    }
    parts
}
