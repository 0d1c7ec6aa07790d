//! The folder that `grade`, `merge` and `report` write for a class, and reading such folders back.

use std::collections::HashMap;
use std::collections::{BTreeMap, HashSet};
use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::app::reports::Render;
use crate::class::lms;
use crate::model::error::{Blame, Result, refuse};
use crate::model::verdict::Verdict;
use crate::report::formats::{json, spreadsheet};
use crate::report::{feedback, page};
use crate::results::class::Layout;
use crate::results::document::Document;
use crate::results::merge::merge;
use crate::scoring::gradebook;
use crate::scoring::gradebook::Row;
use crate::scoring::regrade;
use crate::similarity::{self, SimilarWork};
use crate::store::atomic;
use crate::store::cache::Cache;
use crate::store::digest::{Digest, key_of};
use crate::text::{count, stem};

pub const RESULTS: &str = "results.json";
const CHANGED: &str = "changed.csv";

const FILES: [(&str, Render); 4] = [
    ("gradebook.csv", spreadsheet::gradebook),
    ("canvas.csv", lms::write_canvas_import),
    ("moodle.csv", lms::write_moodle_import),
    ("report.html", page::write),
];

/// A document, and what writing it to its folder showed.
pub struct Graded {
    pub document: Document,
    before: Before,
    pub warnings: Vec<String>,
}

enum Before {
    Nothing,
    TheSame,
    Other(Box<Document>),
}

impl Graded {
    /// The class that the folder held before.
    pub fn earlier(&self) -> Option<&Document> {
        match &self.before {
            Before::Nothing => None,
            Before::TheSame => Some(&self.document),
            Before::Other(earlier) => Some(earlier),
        }
    }
}

/// Completes a document that has just been judged or merged, and writes it to `out`.
pub fn complete(mut document: Document, out: Option<&Path>, cache: Option<&Cache>) -> Result<Graded> {
    if document.shard.is_none() {
        let (similar, warnings) = (alike(&document, cache), crate::class::warnings::of_results(&document));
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

/// The search is most of a regrade, so what this very judge found in the same work is kept.
fn alike(document: &Document, cache: Option<&Cache>) -> SimilarWork {
    let key = || {
        let judge = std::fs::metadata("/proc/self/exe")?;
        let evidence =
            similarity::evidence(document).try_fold(Digest::default(), |digest, part| digest.value(&part))?;
        key_of("similarity", &(judge.len(), judge.modified()?, evidence.finish()))
    };
    let find = || Ok::<_, Infallible>(similarity::find(document));
    let Ok(found) = cache.and_then(|cache| Some(cache.remembered(&key().ok()?, find))).unwrap_or_else(find);
    found
}

/// Whether writing to `out` would replace this file.
pub fn replaces(out: &Path, file: &Path) -> bool {
    FILES.iter().map(|file| file.0).chain([CHANGED]).any(|name| {
        out.join(name).canonicalize().is_ok_and(|own| file.canonicalize().is_ok_and(|file| file == own))
    })
}

pub fn holds_a_class(out: &Path) -> bool {
    let class = json::read(&out.join(RESULTS)).ok().and_then(|document| document.class);
    class.is_some_and(|class| class.students.len() > 1 || class.layout != Layout::Folders)
}

pub fn write(document: Document, out: Option<&Path>) -> Result<Graded> {
    let mut graded = Graded { document, before: Before::Nothing, warnings: Vec::new() };
    let Some(out) = out else { return Ok(graded) };
    let (document, results) = (&graded.document, out.join(RESULTS));
    if document.shard.is_none() {
        graded.before = if holds(&results, document) {
            Before::TheSame
        } else {
            let earlier = json::read(&results)
                .ok()
                .filter(|earlier| earlier.class.is_some() && earlier.shard.is_none());
            earlier.map_or(Before::Nothing, |earlier| Before::Other(earlier.into()))
        };
        let earlier = graded.earlier();
        let mut warnings = Vec::from_iter(write_feedback(document, earlier, out)?);
        FILES.iter().try_for_each(|(name, render)| {
            atomic::write_with(&out.join(name), |file| render(document, file))
        })?;
        let used = document
            .class
            .as_ref()
            .filter(|_| earlier.is_some())
            .map(|class| class.export.as_ref().map_or(class.layout, |export| export.lms));
        warnings.extend(used.and_then(|layout| lms::of_layout(layout)?.regrading_advice()).map(String::from));
        graded.warnings = warnings;
    }
    // Last, so that a command that was killed still tells whose grade changed when it is repeated.
    if !matches!(graded.before, Before::TheSame) {
        atomic::write_with(&results, |file| json::write(&graded.document, file))?;
    }
    Ok(graded)
}

/// Whether `file` already holds this document. Hashing is cheaper than reading it, and takes no memory.
fn holds(file: &Path, document: &Document) -> bool {
    let compare = || {
        let mut there = blake3::Hasher::new();
        there.update_reader(File::open(file)?)?;
        let mut own = BufWriter::new(blake3::Hasher::new());
        json::write(document, &mut own)?;
        io::Result::Ok(own.into_inner()?.finalize() == there.finalize())
    };
    document.class.is_some() && file.is_file() && compare().unwrap_or(false)
}

/// A results document, or the one in a folder that `grade` wrote.
pub fn read(path: &Path) -> Result<Document> {
    if path.is_dir() { json::read(&path.join(RESULTS)) } else { json::read(path) }
}

/// Joins the results of shards, and writes them to `out`.
pub fn merge_into(shards: &[PathBuf], out: Option<&Path>) -> Result<Graded> {
    let document = read_and_merge(shards)?;
    if document.results.iter().all(|result| result.verdict == Verdict::Skip) {
        refuse!("nothing was judged in any shard");
    }
    complete(document, out, None)
}

pub fn read_and_merge(paths: &[PathBuf]) -> Result<Document> {
    let named = |path: &PathBuf| Ok((path.display().to_string(), read(path)?));
    merge(paths.iter().map(named).collect::<Result<_>>()?)
}

const FEEDBACK: &str = "feedback";
/// Where an edited file goes once it is out of date.
const EDITED: &str = "feedback-edited";

/// The students' feedback files, which the teacher may edit, and their zip for the LMS.
/// A file that differs from what `earlier` gave has been edited. Returns a warning if any was set aside.
fn write_feedback(document: &Document, earlier: Option<&Document>, out: &Path) -> Result<Option<String>> {
    let Some(class) = &document.class else { return Ok(None) };
    let earlier_rows = earlier.map(gradebook::rows).unwrap_or_default();
    let mut before =
        BTreeMap::from_iter(earlier_rows.iter().map(|row| (lms::plain_feedback_name(&row.student), row)));
    let letter_of = |row| Some(feedback::letter(earlier?, row).into_bytes());
    let (rows, mut letters, mut moved) = (gradebook::rows(document), HashMap::new(), Vec::new());
    for row in &rows {
        let (name, new) =
            (lms::plain_feedback_name(&row.student), feedback::letter(document, row).into_bytes());
        let (path, old) = (out.join(FEEDBACK).join(&name), before.remove(&name));
        let text = match read_if_there(&path)? {
            Some(present) if present == new => present,
            present => match (present, old.and_then(letter_of)) {
                // Nothing has changed beneath the teacher's edit.
                (Some(present), Some(old)) if old == new => present,
                (present, old) => {
                    if present.is_some() && present != old {
                        moved.push(set_aside(out, &name)?);
                    }
                    atomic::write(&path, &new)?;
                    new
                }
            },
        };
        letters.insert(&row.student.key, text);
    }
    for (name, row) in before {
        let path = out.join(FEEDBACK).join(&name);
        match read_if_there(&path)? {
            None => {}
            present if present == letter_of(row) => std::fs::remove_file(&path).or_cannot_write(&path)?,
            _ => moved.push(set_aside(out, &name)?),
        }
    }
    let named = |row: &Row, start: String| {
        Some((
            lms::feedback_name(class.layout, &row.student)?,
            [start.as_bytes(), &letters[&row.student.key]].concat(),
        ))
    };
    write_zip(&out.join("feedback.zip"), rows.iter().filter_map(|row| named(row, String::new())))?;
    if earlier.is_some() {
        let changed = regrade::changed(&earlier_rows, &rows);
        atomic::write_with(&out.join(CHANGED), |file| spreadsheet::changed(&changed, file))?;
        let letters = changed.iter().filter_map(|(before, row)| named(row, feedback::regraded(*before)));
        write_zip(&out.join("feedback-changed.zip"), letters)?;
    }
    let warning = format!(
        "{} that you edited went out of date; your text is in {}",
        count(moved.len(), "feedback file"),
        out.join(EDITED).display()
    );
    Ok((!moved.is_empty()).then_some(warning))
}

/// A team's members share a name, and get one file.
fn write_zip(path: &Path, files: impl Iterator<Item = (String, Vec<u8>)>) -> Result<()> {
    let (mut zip, mut names) = (ZipWriter::new(io::Cursor::new(Vec::new())), HashSet::new());
    let options = SimpleFileOptions::default()
        .last_modified_time(zip::DateTime::DEFAULT)
        .compression_method(zip::CompressionMethod::Stored);
    for (name, text) in files.filter(|(name, _)| names.insert(name.clone())) {
        zip.start_file(name, options)
            .map_err(io::Error::from)
            .and_then(|()| zip.write_all(&text))
            .or_cannot_write(path)?;
    }
    atomic::write(path, &zip.finish().or_cannot_write(path)?.into_inner())
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).or_cannot_write(path),
    }
}

fn set_aside(out: &Path, name: &str) -> Result<PathBuf> {
    let folder = out.join(EDITED);
    let numbered = (2..).map(|number| folder.join(format!("{}.{number}.txt", stem(name))));
    let place = [folder.join(name)]
        .into_iter()
        .chain(numbered)
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default();
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::rename(out.join(FEEDBACK).join(name), &place))
        .or_cannot_write(&place)?;
    Ok(place)
}
