//! The students' feedback files, which the teacher may edit, and their zip for the LMS.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::class::lms;
use crate::model::error::{Blame, Result};
use crate::report::feedback;
use crate::results::document::Document;
use crate::scoring::gradebook;
use crate::store::atomic;
use crate::text::{count, stem};

const FOLDER: &str = "feedback";
/// Where an edited file goes once it is out of date.
const EDITED: &str = "feedback-edited";

/// A file that differs from what `earlier` gave has been edited. Returns a warning if any was set aside.
pub fn write(document: &Document, earlier: Option<&Document>, out: &Path) -> Result<Option<String>> {
    let Some(class) = &document.class else { return Ok(None) };
    let earlier_rows = earlier.map(gradebook::rows).unwrap_or_default();
    let mut before =
        BTreeMap::from_iter(earlier_rows.iter().map(|row| (lms::plain_feedback_name(&row.student), row)));
    let letter_of = |row| Some(feedback::letter(earlier?, row).into_bytes());
    let (mut zip, mut moved) = (ZipWriter::new(io::Cursor::new(Vec::new())), Vec::new());
    let options = SimpleFileOptions::default()
        .last_modified_time(zip::DateTime::DEFAULT)
        .compression_method(zip::CompressionMethod::Stored);
    let (zip_path, mut zipped) = (out.join("feedback.zip"), HashSet::new());
    for row in gradebook::rows(document) {
        let (name, new) =
            (lms::plain_feedback_name(&row.student), feedback::letter(document, &row).into_bytes());
        let (path, old) = (out.join(FOLDER).join(&name), before.remove(&name));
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
        if let Some(name) =
            lms::feedback_name(class.layout, &row.student).filter(|name| zipped.insert(name.clone()))
        {
            zip.start_file(name, options)
                .map_err(io::Error::from)
                .and_then(|()| zip.write_all(&text))
                .or_cannot_write(&zip_path)?;
        }
    }
    for (name, row) in before {
        let path = out.join(FOLDER).join(&name);
        match read_if_there(&path)? {
            None => {}
            present if present == letter_of(row) => std::fs::remove_file(&path).or_cannot_write(&path)?,
            _ => moved.push(set_aside(out, &name)?),
        }
    }
    atomic::write(&zip_path, &zip.finish().or_cannot_write(&zip_path)?.into_inner())?;
    let warning = format!(
        "{} that you edited went out of date; your text is in {}",
        count(moved.len(), "feedback file"),
        out.join(EDITED).display()
    );
    Ok((!moved.is_empty()).then_some(warning))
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
        .and_then(|()| std::fs::rename(out.join(FOLDER).join(name), &place))
        .or_cannot_write(&place)?;
    Ok(place)
}
