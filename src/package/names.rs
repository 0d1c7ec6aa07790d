//! Which of a package's files count. The format has a judge act as if the others were not there.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::model::error::{Blame, Result};
use crate::model::source::SourceFile;
use crate::submission::{self, Trouble};
use crate::text::{file_name, is_clutter};

/// Left by a tool, or set aside on purpose.
pub fn is_auxiliary(name: &str) -> bool {
    name.starts_with('-') || is_clutter(name)
}

fn counts(name: &str) -> bool {
    !is_auxiliary(name) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// All that a folder holds, in the package's order: by bytes.
pub fn all_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let all: std::io::Result<Vec<_>> =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths = all.or_bad_file(folder)?;
    paths.retain(|path| !is_auxiliary(&file_name(path)));
    paths.sort();
    Ok(paths)
}

/// Those of a folder's entries that count.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(all_entries(folder)?.into_iter().filter(|path| counts(&file_name(path))).collect())
}

pub fn files_below(folder: &Path) -> Result<Vec<SourceFile>, Trouble> {
    Ok(submission::files_below(folder)?.into_iter().filter(|file| file.name.split('/').all(counts)).collect())
}

/// The files called `name` that count, at any depth.
pub fn find(folder: &Path, name: &str) -> Vec<PathBuf> {
    let all = WalkDir::new(folder).into_iter().filter_entry(|entry| counts(&file_name(entry.path())));
    all.flatten().filter(|entry| entry.file_name() == name).map(|entry| entry.into_path()).collect()
}

/// One for each name that does not count, where it may have been meant as a case or a program.
pub fn warnings(root: &Path) -> Result<Vec<String>> {
    let is_judged =
        |name: String| ["data", "submissions", "include"].contains(&&*name) || name.contains("_validator");
    let mut warnings = Vec::new();
    for folder in entries(root)?.iter().filter(|path| is_judged(file_name(path))) {
        let all = WalkDir::new(folder).sort_by_file_name().into_iter();
        let visible = all.filter_entry(|entry| !is_auxiliary(&file_name(entry.path()))).flatten();
        warnings.extend(visible.filter(|entry| !counts(&file_name(entry.path()))).map(|entry| {
            format!(
                "{}: ignored, since a name in a package has only a-z, A-Z, 0-9, `_`, `.` and `-`; rename or remove it",
                entry.path().display()
            )
        }));
    }
    Ok(warnings)
}
