//! The folder that `grade`, `merge` and `report` write for a class.

use std::collections::HashSet;
use std::path::Path;

use crate::model::error::{Blame, Result};
use crate::report::{Render, feedback, gradebook, html, json, spreadsheet};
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

/// A document, and the class that its folder held before.
pub struct Graded {
    pub document: Document,
    pub earlier: Option<Document>,
}

/// Completes a document that has just been judged or merged, and writes it to `out`.
pub fn complete(mut document: Document, out: Option<&Path>) -> Result<Graded> {
    let similar = if document.shard.is_none() { similarity::find(&document) } else { Vec::new() };
    if let Some(class) = &mut document.class {
        class.similar = similar;
    }
    let earlier = out.map(|out| write(&document, out)).transpose()?.flatten();
    Ok(Graded { document, earlier })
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
