//! The folder that `grade`, `merge` and `report` write for a class.

use std::collections::HashSet;
use std::path::Path;

use super::console;
use super::context::{Context, Format, Reports};
use crate::model::error::{Blame, Result};
use crate::report::{
    Render, feedback, gradebook, html, json, spreadsheet, {self},
};
use crate::results::document::Document;
use crate::similarity;
use crate::store::atomic;

pub const RESULTS: &str = "results.json";

const FILES: [(&str, Render); 4] = [
    ("gradebook.csv", spreadsheet::gradebook),
    ("canvas.csv", spreadsheet::canvas),
    ("moodle.csv", spreadsheet::moodle),
    ("report.html", html::write),
];

/// Completes a document that has just been judged or merged, then writes and shows it.
pub fn publish(
    context: &Context,
    document: &mut Document,
    out: Option<&Path>,
    reports: &Reports,
) -> Result<()> {
    let similar = if document.shard.is_none() { similarity::find(document) } else { Vec::new() };
    if let Some(class) = &mut document.class {
        class.similar = similar;
    }
    let Some(out) = out else { return context.publish(document, reports) };
    let earlier = write(document, out)?;
    context.publish(document, reports)?;
    let tell = |to: &mut dyn std::io::Write| {
        earlier.iter().try_for_each(|earlier| report::class::write_changes(earlier, document, to))
    };
    match context.options.format {
        Format::Human => console::print(tell)?,
        Format::Json => console::print_aside(tell),
    }
    console::note(&format!("wrote {}", out.display()));
    Ok(())
}

/// Returns the class that the folder held before.
pub fn write(document: &Document, out: &Path) -> Result<Option<Document>> {
    let earlier = json::read(&out.join(RESULTS))
        .ok()
        .filter(|earlier| earlier.class.is_some() && earlier.shard.is_none());
    if document.shard.is_none() {
        FILES.iter().try_for_each(|(name, render)| {
            atomic::write_with(&out.join(name), |file| render(document, file))
        })?;
    }
    if let Some(class) = document.class.as_ref().filter(|_| document.shard.is_none()) {
        // A key from a file must not be able to name a path.
        let letter = |key: &str| out.join("feedback").join(format!("{}.txt", key.replace('/', "_")));
        for row in gradebook::rows(document) {
            let (path, text) = (letter(&row.student.key), feedback::letter(document, &row));
            if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
                atomic::write(&path, text.as_bytes())?;
            }
        }
        let present: HashSet<&String> = class.students.iter().map(|student| &student.key).collect();
        let former = earlier.iter().flat_map(|earlier| &earlier.class).flat_map(|class| &class.students);
        for path in
            former.filter(|student| !present.contains(&student.key)).map(|student| letter(&student.key))
        {
            if path.exists() {
                std::fs::remove_file(&path).or_cannot_write(&path)?;
            }
        }
    }
    // Last, so that a command that was killed still tells whose grade changed when it is repeated.
    atomic::write_with(&out.join(RESULTS), |file| json::write(document, file))?;
    Ok(earlier.filter(|_| document.shard.is_none()))
}

/// A results document, or the one in a folder that `grade` wrote.
pub fn read(path: &Path) -> Result<Document> {
    if path.is_dir() { json::read(&path.join(RESULTS)) } else { json::read(path) }
}
