//! The files that a program may be made of.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use crate::model::problem::SubmissionRules;
use crate::model::source_file::SourceFile;
use crate::text::{extension, file_name, is_clutter, natural_order};

const MOST_FILES: usize = 2000;

/// Files that show their folder to be a tool's output.
pub const GENERATED_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

#[derive(Debug)]
pub enum Trouble {
    /// No program here.
    Nothing,
    /// More than one, by the files that they start from.
    Several(Vec<String>),
    Unreadable(String),
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("not an executable, and not source code in a known language"),
            Self::Several(names) => {
                write!(f, "holds several programs ({})", names[..names.len().min(6)].join(", "))
            }
            Self::Unreadable(cause) => f.write_str(cause),
        }
    }
}

/// Tells an executable by its content, since files from Windows and from archives have all their modes or none.
pub fn is_executable(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && !["o", "so"].contains(&extension(path).as_str())
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start == *b"\x7fELF" || start.starts_with(b"#!"))
}

pub fn is_makefile(name: &str) -> bool {
    ["Makefile", "makefile", "GNUmakefile"].contains(&file_name(name.as_ref()).as_str())
}

/// The files that everyone was given.
pub fn starter_files(rules: &SubmissionRules) -> impl Iterator<Item = SourceFile> {
    rules.starter.iter().flat_map(|path| match path.is_dir() {
        true => files_below(path).unwrap_or_default(),
        false => vec![SourceFile { name: file_name(path), path: path.clone() }],
    })
}

pub fn files_below(folder: &Path) -> Result<Vec<SourceFile>, Trouble> {
    Ok(files_and_folders_below(folder)?.0)
}

/// What a folder holds, without clutter, build output or virtual environments.
pub fn files_and_folders_below(folder: &Path) -> Result<(Vec<SourceFile>, Vec<String>), Trouble> {
    let is_generated = |path: &Path| GENERATED_MARKS.iter().any(|mark| path.join(mark).exists());
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_output = entry.file_type().is_dir() && is_generated(entry.path());
        !is_output && !is_clutter(&entry.file_name().to_string_lossy())
    };
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in WalkDir::new(folder).min_depth(1).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|cause| Trouble::Unreadable(cause.to_string()))?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
        if files.len() == MOST_FILES {
            return Err(Trouble::Unreadable(format!("holds more than {MOST_FILES} files")));
        } else if entry.file_type().is_file() {
            files.push(SourceFile { name, path: entry.into_path() });
        } else if entry.file_type().is_dir() {
            folders.push(name);
        }
    }
    files.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok((files, folders))
}
