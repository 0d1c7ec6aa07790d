//! The folder that `grade`, `merge` and `report` write for a class.

use std::path::Path;

use super::feedback_folder;
use crate::app::reports::Render;
use crate::class::lms;
use crate::model::error::Result;
use crate::report::{html, json, spreadsheet};
use crate::results::document::Document;
use crate::similarity;
use crate::store::atomic;

pub const RESULTS: &str = "results.json";

const FILES: [(&str, Render); 4] = [
    ("gradebook.csv", spreadsheet::gradebook),
    ("canvas.csv", lms::write_canvas_import),
    ("moodle.csv", lms::write_moodle_import),
    ("report.html", html::write),
];

/// A document, and what writing it to its folder showed.
pub struct Graded {
    pub document: Document,
    /// The class that the folder held before.
    pub earlier: Option<Document>,
    pub warnings: Vec<String>,
}

/// Completes a document that has just been judged or merged, and writes it to `out`.
pub fn complete(mut document: Document, out: Option<&Path>) -> Result<Graded> {
    if document.shard.is_none() {
        let (similar, warnings) =
            (similarity::find(&document), crate::class::warnings::of_results(&document));
        if let Some(class) = &mut document.class {
            class.similar = similar.pairs;
            class.similar_left_out = similar.pairs_left_out;
            class.similar_groups = Some(similar.groups);
            class.previous.clear();
            class.warnings.extend(warnings);
        }
    }
    write(document, out)
}

/// Whether writing to `out` would replace this file.
pub fn replaces(out: &Path, file: &Path) -> bool {
    FILES.iter().any(|(name, _)| {
        out.join(name).canonicalize().is_ok_and(|own| file.canonicalize().is_ok_and(|file| file == own))
    })
}

pub fn write(document: Document, out: Option<&Path>) -> Result<Graded> {
    let Some(out) = out else { return Ok(Graded { document, earlier: None, warnings: Vec::new() }) };
    let (mut earlier, mut warnings) = (None, Vec::new());
    if document.shard.is_none() {
        earlier = json::read(&out.join(RESULTS))
            .ok()
            .filter(|earlier| earlier.class.is_some() && earlier.shard.is_none());
        warnings.extend(feedback_folder::write(&document, earlier.as_ref(), out)?);
        FILES.iter().try_for_each(|(name, render)| {
            atomic::write_with(&out.join(name), |file| render(&document, file))
        })?;
        let used = document
            .class
            .as_ref()
            .filter(|_| earlier.is_some())
            .map(|class| class.export.as_ref().map_or(class.layout, |export| export.lms));
        warnings.extend(used.and_then(|layout| lms::of_layout(layout)?.regrading_advice()).map(String::from));
    }
    // Last, so that a command that was killed still tells whose grade changed when it is repeated.
    atomic::write_with(&out.join(RESULTS), |file| json::write(&document, file))?;
    Ok(Graded { document, earlier, warnings })
}

/// A results document, or the one in a folder that `grade` wrote.
pub fn read(path: &Path) -> Result<Document> {
    if path.is_dir() { json::read(&path.join(RESULTS)) } else { json::read(path) }
}
