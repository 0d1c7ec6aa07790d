//! Which files hold marks, and several CSVs of marks as one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use globset::Glob;

use super::download::Submission;
use super::marks::apply_marks;
use crate::model::error::{Blame, Result, refuse};
use crate::results::class::{ManualPart, Marks};
use crate::text::show_points;

pub struct Sheets<'a> {
    /// The manual parts: the rubric's, and then those that only a CSV has.
    pub parts: Vec<ManualPart>,
    pub has_days_late: bool,
    /// The file that filled a column, by the student's name and id and the column.
    pub origins: HashMap<[String; 3], &'a Path>,
}

pub fn apply_sheets<'a>(
    paths: &'a [PathBuf],
    rubric: &[ManualPart],
    submissions: &mut [Submission],
) -> Result<Sheets<'a>> {
    let mut sheets = Sheets { parts: rubric.to_vec(), has_days_late: false, origins: HashMap::new() };
    let mut merged = vec![Marks::default(); submissions.len()];
    for path in paths.iter().filter(|path| !is_saved_by_page(path)) {
        let file = apply_marks(path, submissions)?;
        sheets.has_days_late |= file.has_days_late;
        let places = file.parts.into_iter().map(|part| place(part, &mut sheets.parts, path));
        let places = places.collect::<Result<Vec<_>>>()?;
        for (Submission { student, .. }, all) in submissions.iter_mut().zip(&mut merged) {
            let new = std::mem::take(&mut student.marks);
            let mut check = |column: &str, merge: Merge| {
                let key = [student.name.clone(), student.id.clone(), column.into()];
                match merge {
                    Merge::Nothing => {}
                    Merge::Filled => drop(sheets.origins.insert(key, path)),
                    Merge::Differs => refuse!(
                        "{} and {} disagree about `{column}` for {}; correct one of them",
                        sheets.origins.get(&key).unwrap_or(&path.as_path()).display(),
                        path.display(),
                        student.name
                    ),
                }
                Ok(())
            };
            check("override", merge(&mut all.r#override, new.r#override))?;
            check("adjust", merge(&mut all.adjust, new.adjust))?;
            check("days_late", merge(&mut all.days_late, new.days_late))?;
            check("extension", merge(&mut all.extension, new.extension))?;
            check("comment", merge(&mut all.comment, new.comment))?;
            check("file", merge(&mut all.files, new.files))?;
            for (&place, points) in places.iter().zip(new.parts) {
                all.parts.resize(sheets.parts.len(), None);
                check(&sheets.parts[place].name, merge(&mut all.parts[place], points))?;
            }
        }
    }
    for (submission, mut marks) in submissions.iter_mut().zip(merged) {
        if !marks.parts.is_empty() {
            marks.parts.resize(sheets.parts.len(), None);
        }
        submission.student.marks = marks;
    }
    Ok(sheets)
}

fn place(part: ManualPart, parts: &mut Vec<ManualPart>, path: &Path) -> Result<usize> {
    let Some(place) = parts.iter().position(|known| known.name.to_lowercase() == part.name.to_lowercase())
    else {
        parts.push(part);
        return Ok(parts.len() - 1);
    };
    if parts[place].points != part.points {
        refuse!(
            "{}: `{}` is out of {} here, and of {} in the rubric or an earlier file; make them the same",
            path.display(),
            part.name,
            show_points(part.points),
            show_points(parts[place].points)
        );
    }
    Ok(place)
}

enum Merge {
    Nothing,
    Filled,
    Differs,
}

fn merge<T: Default + PartialEq>(known: &mut T, new: T) -> Merge {
    if new == T::default() || new == *known {
        Merge::Nothing
    } else if *known == T::default() {
        *known = new;
        Merge::Filled
    } else {
        Merge::Differs
    }
}

pub fn is_saved_by_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// A `*` in a file's name may match nothing, since the first grading comes before any marking.
pub fn files_of_marks(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in given {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.contains('*') || path.exists() {
            files.push(path.clone());
            continue;
        }
        let Ok(pattern) = Glob::new(&name).map(|glob| glob.compile_matcher()) else {
            refuse!("{}: this is no pattern; write one such as marks/*.json", path.display());
        };
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        if !folder.exists() {
            continue;
        }
        let start = files.len();
        for entry in folder.read_dir().or_bad_file(folder)? {
            let name = entry.or_bad_file(folder)?.file_name();
            if pattern.is_match(&name) && !name.as_encoded_bytes().starts_with(b".") {
                files.push(path.with_file_name(name));
            }
        }
        files[start..].sort();
    }
    Ok(files)
}
