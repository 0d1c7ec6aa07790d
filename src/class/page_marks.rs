//! Merging what markers saved from the staff page into each student's marks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::download::Submission;
use super::marks_files::{Sheets, is_saved_by_page};
use super::marks_format::read;
use crate::model::error::{Result, refuse};
use crate::results::class::{ManualPart, Student};
use crate::results::edits::{Edit, comment_outcomes, in_force};
use crate::text::{listed, one_line};

const OUTDATED: &str = "this submission changed after it was marked, so those marks are not used";

/// What has become of students, parts and items since they were marked.
#[derive(Clone, Default)]
pub struct NameChanges {
    pub renamed: BTreeMap<String, String>,
    pub dropped: Vec<String>,
}

impl NameChanges {
    /// What `name` means today; nothing if it was dropped.
    fn find<T>(
        &self,
        name: &str,
        what: &str,
        path: &Path,
        find: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let found = find(name).or_else(|| find(self.renamed.get(name)?));
        if found.is_none() && !self.dropped.iter().any(|dropped| dropped == name) {
            refuse!(
                "{}: there is no {what} `{}`; in [grade] of judge.toml, write renamed = {{ {name:?} = \"NEW\" }}, \
                 or dropped = [{name:?}] to leave those marks out",
                path.display(),
                one_line(name)
            );
        }
        Ok(found)
    }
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

/// One student's edits by their ids, each with the first file that held it.
type Edits<'a> = BTreeMap<String, (Edit, &'a Path)>;

pub fn apply_saved(
    paths: &[PathBuf],
    (sheets, changes): (&Sheets, &NameChanges),
    (assignment, problems): (&str, &BTreeSet<String>),
    students: &mut [Student],
) -> Result<()> {
    let places: HashMap<_, usize> = students.iter().map(|student| student.key.clone()).zip(0..).collect();
    let mut all = vec![Edits::new(); students.len()];
    for path in paths.iter().filter(|path| is_saved_by_page(path)) {
        let saved = read(path)?;
        let is_current = |(key, edits): (&String, &Vec<Edit>)| {
            let place = places.get(key).or_else(|| places.get(changes.renamed.get(key)?));
            place.is_some_and(|&at| edits.iter().any(|edit| edit.digest == students[at].digest))
        };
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
        for (key, edits) in saved.students {
            let Some(at) = changes.find(&key, "student", path, |key| places.get(key).copied())? else {
                continue;
            };
            for edit in edits {
                let new = (Edit { saved_by: BTreeSet::new(), ..edit }, path.as_path());
                let known = all[at].entry(new.0.id.clone()).or_insert(new);
                known.0.saved_by.extend(Some(saved.marker.clone()).filter(|name| !name.is_empty()));
            }
        }
    }
    students.iter_mut().zip(&all).try_for_each(|(student, edits)| apply(edits, student, sheets, changes))
}

fn apply(all: &Edits, student: &mut Student, sheets: &Sheets, changes: &NameChanges) -> Result<()> {
    let edits = Vec::from_iter(all.values().map(|(edit, _)| edit.clone()));
    let (current, marks) = (Vec::from_iter(in_force(&edits, &student.digest)), &mut student.marks);
    if current.is_empty() && !edits.is_empty() {
        student.attention.push(OUTDATED.into());
    }
    let mut ticks = BTreeMap::<usize, BTreeMap<BTreeSet<String>, &Path>>::new();
    for edit in &current {
        let (Some(name), Some(items), path) = (&edit.part, &edit.ticked, all[&edit.id].1) else { continue };
        let place = |name: &str| sheets.parts.iter().position(|part| part.name == name);
        let Some(place) = changes.find(name, "part", path, place)? else { continue };
        let item = |name: &str| {
            sheets.parts[place].items.iter().find(|it| it.name == name).map(|it| it.name.clone())
        };
        let items = items.iter().filter_map(|name| changes.find(name, "item", path, item).transpose());
        ticks.entry(place).or_default().insert(items.collect::<Result<_>>()?, path);
    }
    for (place, mut outcomes) in ticks {
        let part = &sheets.parts[place];
        let Some((items, path)) = outcomes.pop_first().filter(|_| outcomes.is_empty()) else {
            marks.conflicts.push(part.name.clone());
            continue;
        };
        let points = earned(part, &items);
        marks.parts.resize(sheets.parts.len(), None);
        if marks.parts[place].replace(points).is_some_and(|known| (known - points).abs() > 1e-9) {
            let origin = sheets.origins.get(&[student.name.clone(), student.id.clone(), part.name.clone()]);
            refuse!(
                "{} and {} disagree about `{}` for {}; correct one of them",
                origin.unwrap_or(&path).display(),
                path.display(),
                part.name,
                student.name
            );
        }
        marks.ticked.insert(part.name.clone(), items);
    }
    for outcomes in comment_outcomes(&current) {
        match outcomes.len() {
            1 => marks.comments.extend(outcomes.into_iter().flatten().cloned()),
            _ => marks.conflicts.push("a comment".into()),
        }
    }
    marks.comments.sort();
    marks.comments.dedup();
    marks.conflicts.dedup();
    marks.edits = edits;
    Ok(())
}

fn earned(part: &ManualPart, ticked: &BTreeSet<String>) -> f64 {
    let costs = part.items.iter().filter(|item| ticked.contains(&item.name)).map(|item| item.points);
    (part.points + costs.sum::<f64>()).max(0.0)
}
