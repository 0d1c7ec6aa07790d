//! From a download to each student's own files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::download::{Claim, Download, Entry, Submission, inside, item_names, may_be_hidden_data};
use super::layout::Course;
use super::lms::{self, Teams};
use super::names::listed;
use super::roster::Row;
use super::unpacker::{ClaimedItem, OUTER, Unpacker, unreadable};
use crate::archive::{Budget, Fault};
use crate::model::error::{Blame, Result, refuse};
use crate::model::source_file::{LARGEST_SOURCE, SourceFile};
use crate::results::class::{Layout, Student};
use crate::sandbox::Interrupt;
use crate::submission;
use crate::text::extension;

/// A download whose files are sorted into each student's submission.
pub struct SortedDownload {
    pub layout: Layout,
    pub submissions: Vec<Submission>,
    /// Files that belong to no student.
    pub strays: Vec<String>,
    pub notes: Vec<String>,
}

pub fn collect(
    course: &Course,
    unpacker: &mut Unpacker,
    opened: UnwrappedDownload,
    layout: Layout,
    (path, interrupt): (&Path, &Interrupt),
) -> Result<SortedDownload> {
    let UnwrappedDownload { mut download, entries, mut notes } = opened;
    let (lms, mut teams, mut strays) = (lms::of_layout(layout), Teams::new(), Vec::new());
    // The same name in two sections is two students.
    let mut owners = BTreeMap::<(bool, String, String, String), Vec<ClaimedItem>>::new();
    let all = top_items(&entries, layout);
    let names = Vec::from_iter(all.iter().map(|item| item.1));
    let claims = lms.map_or(vec![None; all.len()], |lms| lms.claims(&names));
    if lms.is_some() && claims.iter().all(Option::is_none) {
        refuse!(
            "{}: nothing in it is named as in {}; leave --layout out, or choose another",
            path.display(),
            layout.description()
        );
    }
    for ((section, item, below), claim) in all.into_iter().zip(claims) {
        let is_by_lms = claim.is_some();
        let plain =
            || course.plain_claim(item, layout).filter(|_| layout != Layout::Sections || !section.is_empty());
        match (claim.or_else(plain), lms.filter(|lms| lms.is_metadata(item))) {
            (Some(claim), _) => {
                let claim = Claim { section: section.trim_end_matches('/').into(), ..claim };
                let shares_ids = lms.is_some_and(|lms| lms.groups_share_numbers());
                let name = if shares_ids { claim.name.nfc().collect() } else { String::new() };
                owners.entry((is_by_lms, claim.id.clone(), section.into(), name)).or_default().push((
                    claim,
                    format!("{section}{item}"),
                    below,
                ));
            }
            (None, Some(lms)) => {
                let text = unpacker.text(&mut download, below[0]).map_err(unreadable(path))?;
                teams.extend(lms.teams(item, &text).or_bad_file(&path.join(item))?);
            }
            (None, None) => {
                notes.push(format!("`{}` belongs to no student, and was passed over", below[0].name));
                strays.push(item.to_owned());
            }
        }
    }
    let mut submissions = Vec::new();
    for ((is_by_lms, id, ..), mut owned) in owners {
        interrupt.check()?;
        let mut student = Student { submitted: true, ..Student::default() };
        let left_files_behind = keep_last_attempt(&mut owned, &mut student);
        let Claim { name, section, time, needs_name, .. } = owned[0].0.clone();
        (student.name, student.id, student.section) = (name.nfc().collect(), id.nfc().collect(), section);
        student.late = owned.iter().any(|own| own.0.late);
        match lms {
            Some(lms) if is_by_lms => {
                let receipt = owned.iter().position(|own| lms.is_receipt(&own.0)).map(|at| owned.remove(at));
                let receipt = receipt.and_then(|own| unpacker.text(&mut download, own.2.first()?).ok());
                lms.describe(
                    &mut student,
                    &Vec::from_iter(owned.iter().map(|own| &own.0)),
                    &receipt.unwrap_or_default(),
                );
            }
            Some(_) => student.attention.push(format!("`{}` is not named as the rest are", owned[0].1)),
            None if owned.len() > 1 && owned.iter().any(|own| own.1.ends_with('/')) => {
                student
                    .attention
                    .push(format!("{} were taken as one student's", listed(owned.iter().map(|own| &own.1))));
            }
            None => {}
        }
        let members = teams.remove(&id).filter(|members| !members.is_empty());
        if members.is_some() {
            (student.unmatched, student.attention) = Default::default();
        }
        let submission = Submission {
            time,
            needs_name,
            left_files_behind,
            ..unpacker.unpack(&mut download, student, &owned)?
        };
        match members {
            None => submissions.push(submission),
            Some(members) => submissions.extend(shared_by(&members, &id, &submission)),
        }
    }
    for (folder, members) in BTreeMap::from_iter(teams) {
        let attention = vec![format!("the metadata lists {folder}, which the export does not hold")];
        let student = Student { submitted: true, undecided: true, attention, ..Student::default() };
        submissions.extend(shared_by(&members, &folder, &Submission { student, ..Submission::default() }));
    }
    Ok(SortedDownload { layout, submissions, strays, notes })
}

/// Each thing that may be a student's: its section's folder, its name, and all that it holds.
fn top_items(entries: &[Entry], layout: Layout) -> Vec<(&str, &str, Vec<&Entry>)> {
    let mut top_items = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        let mut parts = entry.name.split_inclusive('/');
        let place = match (parts.next().unwrap_or_default(), parts.next()) {
            (section, Some(item)) if layout == Layout::Sections => (section, item),
            (_, None) if layout == Layout::Sections && entry.is_folder() => continue,
            (item, _) => ("", item),
        };
        if !may_be_hidden_data(place.1) {
            top_items.entry(place).or_default().push(entry);
        }
    }
    top_items.into_iter().map(|((section, item), below)| (section, item, below)).collect()
}

/// Returns whether an earlier attempt had files that the last lacks.
fn keep_last_attempt(owned: &mut Vec<ClaimedItem>, student: &mut Student) -> bool {
    let order = |own: &ClaimedItem| (own.0.time.as_ref().map(|time| time.clock), own.0.attempt.clone());
    let last = owned.iter().map(order).max().unwrap_or_default();
    let earlier = Vec::from_iter(owned.extract_if(.., |own| order(own) != last));
    if let Some(undated) = earlier.iter().find(|own| own.0.time.is_none()) {
        student.undecided = true;
        student.attention.push(format!(
            "cannot tell whether `{}` is before `{}`; remove the earlier attempt",
            undated.0.attempt, last.1
        ));
        owned.iter_mut().for_each(|own| own.2.clear());
    }
    let files = |attempts: &[ClaimedItem]| {
        let names = attempts.iter().flat_map(|(claim, item, entries)| {
            entries.iter().map(|entry| format!("{}{}", claim.file, &entry.name[item.len()..]))
        });
        BTreeSet::from_iter(names.filter(|name| !name.is_empty() && !name.ends_with('/')))
    };
    let lost = &files(&earlier) - &files(owned);
    if !lost.is_empty() && !student.undecided {
        student.attention.push(format!(
            "the last attempt was judged, without {} from an earlier one",
            listed(lost.iter())
        ));
    }
    !lost.is_empty()
}

/// Each member of a team gets the team's files.
fn shared_by(members: &[Row], team: &str, submission: &Submission) -> Vec<Submission> {
    let member = |who: &Row| {
        let Student { name, id, email, late, late_seconds, .. } = who.student.clone();
        let team = if members.len() > 1 { team.into() } else { String::new() };
        let student = Student { name, id, email, late, late_seconds, team, ..submission.student.clone() };
        Submission { student, time: who.time.clone(), ..submission.clone() }
    };
    members.iter().map(member).collect()
}

const DEEPEST: usize = 8;
/// One student's program has no more files than this at its top.
const MOST_PARTS: usize = 50;

pub struct UnwrappedDownload {
    pub download: Download,
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
}

/// Gets past the folders and zips that only wrap a class, and what lies among it that is no student's.
pub fn unwrap_download(
    course: &Course,
    unpacker: &mut Unpacker,
    path: &Path,
    own_output: Option<&Path>,
    given: Option<Layout>,
) -> Result<UnwrappedDownload, Fault> {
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
            // The teacher has said that each folder is a student's, so only a zip or the roster overrules that.
            Some(Layout::Folders) => {
                let is_zips = !path.is_dir() || inner.is_some();
                only_folders
                    && work.len() > 1
                    && course.is_a_class(&names)
                    && !course.is_listed(&wrapper)
                    && (is_zips || has_listed)
            }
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
            if given == Some(Layout::Folders) && only_folders && work.len() > 1 && !course.is_listed(&wrapper)
            {
                notes.push(format!(
                    "`{wrapper}` was taken for one student; if it holds the class, grade that folder"
                ));
            }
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
    Ok(UnwrappedDownload { download, entries, notes })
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
