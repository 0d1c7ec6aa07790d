//! Moodle: "Download all submissions", the grading worksheet, and feedback files in a zip.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use unicode_normalization::UnicodeNormalization;

use super::definition::{Lms, RosterPurpose};
use super::import::{Import, decimal_mark};
use crate::class::download::Claim;
use crate::class::lateness::Moment;
use crate::class::names::{is_number, is_same_name, slug, squeezed};
use crate::class::roster::{Columns, Roster, Row};
use crate::class::table::{LineError, Table, decimal};
use crate::results::class::{Export, Layout, Student};
use crate::results::document::Document;

pub struct Moodle;

impl Lms for Moodle {
    fn layout(&self) -> Layout {
        Layout::Moodle
    }

    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>> {
        items.iter().map(|item| claim(item)).collect()
    }

    fn groups_share_numbers(&self) -> bool {
        true
    }

    fn describe(&self, student: &mut Student, _: &[&Claim], _: &str) {
        student.moodle_id = format!("Participant {}", student.id);
    }

    fn read_roster(&self, table: &Table, wanted: &RosterPurpose) -> Result<Option<Roster>, LineError> {
        read_worksheet(table, wanted)
    }

    /// A group's number may equal some participant's, so a number never decides alone.
    fn owners(&self, roster: &Roster, submitted: &[&Student]) -> Option<Vec<Vec<usize>>> {
        roster.export.as_ref().filter(|export| export.lms == Layout::Moodle)?;
        let numbers =
            HashMap::<&str, usize>::from_iter(roster.rows.iter().map(|row| row.student.id.as_str()).zip(0..));
        let mut groups = HashMap::<String, Vec<usize>>::new();
        for (index, row) in roster.rows.iter().enumerate().filter(|(_, row)| !row.group.is_empty()) {
            groups.entry(folder_name(&row.group)).or_default().push(index);
        }
        let of_submission = |student: &&Student| {
            let is_theirs = |index: &usize| {
                let listed = &roster.rows[*index].student;
                // Marking may be blind, and a group's name may come first, as in `Group-Name`.
                let tails = student.name.match_indices('-').map(|(at, _)| &student.name[at + 1..]);
                tails.chain([&*student.name]).any(|name| {
                    is_same_name(name, &listed.name)
                        || squeezed(&format!("{name}{}", student.id)) == squeezed(&listed.moodle_id)
                })
            };
            let participant = numbers
                .get(student.id.as_str())
                .copied()
                .filter(|_| !student.moodle_id.is_empty())
                .filter(is_theirs);
            groups.get(&folder_name(&student.name)).cloned().unwrap_or(Vec::from_iter(participant))
        };
        Some(submitted.iter().map(of_submission).collect())
    }

    /// Moodle splits the name at underscores.
    fn feedback_name(&self, student: &Student) -> Option<String> {
        let number =
            &student.moodle_id[student.moodle_id.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        let name = slug(&student.name).replace('_', " ");
        (!number.is_empty() && !student.unmatched).then(|| {
            format!(
                "{}_{number}_assignsubmission_file_feedback.txt",
                if name.is_empty() { "Student" } else { &name }
            )
        })
    }

    fn advice_without_roster(&self) -> Option<&'static str> {
        Some(
            "Moodle numbers groups as it does students, so if these are groups, moodle.csv gives their grades to others; pass the grading worksheet as --roster",
        )
    }

    fn regrading_advice(&self) -> Option<&'static str> {
        Some(
            "if you have imported moodle.csv before, Moodle will skip those rows without a word; download the worksheet again and grade with that, or allow updating newer records when you upload",
        )
    }
}

/// `Full Name_id_assignsubmission_plugin`, then a folder's end or a file's name.
fn claim(item: &str) -> Option<Claim> {
    let (who, rest) = item.split_once("_assignsubmission_")?;
    let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id))?;
    let file = rest.split_once('_').map_or("", |(_plugin, file)| file).trim_start_matches('/');
    let file = if file.is_empty() && !item.ends_with('/') { rest } else { file };
    Some(Claim { name: name.into(), id: id.into(), file: file.into(), needs_name: true, ..Claim::default() })
}

/// Without the teacher's worksheet it is one in English, which the gradebook's import takes too, by ID number or email.
pub fn write_moodle_import(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let class = document.class.as_ref();
    let has_worksheet =
        class.and_then(|class| class.export.as_ref()).is_some_and(|export| export.lms == Layout::Moodle);
    let is_from_moodle = class.is_some_and(|class| class.layout == Layout::Moodle);
    let new_row = |student: &Student| {
        let other_id = if student.moodle_id.is_empty() { &student.id } else { "" };
        let is_known = !has_worksheet && (!is_from_moodle || !student.moodle_id.is_empty());
        is_known.then(|| {
            [&*student.moodle_id, &student.name, other_id, &student.email, "", "-"].map(String::from).into()
        })
    };
    Import::new(document, Layout::Moodle, &HEADINGS, GRADE).write(None, new_row, out)
}

/// The columns that an English import starts with.
const HEADINGS: [&str; 6] =
    ["Identifier", "Full name", "ID number", "Email address", "Grade", "Last modified (grade)"];
const GRADE: usize = 4;
const DATE_FORMATS: [&str; 3] = ["%A, %e %B %Y, %I:%M %p", "%A, %B %e, %Y, %I:%M %p", "%A, %e %B %Y, %H:%M"];

/// A name as it stands in a download, which drops what a file's name cannot hold.
fn folder_name(name: &str) -> String {
    let kept = name.replace('_', " ").replace(['&', '<', '>', '"', '`', '|', '\'', ':', '\\', '/'], "");
    Vec::from_iter(kept.split_whitespace()).join(" ").nfc().collect()
}

/// The worksheet's headings follow the site's language, so columns are found by their values.
fn read_worksheet(table: &Table, wanted: &RosterPurpose) -> Result<Option<Roster>, LineError> {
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
