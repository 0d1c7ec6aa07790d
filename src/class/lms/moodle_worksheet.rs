//! Moodle's grading worksheet. Its headings follow the site's language, so columns are found by their values.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::definition::Wanted;
use super::import::decimal_mark;
use crate::class::lateness::Moment;
use crate::class::names::{is_number, squeezed};
use crate::class::roster::{Columns, Roster, Row};
use crate::class::table::{Mistake, Table, decimal};
use crate::results::class::{Export, Layout};

/// The columns that an English import starts with.
pub const HEADINGS: [&str; 6] =
    ["Identifier", "Full name", "ID number", "Email address", "Grade", "Last modified (grade)"];
pub const GRADE: usize = 4;
const DATE_FORMATS: [&str; 3] = ["%A, %e %B %Y, %I:%M %p", "%A, %B %e, %Y, %I:%M %p", "%A, %e %B %Y, %H:%M"];

/// A name as it stands in a download, which drops what a file's name cannot hold.
pub fn folder_name(name: &str) -> String {
    let kept = name.replace('_', " ").replace(['&', '<', '>', '"', '`', '|', '\'', ':', '\\', '/'], "");
    Vec::from_iter(kept.split_whitespace()).join(" ").nfc().collect()
}

pub fn read(table: &Table, wanted: &Wanted) -> Result<Option<Roster>, Mistake> {
    let people = Vec::from_iter(table.rows.iter().filter(|row| !row.is_summary([0, 1])));
    let all = |column: usize, test: &dyn Fn(&str) -> bool| {
        !people.is_empty() && people.iter().all(|row| test(row.raw(column)))
    };
    let first = |column: usize| people.first().map_or("", |row| row.raw(column));
    let width = table.heading.cells.len();
    let english = table.column(&["identifier"]);
    let (identifier, is_digit) = (english.unwrap_or(0), |c: char| c.is_ascii_digit());
    let prefix = first(identifier).trim_end_matches(is_digit);
    let is_maximum = |&column: &usize| {
        decimal(first(column)).is_some_and(|points| points > 0.0)
            && all(column, &|cell| cell == first(column))
    };
    let is_date =
        |&column: &usize| all(column, &|cell| cell == "-" || (cell.contains(':') && cell.contains(is_digit)));
    let modified = table.column(&["lastmodifiedgrade"]).or_else(|| (2..width).rfind(is_date));
    let maximum = table
        .column(&["maximumgrade"])
        .or_else(|| (2..modified.filter(|_| english.is_none())?).rfind(is_maximum));
    let is_worksheet = !prefix.is_empty()
        && all(identifier, &|cell| cell.strip_prefix(prefix).is_some_and(is_number))
        && if english.is_some() { prefix.ends_with(' ') } else { maximum.is_some() };
    if !is_worksheet {
        return Ok(None);
    }
    let grade = table
        .column(&["grade"])
        .filter(|_| english.is_some())
        .or(maximum.and_then(|maximum| maximum.checked_sub(1)));
    let mut columns = Columns { ids: vec![identifier], ..Columns::by_heading(table) };
    let between = || identifier + 1..grade.unwrap_or(width);
    let holds_a_folder = |column: &usize| {
        let values = HashSet::<String>::from_iter(people.iter().map(|row| folder_name(row.raw(*column))));
        wanted.submitted.iter().any(|student| values.contains(&folder_name(&student.name)))
    };
    let mut group = table.column(&["group"]);
    if english.is_none() {
        let is_varied =
            HashSet::<&str>::from_iter(people.iter().map(|row| row.raw(1))).len() * 2 > people.len();
        columns.names = Vec::from_iter(is_varied.then(|| vec![1]));
        columns.email = between().find(|&column| first(column).contains('@'));
        group = between().skip(1).rfind(holds_a_folder);
    }
    if english.is_some() && table.column(&["scale"]).is_some() {
        let why = "Moodle grades this assignment on a scale of words, and takes no number; set its grade type to Point, and download the worksheet again";
        return Err((table.heading.number, why.into()));
    }
    // Once anyone has an override, three columns of dates follow the status.
    let is_status = |column: &usize| !is_date(column) || first(*column).contains(" - ");
    let status = table
        .column(&["status"])
        .or(group.or(grade).and_then(|next| (0..next).rfind(is_status)).filter(|_| english.is_none()));
    let due = table.column(&["duedate"]);
    let (submitted_at, id_number) = (table.column(&["lastmodifiedsubmission"]), table.column(&["idnumber"]));
    // Columns after the last that Moodle needs hold feedback, which an import would put back as it was.
    let mut kept = Vec::from_iter((0..modified.map_or(width, |last| last + 1)).map(Some));
    let mut headings = Vec::new();
    if english.is_some() {
        let own = HEADINGS.map(|heading| table.column(&[&squeezed(heading)]));
        kept.retain(|column| !own.contains(column));
        kept.splice(..0, own);
        headings.extend(HEADINGS.map(String::from));
    }
    headings.extend(Vec::from_iter(
        kept[headings.len()..].iter().map(|&column| table.heading.raw(column).to_owned()),
    ));
    let mut roster =
        Roster { tells_lateness: status.is_some(), ..Roster::from_columns(table, &columns, " ")? };
    for row in &mut roster.rows {
        let Row { student, line, .. } = row;
        student.moodle_id = line.raw(identifier).into();
        student.id = student.moodle_id.trim_start_matches(prefix).into();
        student.exported = kept.iter().map(|&column| line.raw(column).into()).collect();
        if english.is_some() && modified.is_none() {
            student.exported[GRADE + 1] = "-".into();
        }
        row.ids = vec![student.id.clone(), line.cell(id_number)];
        row.group = line.cell(group);
        read_status(row, status, submitted_at, due);
    }
    let grade_column = if english.is_some() { GRADE } else { grade.unwrap_or(width) };
    let points = maximum.map_or("", first);
    roster.export = Some(Export {
        lms: Layout::Moodle,
        delimiter: ',',
        decimal_mark: decimal_mark(points),
        headings,
        grade_column,
        points: decimal(points),
        rescale: false,
    });
    Ok(Some(roster))
}

/// `Submitted for grading - 1 day 2 hours late - Graded`. In any language, a number there is lateness,
/// unless a colon shows it to be a date or the time by which nothing has come.
fn read_status(row: &mut Row, status: Option<usize>, submitted_at: Option<usize>, due: Option<usize>) {
    let status = row.line.cell(status);
    let lateness =
        status.split(" - ").skip(1).find(|part| part.contains(char::is_numeric) && !part.contains(':'));
    row.has_submitted = status.starts_with("Submitted");
    row.student.late = lateness.is_some();
    let span = lateness.and_then(|text| humantime::parse_duration(text.strip_suffix(" late")?).ok());
    // Moodle rounds down, so "1 day" has begun a second.
    row.student.late_seconds = span.map(|span| span.as_secs().saturating_add(1));
    let moment = |column| Moment::in_formats(&row.line.cell(column), &DATE_FORMATS);
    row.own_due = moment(due);
    // The course's deadline is not that of someone with an extension, or with no due date.
    if !status.contains("Extension") && (due.is_none() || row.own_due.is_some()) {
        row.time = moment(submitted_at);
    }
}
