//! The files that markers save from the staff page.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::download::Submission;
use super::marks_files::{Sheets, is_saved_by_page};
use crate::model::error::{Blame, Result, refuse};
use crate::results::class::{Comment, ManualPart, Student};
use crate::text::{listed, one_line, without_bom};

const SCHEMA: u32 = 1;
const MOST_BYTES: u64 = 64 << 20;
const OUTDATED: &str = "this submission changed after it was marked, so those marks are not used";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    #[serde(rename = "schema")]
    _schema: u32,
    assignment: String,
    problems: BTreeSet<String>,
    students: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    key: String,
    /// The student's `digest` when they were marked.
    digest: String,
    /// The items ticked in each part that is marked.
    parts: BTreeMap<String, BTreeSet<String>>,
    comments: Vec<Comment>,
    /// Only for the page, where there is no rubric to tell.
    #[serde(default, rename = "done")]
    _done: bool,
}

/// A digest of the files and the teacher's choice of them. Saved marks hold it, so it must never change.
pub fn digest(submission: &Submission) -> String {
    let mut files = Vec::from_iter(submission.files.iter().map(|upload| &upload.file));
    if files.is_empty() {
        return String::new();
    }
    files.sort_by_key(|file| &file.name);
    let mut all = blake3::Hasher::new();
    for file in files {
        let mut content = blake3::Hasher::new();
        // A file that cannot be read is not shown to a marker either.
        if file.path.is_file() {
            let _ = std::fs::File::open(&file.path).and_then(|file| content.update_reader(file).map(drop));
        }
        let is_chosen = submission.student.marks.files.contains(&file.name);
        all.update(file.name.as_bytes()).update(&[0, is_chosen.into()]).update(content.finalize().as_bytes());
    }
    all.finalize().to_hex()[..16].into()
}

fn read(path: &Path) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).or_bad_file(path)?;
    without_bom(file).take(MOST_BYTES + 1).read_to_end(&mut bytes).or_bad_file(path)?;
    if bytes.len() as u64 > MOST_BYTES {
        refuse!("{}: is over 64 MiB, so it is no file of marks; leave it out", path.display());
    }
    if let Ok(Version { schema }) = serde_json::from_slice(&bytes)
        && schema != SCHEMA
    {
        refuse!("{}: has schema {schema}, and this judge reads {SCHEMA}; upgrade the judge", path.display());
    }
    let damaged = |cause: serde_json::Error| {
        format!(
            "is damaged, or holds no marks ({}); save it again from the page",
            one_line(&cause.to_string())
        )
    };
    serde_json::from_slice(&bytes).map_err(damaged).or_bad_file(path)
}

pub fn apply_saved<'a>(
    paths: &'a [PathBuf],
    sheets: &mut Sheets<'a>,
    (assignment, problems): (&str, &BTreeSet<String>),
    students: &mut [Student],
) -> Result<()> {
    let places: HashMap<_, _> = students.iter().map(|student| student.key.clone()).zip(0..).collect();
    let (mut outdated, mut current) = (BTreeSet::new(), BTreeSet::new());
    for path in paths.iter().filter(|path| is_saved_by_page(path)) {
        let saved = read(path)?;
        let is_current =
            |entry: &Entry| places.get(&entry.key).is_some_and(|&at| students[at].digest == entry.digest);
        // The title alone does not tell, since a roster can change it.
        if saved.problems != *problems
            || (saved.assignment != assignment && !saved.students.iter().any(is_current))
        {
            refuse!(
                "{}: these marks are for another assignment, `{}` ({}); leave the file out",
                path.display(),
                one_line(&saved.assignment),
                one_line(&listed(saved.problems.iter()))
            );
        }
        for entry in saved.students {
            let Some(&at) = places.get(&entry.key) else {
                refuse!(
                    "{}: there is no student `{}` in this class; grade with the roster that the page was made \
                     with, or load the file in the new page and save it again",
                    path.display(),
                    one_line(&entry.key)
                );
            };
            if students[at].digest == entry.digest {
                current.insert(at);
                apply(entry, &mut students[at], sheets, path)?;
            } else {
                outdated.insert(at);
            }
        }
    }
    outdated.difference(&current).for_each(|&at| students[at].attention.push(OUTDATED.into()));
    Ok(())
}

fn apply<'a>(entry: Entry, student: &mut Student, sheets: &mut Sheets<'a>, path: &'a Path) -> Result<()> {
    let marks = &mut student.marks;
    for (name, items) in entry.parts {
        let Some(place) = sheets.parts.iter().position(|part| part.name == name) else {
            refuse!(
                "{}: the rubric has no part `{}`; put it back in [[grade.rubric]], or rename it in this file",
                path.display(),
                one_line(&name)
            );
        };
        let points = earned(&sheets.parts[place], &items).or_bad_file(path)?;
        marks.parts.resize(sheets.parts.len(), None);
        let origin =
            *sheets.origins.entry([student.name.clone(), student.id.clone(), name.clone()]).or_insert(path);
        if marks.parts[place].is_some_and(|known| (known - points).abs() > 1e-9)
            || marks.ticked.get(&name).is_some_and(|known| *known != items)
        {
            refuse!(
                "{} and {} disagree about `{name}` for {}; correct one, or remove it if it is an older copy",
                origin.display(),
                path.display(),
                student.name
            );
        }
        marks.parts[place] = Some(points);
        marks.ticked.insert(name, items);
    }
    marks.comments.extend(entry.comments);
    marks.comments.sort();
    marks.comments.dedup();
    Ok(())
}

fn earned(part: &ManualPart, ticked: &BTreeSet<String>) -> Result<f64, String> {
    let cost = |name: &String| {
        part.items.iter().find(|item| item.name == *name).map(|item| item.points).ok_or_else(|| {
            format!(
                "`{}` has no item `{}`; put it back in [[grade.rubric]], at 0 if it is to cost nothing",
                part.name,
                one_line(name)
            )
        })
    };
    Ok((part.points + ticked.iter().map(cost).sum::<Result<f64, _>>()?).max(0.0))
}
