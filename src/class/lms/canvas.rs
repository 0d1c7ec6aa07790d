//! Canvas: "Download Submissions", the gradebook export and import, and "Re-Upload Submissions".

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use super::definition::{Lms, RosterPurpose};
use super::import::{Import, decimal_mark};
use crate::class::download::Claim;
use crate::class::names::{is_number, listed, squeezed};
use crate::class::roster::{Columns, Roster, Row, is_test_student};
use crate::class::table::{LineError, Table, decimal};
use crate::results::class::{Export, Layout, Student};
use crate::results::document::Document;

const HEADINGS: [&str; 5] = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"];

pub struct Canvas;

impl Lms for Canvas {
    fn layout(&self) -> Layout {
        Layout::Canvas
    }

    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>> {
        let mut lengths: Vec<usize> =
            items.iter().filter_map(|item| Some(claim(item, 0)?.id.len())).collect();
        lengths.sort_unstable();
        let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(0);
        let questions = HashSet::<&str>::from_iter(items.iter().filter_map(|item| Some(quiz_claim(item)?.0)));
        let of_item = |item: &&str| match quiz_claim(item) {
            Some((question, claim)) if questions.len() > 1 => {
                Some(Claim { file: format!("question_{question}/{}", claim.file), ..claim })
            }
            Some((_, claim)) => Some(claim),
            None => claim(item, usual),
        };
        items.iter().map(of_item).collect()
    }

    fn doubt(&self, claims: &[Claim]) -> Option<String> {
        let mut names = HashMap::new();
        let renamed =
            claims.iter().find(|claim| *names.entry(&claim.id).or_insert(&claim.name) != &claim.name);
        let repeats_a_file =
            HashSet::<&String>::from_iter(claims.iter().map(|claim| &claim.file)).len() < claims.len();
        match (renamed, claims) {
            (Some(claim), _) => Some(format!(
                "`{}` and `{}` would be one student, with the id {}",
                names[&claim.id], claim.name, claim.id
            )),
            (None, [first, _, ..]) if names.len() == 1 && (repeats_a_file || first.id.len() < 3) => {
                Some(format!("all would be the work of one student, `{}`", first.name))
            }
            _ => None,
        }
    }

    fn marks_late(&self) -> bool {
        true
    }

    fn describe(&self, student: &mut Student, claims: &[&Claim], _: &str) {
        if student.name == "anon" && student.id.len() == 5 || !is_number(&student.id) {
            student.unmatched = true;
            student.attention.push("marked anonymously; download again once names are shown".into());
        } else {
            student.canvas_id = student.id.clone();
            // Files of a quiz cannot be uploaded again.
            student.canvas_attachment = claims
                .iter()
                .filter(|claim| claim.upload > 0 && !claim.needs_name)
                .map(|claim| claim.upload)
                .max();
        }
    }

    fn read_roster(&self, table: &Table, wanted: &RosterPurpose) -> Result<Option<Roster>, LineError> {
        let names = match table.columns(&["student", "lastname", "firstname"])[..] {
            [0, ..] if table.column(&["id"]) == Some(1) => vec![0],
            [0, 1] if table.column(&["id"]) == Some(2) => vec![0, 1],
            _ => return Ok(None),
        };
        let [sis_id, login] = ["sisuserid", "sisloginid"].map(|name| table.column(&[name]));
        let possible =
            table.rows.iter().find(|row| squeezed(&[row.raw(0), row.raw(1)].concat()) == "pointspossible");
        if sis_id.is_none() && login.is_none() && possible.is_none() {
            return Ok(None);
        }
        let mut roster =
            Roster::from_columns(table, &Columns { names: vec![names], ..Columns::by_heading(table) }, ", ")?;
        let column = assignment_column(table, wanted, &mut roster.warnings)?;
        for Row { student, line, is_optional, .. } in &mut roster.rows {
            let grade = line.cell(column);
            *is_optional = is_test_student(&student.name);
            student.canvas_id = student.id.clone();
            student.excused = grade.eq_ignore_ascii_case("EX");
            student.exported = vec![
                student.name.clone(),
                student.id.clone(),
                line.cell(sis_id),
                line.cell(login),
                student.section.clone(),
                grade,
            ];
        }
        let title = column.map_or(wanted.title, |column| table.heading.raw(column));
        let any_points = possible.and_then(|row| row.cells.iter().find(|cell| decimal(cell).is_some()));
        roster.export = Some(Export {
            lms: Layout::Canvas,
            // Canvas reads only these two.
            delimiter: if table.delimiter == ';' { ';' } else { ',' },
            decimal_mark: any_points.map_or('.', |points| decimal_mark(points)),
            headings: HEADINGS.iter().chain([&title]).map(|heading| heading.to_string()).collect(),
            grade_column: HEADINGS.len(),
            points: possible.and_then(|row| decimal(row.raw(column))),
            rescale: false,
        });
        Ok(Some(roster))
    }

    fn names_groups(&self) -> bool {
        true
    }

    /// Canvas takes the first two parts that are all digits for the student and one of their files.
    fn feedback_name(&self, student: &Student) -> Option<String> {
        let name: String = squeezed(&student.name).chars().filter(|c| !c.is_numeric()).take(40).collect();
        let (name, attachment) =
            (if name.is_empty() { "student" } else { &name }, student.canvas_attachment?);
        is_number(&student.canvas_id)
            .then(|| format!("{name}_{}_{attachment}_feedback.txt", student.canvas_id))
    }
}

/// Canvas heads an assignment's column `Title (id)`, and makes a new assignment for any other heading.
fn assignment_column(
    table: &Table,
    wanted: &RosterPurpose,
    warnings: &mut Vec<String>,
) -> Result<Option<usize>, LineError> {
    let (title, heading) = (wanted.title, |column: &usize| table.heading.raw(*column));
    let alike = |form: fn(&str) -> String| {
        let is_alike = |column: &usize| {
            let own = heading(column)
                .strip_suffix(')')
                .and_then(|rest| rest.rsplit_once(" ("))
                .filter(|split| is_number(split.1));
            own.is_some_and(|(own, _)| [own, heading(column)].map(form).contains(&form(title)))
        };
        Vec::from_iter((0..table.heading.cells.len()).filter(is_alike))
    };
    let folded = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase();
    let same =
        Some(alike(str::to_owned)).filter(|columns| !columns.is_empty()).unwrap_or_else(|| alike(folded));
    let close = if same.is_empty() { alike(squeezed) } else { same.clone() };
    let advice = || {
        format!(
            "`{title}` could mean {}; give the whole heading with --assignment",
            listed(close.iter().map(|column| format!("`{}`", heading(column))))
        )
    };
    match (&same[..], close.is_empty()) {
        ([column], _) => return Ok(Some(*column)),
        ([], true) if wanted.is_title_given => warnings.push(format!(
            "the export has no column `{title}`, so Canvas will offer to make a new assignment"
        )),
        ([], true) => {}
        ([], false) if !wanted.is_title_given => warnings.push(advice()),
        _ => return Err((table.heading.number, advice())),
    }
    Ok(None)
}

pub fn write_canvas_import(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let title = document.class.as_ref().map_or("judge", |class| &class.assignment);
    let import = Import::new(document, Layout::Canvas, &[&HEADINGS[..], &[title]].concat(), HEADINGS.len());
    // Any other number here would change the assignment's points.
    let possible = import
        .export
        .points
        .or(crate::scoring::gradebook::points(document))
        .map(|points| import.number(points));
    let possible = ["Points Possible", "", "", "", "", &possible.unwrap_or_default()].map(String::from);
    // Canvas tries each identifying column in turn, so an id from elsewhere must stay out of `ID`.
    let new_row = |student: &Student| {
        let (other_id, login) =
            if student.canvas_id.is_empty() { (&*student.id, &*student.email) } else { ("", "") };
        Some(
            [&*student.name, &student.canvas_id, other_id, login, &student.section, ""]
                .map(String::from)
                .into(),
        )
    };
    import.write(Some(possible.into()), new_row, out)
}

/// `last_firstID_question_number_upload_file`, and the question's number.
fn quiz_claim(item: &str) -> Option<(&str, Claim)> {
    let (who, rest) = item.split_once("_question_")?;
    let name = who.trim_end_matches(|c: char| c.is_ascii_digit());
    let [question, upload, file] = Vec::from_iter(rest.splitn(3, '_'))[..] else { return None };
    let claim = Claim {
        name: name.into(),
        id: who[name.len()..].into(),
        upload: upload.parse().ok()?,
        file: file.into(),
        needs_name: true,
        ..Claim::default()
    };
    (is_number(question) && is_number(&claim.id) && !name.ends_with('_')).then_some((question, claim))
}

/// Reads `name[_LATE]_id_upload_file`. A name may end in a number too, so `usual` is how long ids are.
pub fn claim(item: &str, usual: usize) -> Option<Claim> {
    let parts: Vec<&str> = item.split('_').collect();
    let part = |index: usize| parts.get(index).copied().unwrap_or_default();
    let is_late = |word: &str| word.eq_ignore_ascii_case("late");
    let is_entry = |at: usize| ["text.html", "link.html"].contains(&part(at + 1));
    let anonymous = usize::from(is_late(part(0)));
    let is_id = |&at: &usize| {
        (is_number(part(at)) || (part(anonymous) == "anon" && at == anonymous + 1))
            && (is_entry(at) || (is_number(part(at + 1)) && parts.len() > at + 2))
    };
    let first = (1..parts.len()).find(is_id)?;
    let is_of_the_name = part(first).len() + 1 < usual && !is_late(part(first - 1)) && is_id(&(first + 1));
    let at = first + usize::from(is_of_the_name);
    let late_at = [at - 1, 0].into_iter().find(|&index| at > 1 && is_late(part(index)));
    let name: Vec<&str> = (0..at).filter(|&index| Some(index) != late_at).map(part).collect();
    Some(Claim {
        name: name.join("_"),
        id: part(at).into(),
        late: late_at.is_some(),
        upload: part(at + 1).parse().unwrap_or(0),
        file: parts[at + if is_entry(at) { 1 } else { 2 }..].join("_"),
        ..Claim::default()
    })
}

/// The name of a file before Canvas added `-1` or a UUID to tell it from an earlier upload.
pub fn before_resubmission(name: &str) -> String {
    let at = |dot: Option<usize>| without_mark(name.split_at(dot.unwrap_or(name.len())));
    at(name.find('.')).or_else(|| at(name.rfind('.'))).unwrap_or(name.into())
}

fn without_mark((stem, suffix): (&str, &str)) -> Option<String> {
    let is_uuid =
        |text: &str| text.split('-').count() == 6 && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    let by_uuid = || stem.split_at_checked(stem.len().checked_sub(37)?).filter(|split| is_uuid(split.1));
    let by_number = || stem.rsplit_once('-').filter(|split| is_number(split.1) && split.1.len() <= 3);
    let (original, _) = by_uuid().or_else(by_number).filter(|split| !split.0.is_empty())?;
    Some(format!("{original}{suffix}"))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn canvas_names_come_apart_as_they_were_put_together() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..2000 {
            let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
            let (name, late) =
                (pick(&["doejane", "de_la_x", "team_1", "김철수", "late"]), pick(&["", "_LATE"]));
            let (id, file) = (pick(&["1234", "98765"]), pick(&["a.py", "1_2_a.py", "my_LATE_7.c", "é/"]));
            let found = claim(&format!("{name}{late}_{id}_555_{file}"), 4).unwrap();
            let expected = Claim {
                name: name.into(),
                id: id.into(),
                late: !late.is_empty(),
                upload: 555,
                file: file.into(),
                ..Claim::default()
            };
            assert_eq!(found, expected);
        }
        let anonymous = claim("LATE_anon_x7Kq2_555_a.py", 4).unwrap();
        assert_eq!((&*anonymous.name, &*anonymous.id, anonymous.late), ("anon", "x7Kq2", true));
    }

    #[test]
    fn resubmission_suffixes_come_off() {
        for name in
            ["Main.java", "Main-1.java", "Main-12.java", "Main-0a1b2c3d-0000-4000-8000-0123456789ab.java"]
        {
            assert_eq!(before_resubmission(name), "Main.java");
        }
        assert_eq!(before_resubmission("calc-1.lib.js"), "calc.lib.js");
        assert_eq!(before_resubmission("fall-2026.py"), "fall-2026.py");
    }
}
