//! The format of the files that markers save from the staff page.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use crate::model::error::{Blame, Result, refuse};
use crate::results::edits::{Comment, Edit};
use crate::text::{one_line, without_bom};

const SCHEMA: u32 = 2;
const MOST_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Saved<Students = BTreeMap<String, Vec<Edit>>> {
    schema: u32,
    pub assignment: String,
    pub problems: BTreeSet<String>,
    #[serde(default)]
    pub marker: String,
    pub students: Students,
}

/// Version 1 held each student's whole state.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WholeState {
    key: String,
    digest: String,
    parts: BTreeMap<String, BTreeSet<String>>,
    comments: Vec<Comment>,
    #[serde(default)]
    done: bool,
}

impl WholeState {
    /// Each id is what the edit says, so that the page gives it the same one.
    fn edits(&self) -> Vec<Edit> {
        let edit = |facts: &[&str]| Edit {
            id: [&[self.digest.as_str()], facts].concat().join("\t"),
            digest: self.digest.clone(),
            ..Edit::default()
        };
        let parts = self.parts.iter().map(|(part, items)| Edit {
            part: Some(part.clone()),
            ticked: Some(items.clone()),
            ..edit(&Vec::from_iter(["part", part].into_iter().chain(items.iter().map(String::as_str))))
        });
        let comments = self.comments.iter().map(|it| {
            let (file, line) = (it.file.as_deref().unwrap_or_default(), it.line.unwrap_or(0).to_string());
            Edit { comment: Some(it.clone()), ..edit(&["comment", &it.problem, file, &line, &it.text]) }
        });
        parts.chain(comments).chain(self.done.then(|| Edit { done: true, ..edit(&["done"]) })).collect()
    }
}

fn migrated(old: Saved<Vec<WholeState>>) -> Saved {
    let mut students = BTreeMap::<_, Vec<_>>::new();
    old.students
        .iter()
        .for_each(|state| students.entry(state.key.clone()).or_default().extend(state.edits()));
    Saved {
        schema: old.schema,
        assignment: old.assignment,
        problems: old.problems,
        marker: old.marker,
        students,
    }
}

pub fn read(path: &Path) -> Result<Saved> {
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
    let saved = match serde_json::from_slice(&bytes) {
        Ok(Version { schema: 1 }) => serde_json::from_slice(&bytes).map(migrated),
        Ok(Version { schema }) if schema != SCHEMA => {
            refuse!(
                "{}: has schema {schema}, and this judge reads {SCHEMA}; upgrade the judge",
                path.display()
            )
        }
        _ => serde_json::from_slice(&bytes),
    };
    let damaged = |cause: serde_json::Error| {
        format!(
            "is damaged, or holds no marks ({}); save it again from the page",
            one_line(&cause.to_string())
        )
    };
    saved.map_err(damaged).or_bad_file(path)
}
