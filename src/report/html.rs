//! The staff report: one page that holds the results document and draws it.

use std::io::{self, Write};

use serde::Serialize;

use super::mistakes::{Mistake, common_mistakes};
use super::{json, terminal};
use crate::results::document::Document;
use crate::scoring::gradebook::{self, Row};

const STYLE: &str = include_str!("page/style.css");
const BODY: &str = include_str!("page/body.html");
const SCRIPTS: [&str; 5] = [
    include_str!("page/common.js"),
    include_str!("page/detail.js"),
    include_str!("page/grid.js"),
    include_str!("page/charts.js"),
    include_str!("page/start.js"),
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
    report: &'a Document,
    rows: Vec<Row>,
    summary: String,
    mistakes: Vec<Mistake<'a>>,
}

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{HEAD}\n<style>\n{STYLE}</style>\n{BODY}<script id=\"data\" type=\"application/json\">")?;
    json::embed(
        &Data {
            report: document,
            rows: gradebook::rows(document),
            summary: terminal::summary(document),
            mistakes: common_mistakes(document),
        },
        out,
    )?;
    writeln!(out, "</script>\n<script>\n{}</script>\n</html>", SCRIPTS.concat())
}
