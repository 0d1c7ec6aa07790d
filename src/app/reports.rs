//! The formats that `--report KIND=PATH` can write.

use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

use crate::class::lms;
use crate::report::formats::{gradescope, json, junit, markdown, spreadsheet};
use crate::report::page;
use crate::report::terminal::run;
use crate::results::document::Document;

pub type Render = fn(&Document, &mut dyn Write) -> io::Result<()>;

const KINDS: &[(&str, Render)] = &[
    ("json", json::write),
    ("text", run::write_plain),
    ("html", page::write),
    ("junit", junit::write),
    ("markdown", markdown::write),
    ("gradescope", gradescope::write),
    ("csv", spreadsheet::gradebook),
    ("canvas", lms::write_canvas_import),
    ("moodle", lms::write_moodle_import),
];

#[derive(Clone, Debug)]
pub struct Target {
    pub render: Render,
    pub path: PathBuf,
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, path) = text
            .split_once('=')
            .filter(|(_, path)| !path.is_empty())
            .ok_or("write KIND=PATH, as in html=report.html")?;
        let names = || KINDS.iter().map(|kind| kind.0).collect::<Vec<_>>().join(", ");
        let (_, render) = KINDS
            .iter()
            .find(|known| known.0 == kind)
            .ok_or_else(|| format!("the kinds of report are {}", names()))?;
        Ok(Self { render: *render, path: path.into() })
    }
}
