//! `database`, in a problem or a case.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use crate::model::case::{DATABASE, DATABASE_SCRIPT};
use crate::model::error::{Result, refuse};
use crate::model::problem::Problem;
use crate::model::source_file::SourceFile;
use crate::text::extension;

/// Under the name that it has in the working folder.
pub fn at(path: PathBuf) -> Result<SourceFile, String> {
    if !path.is_file() {
        return Err(format!("there is no file {}; name a database or a .sql script", path.display()));
    }
    let mut start = [0; 16];
    let is_database = File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite format 3\0";
    match () {
        () if is_database => Ok(SourceFile { name: DATABASE.into(), path }),
        () if extension(&path) == "sql" => Ok(SourceFile { name: DATABASE_SCRIPT.into(), path }),
        () => Err(format!(
            "{} is not an SQLite database; if it is a script, end its name in .sql",
            path.display()
        )),
    }
}

/// While an editor has a database open, its latest rows are in this file beside it.
pub fn log_of(database: &SourceFile) -> Option<SourceFile> {
    let mut path = database.path.clone().into_os_string();
    path.push("-wal");
    let log = SourceFile { name: format!("{DATABASE}-wal"), path: path.into() };
    (database.name == DATABASE && log.path.metadata().is_ok_and(|file| file.len() > 0)).then_some(log)
}

/// A copy of the database alone would lack rows.
pub fn require_no_log(problem: &Problem) -> Result<()> {
    let mut files = problem.cases.iter().flat_map(|case| &case.options.files);
    if let Some(log) = files.find(|file| file.name == format!("{DATABASE}-wal")) {
        refuse!(
            "{} holds rows that are not in its database yet; close the program that has it open",
            log.path.display()
        );
    }
    Ok(())
}

pub fn require_written_cases(problem: &Problem) -> Result<()> {
    let mut others = problem.cases.iter().filter(|case| case.options.table().is_none());
    if let Some(case) = problem.data.database.as_ref().and_then(|_| others.next()) {
        refuse!(
            "{}: `database` is only for a program's cases in a cases.toml; write this one there",
            case.place()
        );
    }
    Ok(())
}
