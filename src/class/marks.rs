//! The teacher's own file of marks, which is only ever read.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::download::Submission;
use super::names::{is_number, plain_id, spellings, squeezed};
use super::owners::Index;
use super::table::{Line, LineError, Table, decimal, in_file, may_be_thousands, refuse_line};
use crate::model::error::Result;
use crate::results::class::{ManualPart, Marks};
use crate::submission::without_suffix;
use crate::text::{listed, show_points, suggestion};

const KNOWN: [&str; 8] = ["id", "student", "override", "adjust", "days_late", "extension", "comment", "file"];

pub struct MarksFile {
    pub parts: Vec<ManualPart>,
    pub has_days_late: bool,
}

fn known(heading: &str) -> Option<&'static str> {
    KNOWN.into_iter().find(|name| squeezed(name) == squeezed(heading))
}

/// `Style /10`.
fn manual_part(heading: &str) -> Option<ManualPart> {
    let (name, points) = heading.rsplit_once('/')?;
    let name = Vec::from_iter(name.trim_end_matches([' ', '(']).split_whitespace()).join(" ");
    Some(ManualPart { name, points: decimal(points.trim_end_matches(')'))?, ..ManualPart::default() })
        .filter(|part| part.points > 0.0 && !part.name.is_empty())
}

/// Gives each student that the file names their marks.
pub fn apply_marks(path: &Path, submissions: &mut [Submission]) -> Result<MarksFile> {
    let table = Table::read(path, |heading| known(heading).is_some() || manual_part(heading).is_some())?;
    apply(&table, submissions).map_err(in_file(path))
}

fn apply(table: &Table, submissions: &mut [Submission]) -> Result<MarksFile, LineError> {
    let parts = check_headings(table)?;
    let [id, name, replaced, adjust, days_late, extension, comment, file] =
        KNOWN.map(|name| table.column(&[&squeezed(name)]));
    let own_id = Index::of(submissions, |who| vec![plain_id(&who.student.id)]);
    let other_id =
        Index::of(submissions, |who| [who.ids.clone(), vec![plain_id(&who.student.email)]].concat());
    let by_name = Index::of(submissions, |who| spellings(&who.student.name));
    let by_id = |id: &str| {
        Some(own_id.find(&plain_id(id)))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| other_id.find(&plain_id(id)))
    };
    let mut marked = HashMap::new();
    for row in &table.rows {
        let (typed_id, typed_name) = (row.cell(id), row.cell(name));
        let named = Some(by_name.find(&squeezed(&typed_name)))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| by_id(&typed_name));
        let (typed, found) =
            if typed_id.is_empty() { (&typed_name, named.clone()) } else { (&typed_id, by_id(&typed_id)) };
        let who = match found[..] {
            [who] if named.is_empty() || named.contains(&who) => who,
            [who] => {
                refuse_line!(
                    row.number,
                    "the id `{typed}` is that of {}, and not of {typed_name}; correct one of them",
                    submissions[who].student.name
                );
            }
            [] if row.is_summary(id.into_iter().chain(name)) => continue,
            [] if typed.is_empty() => {
                refuse_line!(row.number, "this row names no student; fill in its `id` or `student`");
            }
            [] => {
                let close = suggestion(
                    typed,
                    submissions
                        .iter()
                        .map(|who| if typed_id.is_empty() { &*who.student.name } else { &*who.student.id }),
                );
                refuse_line!(
                    row.number,
                    "there is no student `{typed}` in this class{}",
                    if close.is_empty() { "; `judge grade --dry-run` lists them" } else { &close }
                );
            }
            _ => {
                refuse_line!(
                    row.number,
                    "several students go by `{typed}`; name this one by an `id` of their own"
                );
            }
        };
        if let Some(earlier) = marked.insert(who, row.number) {
            refuse_line!(row.number, "`{typed}` has marks on line {earlier} too; keep one row");
        }
        if row.raw(comment).lines().skip(1).any(|line| {
            line.split(table.delimiter).any(|cell| !own_id.find(&plain_id(cell)).is_empty())
                && line.contains(table.delimiter)
        }) {
            refuse_line!(
                row.number,
                "this comment runs into another student's row; look for a quote that is not closed"
            );
        }
        let before_comment = comment
            .and_then(|column| column.checked_sub(1))
            .filter(|column| ![id, name].contains(&Some(*column)));
        if table.delimiter == ',' && is_number(row.raw(comment)) && decimal(row.raw(before_comment)).is_some()
        {
            refuse_line!(
                row.number,
                "`{},{}` may be one number; write it with a point, or add a word to the comment",
                row.raw(before_comment),
                row.raw(comment)
            );
        }
        let number = |column, least: f64, most: f64| number(table, row, column, least..=most);
        let marks = Marks {
            r#override: number(replaced, 0.0, f64::INFINITY)?,
            adjust: number(adjust, f64::NEG_INFINITY, f64::INFINITY)?.unwrap_or(0.0),
            days_late: number(days_late, 0.0, f64::INFINITY)?,
            extension: number(extension, 0.0, f64::INFINITY)?.unwrap_or(0.0),
            comment: row.raw(comment).into(),
            files: chosen_files(row.raw(file), &submissions[who]).map_err(|why| (row.number, why))?,
            parts: parts
                .iter()
                .map(|(column, part)| number(Some(*column), 0.0, part.points))
                .collect::<Result<_, _>>()?,
            ..Marks::default()
        };
        let student = &mut submissions[who].student;
        student.late = marks.days_late.map_or(student.late, |days| days > 0.0);
        student.marks = marks;
    }
    Ok(MarksFile {
        parts: parts.into_iter().map(|part| part.1).collect(),
        has_days_late: days_late.is_some(),
    })
}

/// The files that a `file` cell names, by their paths. Several problems may each need one, with `;` between.
fn chosen_files(typed: &str, submission: &Submission) -> Result<Vec<String>, String> {
    let all = || submission.files.iter().map(|upload| upload.file.name.as_str());
    let find = |typed: &str| {
        let typed = String::from_iter(typed.trim().trim_start_matches("./").nfc()).replace('\\', "/");
        let ways: [&dyn Fn(&&str) -> bool; 3] =
            [&|name| *name == typed, &|name| Path::new(name).ends_with(&typed), &|name| {
                Path::new(&without_suffix(name).to_lowercase()).ends_with(typed.to_lowercase())
            }];
        match ways
            .iter()
            .map(|is_it| Vec::from_iter(all().filter(is_it)))
            .find(|found| !found.is_empty())
            .as_deref()
        {
            Some([only]) => Ok(only.to_string()),
            Some(several) => Err(format!(
                "`{typed}` under `file` could be {}; give its whole path",
                listed(several.iter())
            )),
            None => Err(format!(
                "{} handed in no file `{typed}`; correct `file`, whose choices are {}",
                submission.student.name,
                listed(all())
            )),
        }
    };
    // A clone has no files until its extension is known.
    typed.split(';').filter(|name| !name.trim().is_empty() && submission.clone.is_none()).map(find).collect()
}

/// Returns the manual parts, with their columns.
fn check_headings(table: &Table) -> Result<Vec<(usize, ManualPart)>, LineError> {
    let (mut parts, mut seen) = (Vec::new(), HashSet::new());
    for (column, heading) in table.heading.cells.iter().enumerate() {
        let part = manual_part(heading);
        if heading.is_empty() {
            let Some(row) = table.rows.iter().find(|row| !row.raw(column).is_empty()) else { continue };
            refuse_line!(
                row.number,
                "`{}` stands in a column with no heading; give it one, or remove it",
                row.raw(column)
            );
        } else if part.is_none() && known(heading).is_none() {
            let close = Some(suggestion(heading, KNOWN)).filter(|close| !close.is_empty());
            refuse_line!(
                table.heading.number,
                "unknown column `{heading}`{}",
                close.unwrap_or(format!(
                    "; use {}, or head a manual part like `{heading} /10`",
                    KNOWN.join(", ")
                ))
            );
        } else if !seen.insert(part.as_ref().map_or(squeezed(heading), |part| part.name.to_lowercase() + "/"))
        {
            refuse_line!(table.heading.number, "there are two columns `{heading}`; keep one");
        }
        parts.extend(part.map(|part| (column, part)));
    }
    if table.column(&["id", "student"]).is_none() {
        refuse_line!(
            table.heading.number,
            "add a column `id` or `student`, to say whose marks each row holds"
        );
    }
    Ok(parts)
}

fn number(
    table: &Table,
    row: &Line,
    column: Option<usize>,
    range: std::ops::RangeInclusive<f64>,
) -> Result<Option<f64>, LineError> {
    let (text, heading) = (row.cell(column), table.heading.raw(column));
    let has_decimal_comma = |cell: &String| cell.contains(',') && decimal(cell).is_some();
    let why = match decimal(&text) {
        _ if text.is_empty() => return Ok(None),
        Some(_) if may_be_thousands(&text, ',') => {
            "could be a decimal or thousands; write it with a point, or with no comma".into()
        }
        Some(_)
            if may_be_thousands(&text, '.')
                && table.rows.iter().flat_map(|row| &row.cells).any(has_decimal_comma) =>
        {
            "could be a decimal or thousands, in a file with decimal commas; use one decimal mark throughout"
                .into()
        }
        Some(number) if range.contains(&number) => return Ok(Some(number)),
        Some(number) if number < 0.0 => "is below 0; to take points away, use `adjust`".into(),
        Some(_) => format!("is more than {}; to give more, use `adjust`", show_points(*range.end())),
        None => "is not a number; write one such as 7.5, or leave the cell empty".into(),
    };
    Err((row.number, format!("`{text}` under `{heading}` {why}")))
}
