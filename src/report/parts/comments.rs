//! A marker's comments in a student's feedback, each under its line.

use std::fmt::Write;

use crate::results::class::Comment;
use crate::results::document::Document;
use crate::scoring::gradebook::Row;
use crate::text::{one_line, printable};

pub fn explained(document: &Document, row: &Row) -> String {
    let comments = &row.student.marks.comments;
    let mut text =
        String::from(if comments.is_empty() { "" } else { "\n== Comments from the course staff\n" });
    for together in comments.chunk_by(|a, b| (&a.problem, &a.file, a.line) == (&b.problem, &b.file, b.line)) {
        let first = &together[0];
        let place = match (&first.file, first.line) {
            (Some(file), Some(line)) => format!("{}, {file}:{line}", first.problem),
            _ => first.problem.clone(),
        };
        let _ = writeln!(text, "{}", one_line(&place));
        if let Some(line) = quoted(document, row, first) {
            let _ = writeln!(text, "  | {}", one_line(&line.trim_end().replace('\t', "    ")));
        }
        for comment in together {
            let _ = writeln!(text, "  > {}", printable(&comment.text).trim_end().replace('\n', "\n    "));
        }
    }
    text
}

fn quoted<'a>(document: &'a Document, row: &'a Row, comment: &Comment) -> Option<&'a str> {
    let result = row.judged(document).find(|result| result.problem == comment.problem)?;
    let source = result.sources.iter().find(|source| Some(&source.name) == comment.file.as_ref())?;
    source.text.lines().nth(comment.line?.checked_sub(1)?)
}
