//! Getting past the folders and zips that only wrap a class, and what lies among it that is no student's.

use std::collections::BTreeSet;
use std::path::Path;

use super::download::{Download, Entry, inside, item_names};
use super::layout::Course;
use super::unpacker::{OUTER, Unpacker};
use crate::archive::{Budget, Fault};
use crate::model::source::LARGEST_SOURCE;
use crate::model::source::SourceFile;
use crate::results::class::Layout;
use crate::submission;
use crate::text::extension;

const DEEPEST: usize = 8;
/// One student's program has no more files than this at its top.
const MOST_PARTS: usize = 50;

pub struct Opened {
    pub download: Download,
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
}

pub fn open(
    course: &Course,
    unpacker: &mut Unpacker,
    path: &Path,
    own_output: Option<&Path>,
    given: Option<Layout>,
) -> Result<Opened, Fault> {
    let ((mut download, mut entries), mut notes) = (Download::open(path)?, Vec::new());
    let within =
        |out: &Path| Some(out.canonicalize().ok()?.strip_prefix(path.canonicalize().ok()?).ok()?.to_owned());
    if let Some(out) = own_output.and_then(within).filter(|out| !out.as_os_str().is_empty()) {
        entries.retain(|entry| !Path::new(&entry.name).starts_with(&out));
    }
    for _ in 0..DEEPEST {
        notes.extend(remove_old_output(&mut entries));
        let Some(wrapper) = course.wrapper(&item_names(&entries)).map(str::to_owned) else { break };
        let (mut inner, mut below) = (None, inside(&entries, &wrapper));
        if let Some(zip) = entries.iter().find(|entry| entry.name == wrapper && !entry.is_folder()) {
            let zip = download.fetch(zip, &unpacker.fresh_folder(), "inner.zip", &mut { OUTER });
            let Ok(opened) = zip.and_then(|zip| Download::open(&zip)) else { break };
            (inner, below) = (Some(opened.0), opened.1);
        }
        let names = item_names(&below);
        let work = Vec::from_iter(names.iter().filter(|name| course.may_hold_code(name)));
        let only_folders = work.iter().all(|name| name.ends_with('/') || extension(name) == "zip");
        let has_listed = below
            .iter()
            .any(|entry| entry.name.split_inclusive('/').take(DEEPEST).any(|part| course.is_listed(part)));
        let is_wrapper = match given {
            Some(Layout::Folders) => only_folders && work.len() > 1 && course.is_a_class(&names),
            Some(Layout::Sections) => {
                only_folders && !matches!(course.layout(&below), Ok(Layout::Folders | Layout::Files))
            }
            Some(_) => true,
            None if course.is_listed(&wrapper) && !has_listed => false,
            None => {
                has_listed
                    || (course.is_a_class(&names)
                        && !is_one_program(course, unpacker, inner.as_mut().unwrap_or(&mut download), &below))
            }
        };
        if !is_wrapper {
            break;
        }
        let beside = entries.iter().filter(|entry| !entry.name.starts_with(&wrapper));
        notes.extend(
            beside.map(|entry| format!("`{}` lies outside `{wrapper}`, and was passed over", entry.name)),
        );
        if given.is_none() && !has_listed && course.layout(&below) == Ok(Layout::Files) {
            notes.push(format!("each file in `{wrapper}` was taken for a student; if it is one student's, pass --layout folders"));
        }
        (download, entries) = (inner.unwrap_or(download), below);
    }
    Ok(Opened { download, entries, notes })
}

/// Returns a note for each folder of grades.
fn remove_old_output(entries: &mut Vec<Entry>) -> Vec<String> {
    let with = |file: &str| {
        BTreeSet::from_iter(
            entries
                .iter()
                .filter_map(|entry| entry.name.strip_suffix(file))
                .filter(|folder| folder.matches('/').count() == 1 && folder.ends_with('/'))
                .map(str::to_owned),
        )
    };
    let old = &(&with("gradebook.csv") & &with("results.json")) & &with("report.html");
    entries.retain(|entry| !old.iter().any(|folder| entry.name.starts_with(folder)));
    old.iter().map(|folder| format!("`{folder}` holds earlier grades, and was passed over")).collect()
}

/// Whether the sources at the top use each other, as those of different students do not.
fn is_one_program(
    course: &Course,
    unpacker: &mut Unpacker,
    download: &mut Download,
    entries: &[Entry],
) -> bool {
    let is_source =
        |entry: &&Entry| !entry.name.contains('/') && course.languages.of_file(&entry.name).is_some();
    let (code, folder) = (Vec::from_iter(entries.iter().filter(is_source)), unpacker.fresh_folder());
    if !(2..=MOST_PARTS).contains(&code.len()) || course.layout(entries) != Ok(Layout::Files) {
        return false;
    }
    let mut budget = Budget::new(LARGEST_SOURCE, MOST_PARTS);
    let fetch = |entry: &&Entry| {
        Some(SourceFile {
            name: entry.name.clone(),
            path: download.fetch(entry, &folder, &entry.name, &mut budget).ok()?,
        })
    };
    let files: Option<Vec<SourceFile>> = code.iter().map(fetch).collect();
    files.is_some_and(|files| submission::is_one_program(files, course.languages))
}
