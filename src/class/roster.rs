//! A list of students, whoever made it.

use std::collections::{HashMap, HashSet};

use super::lateness::Moment;
use super::names::{is_number, plain_id, squeezed};
use super::table::{Line, LineError, Table, refuse_line};
use crate::results::class::{Export, Student};

const NAME: &[&str] = &[
    "student",
    "name",
    "fullname",
    "studentname",
    "displayname",
    "vollstandigername",
    "nomcomplet",
    "nombrecompleto",
];
const FIRST: &[&str] = &["firstname", "givenname", "first", "forename", "vorname", "prenom", "nombre"];
const LAST: &[&str] =
    &["lastname", "surname", "familyname", "last", "nachname", "nom", "apellido", "apellidos"];
const EMAIL: &[&str] = &["email", "emailaddress", "mail", "studentemail", "emailadresse"];
const SECTION: &[&str] = &["section", "sections"];
/// The first that a row has is the student's id. A submission may be known by any.
const IDS: &[&str] = &[
    "id",
    "studentid",
    "sid",
    "studentnumber",
    "studentno",
    "idnumber",
    "orgdefinedid",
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
    /// Where the list is an LMS's own file, which the import fills in.
    pub export: Option<Export>,
    /// Whether its rows say who was late.
    pub tells_lateness: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Row {
    pub student: Student,
    pub ids: Vec<String>,
    pub line: Line,
    /// The group that hands in together.
    pub group: String,
    pub time: Option<Moment>,
    /// The LMS's deadline for this student, which beats the course's.
    pub own_due: Option<Moment>,
    /// The LMS says that this student handed something in.
    pub has_submitted: bool,
    /// No real student, so listed only with a submission.
    pub is_optional: bool,
}

/// Where a table keeps what says who a student is.
pub struct Columns {
    /// Each a whole name, or the parts of one. The first that a row fills counts.
    pub names: Vec<Vec<usize>>,
    pub ids: Vec<usize>,
    pub email: Option<usize>,
    pub section: Option<usize>,
}

pub fn is_known(heading: &str) -> bool {
    [NAME, FIRST, LAST, EMAIL, IDS].concat().contains(&squeezed(heading).as_str())
}

impl Columns {
    pub fn by_heading(table: &Table) -> Self {
        let parts = Vec::from_iter([FIRST, LAST].iter().filter_map(|names| table.column(names)));
        // Beside a first name, `Name` is the last name.
        let whole =
            table.columns(NAME).into_iter().map(|name| match (table.column(FIRST), table.column(LAST)) {
                (Some(first), None) => vec![first, name],
                _ => vec![name],
            });
        Self {
            names: whole.chain([parts]).collect(),
            ids: table.columns(IDS),
            email: table.column(EMAIL),
            section: table.column(SECTION),
        }
    }

    fn identity(&self) -> impl Iterator<Item = usize> {
        self.names.iter().flatten().chain(&self.ids).chain(&self.email).copied()
    }
}

/// The column of unknown heading that holds most of the submissions' ids, where no known one does as well.
fn id_column(table: &Table, known: &Columns, submitted: &[&Student]) -> Result<Option<usize>, LineError> {
    let wanted = HashSet::<String>::from_iter(submitted.iter().map(|student| plain_id(&student.id)));
    let matches = |column: usize| {
        Vec::from_iter(
            table.rows.iter().map(|row| Some(plain_id(&row.cell(column))).filter(|id| wanted.contains(id))),
        )
    };
    let count = |column: &usize| HashSet::<String>::from_iter(matches(*column).into_iter().flatten()).len();
    let others =
        (0..table.heading.cells.len()).filter(|column| !known.identity().any(|other| other == *column));
    let enough =
        known.identity().map(|column| count(&column) + 1).max().unwrap_or(1).max(wanted.len().div_ceil(2));
    let heading = |column: usize| table.heading.raw(column);
    match Vec::from_iter(others.filter(|column| count(column) >= enough))[..] {
        [first, second, ..] if matches(first) != matches(second) => Err((
            table.heading.number,
            format!(
                "both `{}` and `{}` could hold the submissions' ids; head the right one `id`",
                heading(first),
                heading(second)
            ),
        )),
        // With an id in place of a heading, the first student would be lost.
        [first, ..] => Ok(Some(first)
            .filter(|&first| !is_number(heading(first)) && !wanted.contains(&plain_id(heading(first))))),
        [] => Ok(None),
    }
}

impl Roster {
    /// `submitted` are those whose ids may show which column holds ids.
    pub fn plain(table: &Table, submitted: &[&Student]) -> Result<Self, LineError> {
        let mut columns = Columns::by_heading(table);
        columns.ids.splice(..0, id_column(table, &columns, submitted)?);
        if columns.identity().next().is_none() {
            refuse_line!(1, "no heading names a known column; start with a row such as `name,id,email`");
        }
        Self::from_columns(table, &columns, " ")
    }

    /// `joint` goes between the parts of a name.
    pub fn from_columns(table: &Table, columns: &Columns, joint: &str) -> Result<Self, LineError> {
        let (mut roster, mut seen) = (Self::default(), HashMap::new());
        for line in &table.rows {
            let cells = |columns: &[usize]| {
                Vec::from_iter(
                    columns.iter().map(|&column| line.cell(column)).filter(|cell| !cell.is_empty()),
                )
            };
            let name = columns
                .names
                .iter()
                .map(|parts| cells(parts).join(joint))
                .find(|name| !name.is_empty())
                .unwrap_or_default();
            // D2L writes `#` before an id.
            let ids = Vec::from_iter(
                cells(&columns.ids)
                    .iter()
                    .map(|id| id.trim_start_matches('#').to_owned())
                    .filter(|id| !id.is_empty()),
            );
            let email = line.cell(columns.email);
            if columns.identity().any(|column| line.raw(column).contains('\n')) {
                refuse_line!(
                    line.number,
                    "a name or an id runs over several lines; look for a quote that is not closed"
                );
            } else if let Some(id) = ids
                .iter()
                .find(|id| id.to_uppercase().contains("E+") && id.replace(',', ".").parse::<f64>().is_ok())
            {
                refuse_line!(
                    line.number,
                    "a spreadsheet has rounded an id to `{id}`; format that column as text, and save it again"
                );
            }
            let is_nobody = (name.is_empty() && ids.is_empty() && email.is_empty())
                || squeezed(&name) == "pointspossible";
            if is_nobody || line.is_summary(columns.identity()) {
                continue;
            }
            let is_optional = ids.is_empty() && is_test_student(&name);
            let id = ids.first().unwrap_or(&email).clone();
            let name = if name.is_empty() { id.clone() } else { name };
            let student =
                Student { name, id, email, section: line.cell(columns.section), ..Student::default() };
            match seen.get(&plain_id(&student.id)).filter(|_| !student.id.is_empty()) {
                // Someone in two sections is listed twice.
                Some((_, name)) if *name == student.name => {}
                Some((earlier, _)) => {
                    refuse_line!(
                        line.number,
                        "the id `{}` is someone else's on line {earlier}; correct one of them",
                        student.id
                    );
                }
                None => {
                    seen.insert(plain_id(&student.id), (line.number, student.name.clone()));
                    roster.rows.push(Row { student, ids, line: line.clone(), is_optional, ..Row::default() });
                }
            }
        }
        if roster.rows.is_empty() {
            refuse_line!(table.heading.number, "no student is listed below this heading");
        }
        Ok(roster)
    }
}

pub fn is_test_student(name: &str) -> bool {
    ["studenttest", "teststudent"].contains(&squeezed(name).as_str())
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
            let rows = Roster::plain(&Table::parse(&text, is_known).unwrap(), &[]).unwrap().rows;
            assert_eq!(
                Vec::from_iter(rows.iter().map(|row| [&*row.student.name, &row.student.id])),
                people,
                "{text:?}"
            );
        }
    }
}
