//! Reading a list of students, as a spreadsheet or an LMS saves it.

use std::collections::HashMap;
use std::path::Path;

use super::names::{is_number, squeezed};
use crate::model::error::{Error, Result};
use crate::results::class::Student;
use crate::text::read_text;

const NAME: &[&str] = &["student", "name", "fullname", "studentname", "displayname"];
const FIRST: &[&str] = &["firstname", "givenname", "first", "forename"];
const LAST: &[&str] = &["lastname", "surname", "familyname", "last"];
const EMAIL: &[&str] = &["email", "emailaddress", "mail", "studentemail"];
const SECTION: &[&str] = &["section", "sections"];
/// The first that a row has is the student's id. A submission may be known by any.
const IDS: &[&str] = &[
    "id",
    "studentid",
    "sid",
    "studentnumber",
    "studentno",
    "idnumber",
    "sisuserid",
    "userid",
    "username",
    "login",
    "loginid",
    "sisloginid",
    "netid",
    "identifier",
    "githubusername",
    "github",
];

#[derive(Default)]
pub struct Roster {
    pub rows: Vec<Row>,
    pub headings: Vec<String>,
    /// What Canvas says each column is out of.
    pub points_possible: Vec<String>,
}

pub struct Row {
    pub student: Student,
    pub ids: Vec<String>,
    /// Gradescope's number for the student's submission.
    submission: String,
}

pub fn read(path: &Path) -> Result<Roster> {
    let text = read_text(path).map_err(|cause| format!(" {cause}"));
    text.and_then(|text| parse(&text)).map_err(|why| Error::Usage(format!("{}:{why}", path.display())))
}

/// Who made each submission, by its folder, from Gradescope's `submission_metadata.csv`.
pub fn by_submission(text: &str) -> Result<HashMap<String, Vec<Student>>, String> {
    let mut teams = HashMap::<_, Vec<_>>::new();
    for row in parse(text)?.rows.into_iter().filter(|row| !row.submission.is_empty()) {
        teams.entry(format!("submission_{}", row.submission)).or_default().push(row.student);
    }
    Ok(teams)
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    reader.from_reader(text.as_bytes()).into_records().flatten()
}

/// An error starts with the line's number.
fn parse(text: &str) -> Result<Roster, String> {
    if let Some(line) = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])) {
        return Err(format!("{}: this is not UTF-8 text; save the roster as \"CSV UTF-8\"", line + 1));
    }
    // Title rows may come first, so the heading is the row that names the most known columns.
    let known = |record: &csv::StringRecord| {
        let is_known =
            |cell: &&str| [NAME, FIRST, LAST, EMAIL, IDS].concat().contains(&squeezed(cell).as_str());
        record.iter().filter(is_known).count()
    };
    let candidates = [b'|', b'\t', b';', b','].into_iter().flat_map(|delimiter| {
        records(text, delimiter).take(30).enumerate().map(move |(row, record)| (delimiter, row, record))
    });
    let Some((delimiter, row, heading)) = candidates
        .max_by_key(|found| (known(&found.2), std::cmp::Reverse(found.1)))
        .filter(|found| known(&found.2) > 0)
    else {
        return Err("1: no heading names a known column; start with a row such as `name,id,email`".into());
    };
    let columns: Vec<String> = heading.iter().map(squeezed).collect();
    let is_canvas = columns.starts_with(&["student".into(), "id".into()])
        && columns.iter().any(|name| name == "sisloginid" || name == "sisuserid");
    let mut roster = Roster { headings: heading.iter().map(str::to_owned).collect(), ..Roster::default() };
    let mut seen = HashMap::new();
    for record in records(text, delimiter).skip(row + 1).filter(|record| *record != heading) {
        let line = record.position().map_or(0, csv::Position::line);
        let cells = |names: &[&str]| -> Vec<String> {
            let cell = |name: &&str| record.get(columns.iter().position(|column| column == name)?);
            names.iter().filter_map(cell).map(unwrapped).filter(|cell| !cell.is_empty()).collect()
        };
        let first = |names| cells(names).into_iter().next().unwrap_or_default();
        let whole = Some(first(NAME)).filter(|name| !name.is_empty());
        let name = whole.unwrap_or_else(|| [cells(FIRST), cells(LAST)].concat().join(" "));
        let (mut ids, email) = (cells(IDS), first(EMAIL));
        if record.iter().skip(heading.len()).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "{line}: this row has more cells than the heading; put a name that holds `{}` in quotes",
                char::from(delimiter)
            ));
        } else if record.iter().any(|cell| {
            cell.lines().count() > 1 && [&name, &email].into_iter().chain(&ids).any(|used| used == cell)
        }) {
            return Err(format!(
                "{line}: a name or an id runs over several lines; look for a quote that is not closed"
            ));
        } else if let Some(id) = ids
            .iter()
            .find(|id| id.to_uppercase().contains("E+") && id.replace(',', ".").parse::<f64>().is_ok())
        {
            return Err(format!(
                "{line}: a spreadsheet has rounded an id to `{id}`; format that column as text, and save it again"
            ));
        }
        if squeezed(&name) == "pointspossible" {
            roster.points_possible = record.iter().map(str::to_owned).collect();
        }
        let is_furniture = ["pointspossible", "studenttest", "teststudent"]
            .contains(&squeezed(&name).as_str())
            && (is_canvas || ids.is_empty());
        if is_furniture || (name.is_empty() && ids.is_empty() && email.is_empty()) {
            continue;
        }
        // Moodle's worksheet: `Participant 12`, with the word in the site's language.
        let identifier = first(&["identifier"]);
        let participant = identifier.rsplit_once(' ').map(|split| split.1).filter(|number| is_number(number));
        let mut student = Student { email, section: first(SECTION), ..Student::default() };
        if let Some(number) = participant {
            ids.insert(0, number.into());
            student.moodle_id = identifier.clone();
        }
        student.id = ids.first().unwrap_or(&student.email).clone();
        student.name = if name.is_empty() { student.id.clone() } else { name };
        student.canvas_id = if is_canvas { first(&["id"]) } else { String::new() };
        student.late = first(&["status"]).ends_with(" late")
            || first(&["latenesshms"]).contains(|c| matches!(c, '1'..='9'));
        match seen.get(&student.id).filter(|_| !student.id.is_empty()) {
            // Someone in two sections is listed twice.
            Some((_, name)) if *name == student.name => {}
            Some((earlier, _)) => {
                return Err(format!(
                    "{line}: the id `{}` is someone else's on line {earlier}; correct one of them",
                    student.id
                ));
            }
            None => {
                seen.insert(student.id.clone(), (line, student.name.clone()));
                roster.rows.push(Row { student, ids, submission: first(&["submissionid"]) });
            }
        }
    }
    if roster.rows.is_empty() {
        return Err(format!(
            "{}: no student is listed below this heading",
            heading.position().map_or(1, csv::Position::line)
        ));
    }
    Ok(roster)
}

/// Without what spreadsheets put around a value: `="007"`, `'007`, `7.0` and doubled spaces.
fn unwrapped(cell: &str) -> String {
    let cell = cell.strip_prefix("=\"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell);
    let number = cell.trim_start_matches('\'').trim_end_matches(".0");
    if is_number(number) { number.into() } else { cell.split_whitespace().collect::<Vec<_>>().join(" ") }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_roster_reads_the_same_however_it_was_saved() {
        let people = [["Sample, Ann", "007"], ["Bo \"B\"; Test", "12"], ["김 예시", "x9"]];
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let mut writer = csv::WriterBuilder::new();
            writer.delimiter(b",;\t"[random.random_range(0..3)]).flexible(true);
            writer.terminator(
                [csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')]
                    [random.random_range(0..3)],
            );
            let mut writer = writer.from_writer(Vec::new());
            let junk = [["Course 101", ""], ["", ""]];
            let heading = [["name", "id"], [" Full Name", "Student ID "]][random.random_range(0..2)];
            let rows =
                junk[..random.random_range(0..3)].iter().chain([&heading]).chain(&people).chain(&junk[1..]);
            rows.for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let rows = parse(&text).unwrap().rows;
            assert_eq!(
                Vec::from_iter(rows.iter().map(|row| [&*row.student.name, &row.student.id])),
                people,
                "{text:?}"
            );
        }
    }
}
