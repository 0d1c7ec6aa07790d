//! From a download to each student's own files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::download::Entry;
use super::layout::Course;
use super::lms;
use super::lms::Teams;
use super::names::listed;
use super::submission::{Claim, Submission};
use super::unpacker::{Owned, Unpacker, unreadable};
use super::wrappers::Opened;
use crate::class::roster::Row;
use crate::model::error::{Blame, Result, refuse};
use crate::results::class::{Layout, Student};
use crate::sandbox::Interrupt;

pub struct HandedIn {
    pub layout: Layout,
    pub submissions: Vec<Submission>,
    /// Files that belong to no student.
    pub strays: Vec<String>,
    pub notes: Vec<String>,
}

pub fn collect(
    course: &Course,
    unpacker: &mut Unpacker,
    opened: Opened,
    layout: Layout,
    (path, interrupt): (&Path, &Interrupt),
) -> Result<HandedIn> {
    let Opened { mut download, entries, mut notes } = opened;
    let (lms, mut teams, mut strays) = (lms::of_layout(layout), Teams::new(), Vec::new());
    // The same name in two sections is two students.
    let mut owners = BTreeMap::<(bool, String, String, String), Vec<Owned>>::new();
    let all = things(&entries, layout);
    let names = Vec::from_iter(all.iter().map(|thing| thing.1));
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
    Ok(HandedIn { layout, submissions, strays, notes })
}

/// Each thing that may be a student's: its section's folder, its name, and all that it holds.
fn things(entries: &[Entry], layout: Layout) -> Vec<(&str, &str, Vec<&Entry>)> {
    let mut things = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        let mut parts = entry.name.split_inclusive('/');
        let place = match (parts.next().unwrap_or_default(), parts.next()) {
            (section, Some(item)) if layout == Layout::Sections => (section, item),
            (_, None) if layout == Layout::Sections && entry.is_folder() => continue,
            (item, _) => ("", item),
        };
        things.entry(place).or_default().push(entry);
    }
    things.into_iter().map(|((section, item), below)| (section, item, below)).collect()
}

/// Returns whether an earlier attempt had files that the last lacks.
fn keep_last_attempt(owned: &mut Vec<Owned>, student: &mut Student) -> bool {
    let order = |own: &Owned| (own.0.time.as_ref().map(|time| time.clock), own.0.attempt.clone());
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
    let files = |attempts: &[Owned]| {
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
