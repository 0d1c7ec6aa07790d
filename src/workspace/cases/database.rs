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
