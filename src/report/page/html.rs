//! The staff report: one page that holds the results document and draws it.

use std::io::{self, Write};

use serde::Serialize;

use super::packed::{Packed, pack};
use crate::model::verdict::Verdict;
use crate::report::formats::json;
use crate::report::parts::explain::{lateness, remarks};
use crate::report::parts::mistakes::{Mistake, common_mistakes};
use crate::report::terminal::{changes, counts, run as terminal};
use crate::results::document::Document;
use crate::scoring::gradebook;
use crate::scoring::gradebook::Row;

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
    include_str!("charts.js"),
    include_str!("scaling.js"),
    include_str!("similar.js"),
    include_str!("highlight.js"),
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

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    packed: Packed<'a>,
    rows: Vec<Row>,
    summary: String,
    mistakes: Vec<Mistake<'a>>,
}

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    write!(
        out,
        "{HEAD}\n<style>\n{STYLE}{MARKING_STYLE}</style>\n{BODY}<script id=\"data\" type=\"application/json\">"
    )?;
    json::embed(
        &Data {
            packed: pack(document)?,
            rows: gradebook::rows(document),
            summary: changes::headline(document.changes()).map(|line| line + " ").unwrap_or_default()
                + &terminal::summary(document),
            mistakes: common_mistakes(document),
        },
        out,
    )?;
    write!(out, "</script>\n<script id=\"wording\" type=\"application/json\">")?;
    json::embed(&wording(document), out)?;
    writeln!(out, "</script>\n<script>\n{}</script>\n</html>", SCRIPTS.concat())
}

/// What the page says in the terminal's own words.
fn wording(document: &Document) -> serde_json::Value {
    let of_row = |row: &Row| serde_json::json!({"remarks": remarks(row, document), "lateness": lateness(&row.student)});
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
