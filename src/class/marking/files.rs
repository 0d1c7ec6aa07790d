//! Which files hold marks.

use std::path::{Path, PathBuf};

use globset::Glob;

use crate::model::error::{Blame, Result, refuse};

pub fn is_saved_by_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// A `*` in a file's name may match nothing, since the first grading comes before any marking.
pub fn expand(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in given {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.contains('*') || path.exists() {
            files.push(path.clone());
            continue;
        }
        let Ok(pattern) = Glob::new(&name).map(|glob| glob.compile_matcher()) else {
            refuse!("{}: this is no pattern; write one such as marks/*.json", path.display());
        };
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        if !folder.exists() {
            continue;
        }
        let start = files.len();
        for entry in folder.read_dir().or_bad_file(folder)? {
            let name = entry.or_bad_file(folder)?.file_name();
            if pattern.is_match(&name) && !name.as_encoded_bytes().starts_with(b".") {
                files.push(path.with_file_name(name));
            }
        }
        files[start..].sort();
    }
    Ok(files)
}
