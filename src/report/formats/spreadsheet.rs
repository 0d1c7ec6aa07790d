//! The teacher's gradebook, as CSV.

use std::io::{self, Write};

use crate::report::parts::explain::{lateness, remarks, score};
use crate::results::document::Document;
use crate::scoring::gradebook::Row;
use crate::scoring::gradebook::rows;
use crate::text::spreadsheet_cell;

const BEFORE: [&str; 2] = ["student", "id"];
const AFTER: [&str; 6] = ["total", "late", "status", "email", "section", "notes"];
/// Added since the first release, so a problem of the same name keeps its heading.
const ADDED: [&str; 4] = ["automatic", "days_late", "late_penalty", "commit"];

pub fn gradebook(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let problem = |name: &str| {
        if BEFORE.contains(&name) || AFTER.contains(&name) {
            format!("problem {name}")
        } else {
            spreadsheet_cell(name)
        }
    };
    let added =
        |name: &str| if document.problem(name).is_some() { format!("{name} (total)") } else { name.into() };
    let problems = document.problems.iter().map(|info| problem(&info.problem));
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(
        BEFORE
            .map(String::from)
            .into_iter()
            .chain(problems)
            .chain(AFTER.map(String::from))
            .chain(ADDED.map(added)),
    )?;
    for row in rows(document) {
        let (student, breakdown) = (&row.student, &row.breakdown);
        let how_late = lateness(student).filter(|_| student.late_seconds.is_some());
        let broken = row.judged(document).filter_map(crate::report::parts::deductions::summary);
        let notes =
            Vec::from_iter(remarks(&row, document).into_iter().chain(how_late).chain(broken)).join("; ");
        let late = if student.late { "yes" } else { "no" };
        let penalty = Some(breakdown.penalty).filter(|penalty| {
            (breakdown.days_late.is_some() || *penalty > 0.0) && student.marks.r#override.is_none()
        });
        let cells = ([&student.name, &student.id].map(|cell| spreadsheet_cell(cell)).into_iter())
            .chain(row.scores.iter().chain([&row.total]).copied().map(score))
            .chain([late, row.status.words(), &student.email, &student.section, &notes].map(spreadsheet_cell))
            .chain([row.automatic, breakdown.days_late, penalty].map(score))
            .chain([spreadsheet_cell(&student.commit)]);
        writer.write_record(cells)?;
    }
    writer.flush()
}

/// The students whose total changed, each after their earlier total.
pub fn changed(rows: &[(Option<f64>, &Row)], out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["student", "id", "email", "before", "total"])?;
    for &(before, Row { student, total, .. }) in rows {
        let who = [&student.name, &student.id, &student.email].map(|cell| spreadsheet_cell(cell));
        writer.write_record(who.into_iter().chain([before, *total].map(score)))?;
    }
    writer.flush()
}
