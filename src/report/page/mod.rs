//! The staff report: one page that holds the results document and draws it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::model::verdict::Verdict;
use crate::report::formats::json;
use crate::report::parts::evidence::{Kind, for_page};
use crate::report::parts::explain::{lateness, remarks_for_staff};
use crate::report::parts::mistakes::{Mistake, common_mistakes};
use crate::report::terminal::{changes, counts, run as terminal};
use crate::results::document::{CaseResult, Document, SolutionResult, SourceText};
use crate::scoring::gradebook::{self, Row};

const STYLE: &str = include_str!("style.css");
const MARKING_STYLE: &str = include_str!("marking/style.css");
const BODY: &str = include_str!("body.html");
const SCRIPTS: &[&str] = &[
    include_str!("common.js"),
    include_str!("address.js"),
    include_str!("sections.js"),
    include_str!("marks.js"),
    include_str!("detail.js"),
    include_str!("grid.js"),
    include_str!("cases.js"),
    include_str!("charts.js"),
    include_str!("scaling.js"),
    include_str!("similar.js"),
    include_str!("highlight.js"),
    include_str!("marking/edits.js"),
    include_str!("marking/store.js"),
    include_str!("marking/file.js"),
    include_str!("marking/queue.js"),
    include_str!("marking/comments.js"),
    include_str!("marking/desk.js"),
    include_str!("start.js"),
];

/// The policy keeps the page off the network, whatever it is made to hold.
const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>judge report</title>"#;

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    write!(
        out,
        "{HEAD}\n<style>\n{STYLE}{MARKING_STYLE}</style>\n{BODY}<script id=\"data\" type=\"application/json\">"
    )?;
    json::embed(&pack(document)?, out)?;
    write!(out, "</script>\n<script id=\"wording\" type=\"application/json\">")?;
    json::embed(&wording(document), out)?;
    writeln!(out, "</script>\n<script>\n{}</script>\n</html>", SCRIPTS.concat())
}

/// What the page says in the terminal's own words.
fn wording(document: &Document) -> serde_json::Value {
    let of_row = |row: &Row| {
        let mut words = serde_json::json!({"remarks": remarks_for_staff(row, document), "lateness": lateness(&row.student)});
        if row.needs_decision() {
            words["needsDecision"] = true.into();
        }
        words
    };
    let changes = document.changes.as_ref().map(|all| {
        let lines = Vec::from_iter(changes::lines(all));
        serde_json::json!({"headings": changes::HEADINGS, "lines": lines, "summary": changes::summary(all)})
    });
    let mut wording = serde_json::json!({
        "verdicts": Verdict::ALL.map(|verdict| (verdict, verdict.meaning())),
        "rows": Vec::from_iter(gradebook::rows(document).iter().map(of_row)),
        "changes": changes,
    });
    let counted = Vec::from_iter(counts::of_solutions(document));
    if !counted.is_empty() {
        wording["counts"] = serde_json::json!({"headings": counts::SOLUTION_HEADINGS, "lines": counted});
    }
    if let Some(compared) = &document.compared_counts {
        let lines = Vec::from_iter(counts::lines(compared));
        wording["comparedCounts"] = serde_json::json!({"headings": counts::HEADINGS, "lines": lines});
    }
    wording
}

/// One run of a case: an index into `outcomes`, CPU and wall time in microseconds, and KiB.
type Run = (usize, u64, u64, u64);

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    case: CaseResult,
    /// In place of the case's `detail`: an index into `kinds`, and the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sections: Vec<(usize, Cow<'a, str>)>,
}

/// The document as the page holds it. Most cases of a class differ only in what they measured.
#[derive(Serialize)]
struct Data<'a> {
    /// The document without its cases and sources, and without the students, whom the rows hold.
    report: Document,
    /// The distinct cases, with nothing measured.
    outcomes: Vec<Outcome<'a>>,
    /// The title and the form of each kind of section that an outcome has.
    kinds: Vec<Kind>,
    /// The runs of each result, one after another, since the page's JSON has a line for each item of a list.
    runs: Vec<Box<str>>,
    sources: Vec<&'a [SourceText]>,
    rows: Vec<Row>,
    summary: String,
    mistakes: Vec<Mistake<'a>>,
}

fn pack(document: &Document) -> serde_json::Result<Data<'_>> {
    let (mut outcomes, mut known, mut runs) = (Vec::new(), HashMap::new(), Vec::new());
    let (mut results, mut kinds, micros) = (Vec::new(), Vec::new(), |ms: f64| (ms * 1000.0).round() as u64);
    let mut index_of = |kind| {
        kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        })
    };
    for result in &document.results {
        let mut own = Vec::<Run>::new();
        for case in &result.cases {
            let unmeasured = CaseResult { cpu_ms: 0.0, wall_ms: 0.0, memory_kib: 0, ..case.clone() };
            let index = *known.entry(serde_json::to_string(&unmeasured)?).or_insert_with(|| {
                let sections = for_page(case).map(|(kind, text)| (index_of(kind), text)).collect();
                outcomes.push(Outcome { case: CaseResult { detail: None, ..unmeasured }, sections });
                outcomes.len() - 1
            });
            own.push((index, micros(case.cpu_ms), micros(case.wall_ms), case.memory_kib));
        }
        runs.push(serde_json::to_string(&own)?.into());
        results.push(SolutionResult {
            cases: Vec::new(),
            files: Vec::new(),
            sources: Vec::new(),
            ..result.clone()
        });
    }
    // Field by field, since a clone of the whole would hold every case twice.
    let mut report = Document {
        results,
        sandbox: document.sandbox.clone(),
        toolchains: document.toolchains.clone(),
        shard: document.shard.clone(),
        problems: document.problems.clone(),
        class: document.class.clone(),
        contest: document.contest.clone(),
        scaling: document.scaling.clone(),
        changes: document.changes.clone(),
        compared_counts: document.compared_counts.clone(),
        ..*document
    };
    report.class.iter_mut().for_each(|class| class.students.clear());
    let sources = document.results.iter().map(|result| &result.sources[..]).collect();
    let regressions = changes::headline(document.changes()).map(|line| line + " ").unwrap_or_default();
    let summary = regressions + &terminal::summary(document);
    let (rows, mistakes) = (gradebook::rows(document), common_mistakes(document));
    Ok(Data { report, outcomes, kinds, runs, sources, rows, summary, mistakes })
}
