//! The gradebook as CSV: for the teacher, for Canvas and for Moodle.

use std::io::{self, Write};

use super::explain::score;
use super::gradebook::{Row, points, rows};
use crate::results::class::Layout;
use crate::results::document::Document;
use crate::text::one_line;

/// A spreadsheet would run anything that starts like a formula.
fn text(value: &str) -> String {
    let value = one_line(value);
    if value.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{value}")
    } else {
        value
    }
}

fn write(rows: impl Iterator<Item = Vec<String>>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    writer.flush()
}

fn cells<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(text).into()
}

pub fn gradebook(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let (before, after) = (["student", "id"], ["total", "late", "status", "email", "section", "notes"]);
    let column = |name: &str| {
        if before.contains(&name) || after.contains(&name) { format!("problem {name}") } else { text(name) }
    };
    let problems = document.problems.iter().map(|problem| column(&problem.problem)).collect();
    let line = |row: Row| {
        let student = &row.student;
        let numbers = row.scores.iter().chain([&row.total]).copied().map(score).collect();
        let (late, notes) = (if student.late { "yes" } else { "no" }, row.remarks(document).join("; "));
        [
            cells([&student.name, &student.id]),
            numbers,
            cells([late, row.status.words(), &student.email, &student.section, &notes]),
        ]
        .concat()
    };
    write(
        [[cells(before), problems, cells(after)].concat()]
            .into_iter()
            .chain(rows(document).into_iter().map(line)),
        out,
    )
}

/// Canvas tries each identifying column in turn, so an id from elsewhere must stay out of `ID`.
pub fn canvas(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let title = document.class.as_ref().map_or("judge", |class| &class.assignment);
    let heading = [
        cells(["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]),
        cells(["Points Possible", "", "", "", "", &score(points(document))]),
    ];
    let line = |Row { student, total, .. }| {
        let (other_id, login) =
            if student.canvas_id.is_empty() { (&*student.id, &*student.email) } else { ("", "") };
        [cells([&student.name, &student.canvas_id, other_id, login, &student.section]), vec![score(total)]]
            .concat()
    };
    write(heading.into_iter().chain(rows(document).into_iter().map(line)), out)
}

/// An assignment's grading worksheet. The gradebook's import takes it too, by ID number or email.
pub fn moodle(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let heading =
        cells(["Identifier", "Full name", "ID number", "Email address", "Grade", "Last modified (grade)"]);
    let is_from_moodle = document.class.as_ref().is_some_and(|class| class.layout == Layout::Moodle);
    let is_known = |row: &Row| !is_from_moodle || !row.student.moodle_id.is_empty();
    let line = |Row { student, total, .. }| {
        let other_id = if student.moodle_id.is_empty() { &student.id } else { "" };
        [cells([&student.moodle_id, &student.name, other_id, &student.email]), vec![score(total), "-".into()]]
            .concat()
    };
    write([heading].into_iter().chain(rows(document).into_iter().filter(is_known).map(line)), out)
}
