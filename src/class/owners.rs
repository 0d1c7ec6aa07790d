//! Which of the roster's students each submission belongs to. A wrong match would give someone another's
//! grade, so anything doubtful stays unmatched.

use std::collections::{HashMap, HashSet};

use super::download::Submission;
use super::lms;
use super::names::{is_number, listed, plain_id, spellings, squeezed};
use super::roster::{Roster, Row};
use super::sorting::SortedDownload;
use crate::results::class::{Layout, Student};
use crate::text::{count, stem};

pub struct Index(HashMap<String, Vec<usize>>);

impl Index {
    pub fn of<T>(items: &[T], keys: impl Fn(&T) -> Vec<String>) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for (number, item) in items.iter().enumerate() {
            for key in HashSet::<String>::from_iter(keys(item)).into_iter().filter(|key| !key.is_empty()) {
                index.entry(key).or_default().push(number);
            }
        }
        Self(index)
    }

    pub fn find(&self, key: &str) -> Vec<usize> {
        self.0.get(key).cloned().unwrap_or_default()
    }
}

fn all_ids(row: &Row) -> Vec<String> {
    let mailbox = row.student.email.split('@').next().unwrap_or_default();
    row.ids.iter().map(String::as_str).chain([&row.student.email, mailbox]).map(plain_id).collect()
}

#[derive(Default)]
struct Candidates {
    rows: Vec<usize>,
    /// Whether the rows share the submission. Otherwise it belongs to just one of them.
    are_a_team: bool,
    /// Only its id points to the row.
    under_another_name: bool,
}

/// The rows that have a submission's id and name, its id, and its name.
type Leads = (Vec<usize>, Vec<usize>, Vec<usize>);

fn by_id_and_name(
    layout: Layout,
    submissions: &[Submission],
    roster: &Roster,
    (by_id, by_name): (&Index, &Index),
) -> Vec<Candidates> {
    let is_plain = lms::of_layout(layout).is_none();
    let leads = Vec::from_iter(submissions.iter().map(|Submission { student, .. }| {
        // A classroom's repositories are called `assignment-login`.
        let tails = student.id.match_indices('-').filter(|_| is_plain).map(|(at, _)| &student.id[at + 1..]);
        let ids = [&*student.id, &student.email].into_iter().chain(tails.filter(|tail| !is_number(tail)));
        let with_id =
            ids.map(|id| by_id.find(&plain_id(id))).find(|rows| !rows.is_empty()).unwrap_or_default();
        let with_name = by_name.find(&squeezed(&student.name));
        (Vec::from_iter(with_id.iter().copied().filter(|row| with_name.contains(row))), with_id, with_name)
    }));
    // One id that agrees with its name may be chance, so most must.
    let [agreed, named] = [
        leads.iter().filter(|lead| !lead.0.is_empty()).count(),
        leads.iter().filter(|lead| !lead.2.is_empty()).count(),
    ];
    let has_its_ids = !is_plain
        && (agreed * 2 > named || roster.export.as_ref().is_some_and(|export| export.lms == layout));
    let choose = |((both, with_id, with_name), submission): (Leads, &Submission)| {
        let is_nameless = |&row: &usize| roster.rows[row].student.name == roster.rows[row].student.id;
        let id_suffices = !submission.needs_name
            && (has_its_ids
                || !is_number(&submission.student.id)
                || is_plain
                || with_id.iter().all(is_nameless));
        let under_another_name = both.is_empty() && !with_id.iter().all(is_nameless);
        let rows = match () {
            () if submission.student.unmatched => Vec::new(),
            () if !both.is_empty() && (has_its_ids || with_name.len() == 1 || !submission.needs_name) => both,
            () if with_name.is_empty() && id_suffices => with_id,
            // The roster has this LMS's ids, and this is not the id of the one with that name.
            () if has_its_ids => Vec::new(),
            () if is_plain => [with_id, with_name].concat(),
            () => with_name,
        };
        Candidates { rows, are_a_team: false, under_another_name }
    };
    leads.into_iter().zip(submissions).map(choose).collect()
}

/// Gives submissions their roster's names, and adds those who did not submit. Returns warnings.
pub fn match_roster(found: &mut SortedDownload, roster: &Roster) -> Vec<String> {
    let (rows, lms) = (&roster.rows, lms::of_layout(found.layout));
    let (by_id, by_name) = (Index::of(rows, all_ids), Index::of(rows, |row| spellings(&row.student.name)));
    let students = Vec::from_iter(found.submissions.iter().map(|submission| &submission.student));
    let candidates = match lms.and_then(|lms| lms.owners(roster, &students)) {
        Some(owners) => Vec::from_iter(owners.into_iter().map(|rows| Candidates {
            rows,
            are_a_team: true,
            ..Candidates::default()
        })),
        None => by_id_and_name(found.layout, &found.submissions, roster, (&by_id, &by_name)),
    };
    let mut claims = vec![0; rows.len()];
    candidates.iter().flat_map(|found| &found.rows).for_each(|&row| claims[row] += 1);
    let (mut has_submitted, mut groups, mut unmatched) = (vec![false; rows.len()], Vec::new(), Vec::new());
    for (mut submission, candidates) in std::mem::take(&mut found.submissions).into_iter().zip(candidates) {
        let owners = &candidates.rows;
        let is_sure =
            owners.iter().all(|&row| claims[row] == 1) && (owners.len() == 1 || candidates.are_a_team);
        if owners.is_empty() || !is_sure {
            let student = &mut submission.student;
            let why = if owners.is_empty() {
                "not on the roster"
            } else {
                "the roster cannot tell this student from a namesake; give it ids"
            };
            student.attention.extend((!student.unmatched).then(|| why.into()));
            // An LMS's own number for the student needs no roster.
            student.unmatched |= student.canvas_id.is_empty() || submission.needs_name;
            unmatched.push(if student.name == student.id {
                student.name.clone()
            } else {
                format!("{} {}", student.name, student.id)
            });
            found.submissions.push(submission);
            continue;
        }
        if candidates.under_another_name && lms.is_some_and(|lms| lms.names_groups()) {
            let name = &submission.student.name;
            submission.student.attention.push(format!(
                "handed in as `{name}`; if that is a group, the import gives this grade to all its members"
            ));
            groups.push(name.clone());
        }
        if owners.len() > 1 {
            submission.student.team = submission.student.name.clone();
        }
        for &row in owners {
            has_submitted[row] = true;
            found.submissions.push(merged(
                submission.clone(),
                &rows[row],
                lms.is_none() || candidates.are_a_team,
            ));
        }
    }
    let stray_of = |row: usize| {
        found.strays.iter().find(|file| {
            [by_id.find(&plain_id(&stem(file))), by_name.find(&squeezed(&stem(file)))].concat().contains(&row)
        })
    };
    for (number, row) in
        rows.iter().enumerate().filter(|(number, row)| !has_submitted[*number] && !row.is_optional)
    {
        let doubt = match stray_of(number) {
            _ if row.student.excused => None,
            Some(file) => Some(format!("`{file}` may be theirs, and is not a program")),
            None if claims[number] > 0 => Some("a submission under this name may be theirs".into()),
            None if !unmatched.is_empty() => Some("a submission that has no owner may be theirs".into()),
            None if !groups.is_empty() => Some("may be in a group that submitted".into()),
            None => row
                .has_submitted
                .then(|| "the LMS has a submission of theirs, which the download lacks".into()),
        };
        let (undecided, attention) = (doubt.is_some(), vec![doubt.unwrap_or("did not submit".into())]);
        let student =
            Student { attention, undecided, late: false, late_seconds: None, ..row.student.clone() };
        found.submissions.push(Submission { student, ids: all_ids(row), ..Submission::default() });
    }
    let warning = format!(
        "{} matched nobody on the roster ({}), so nobody is given 0 for a missing one; correct the roster, or rename or remove those files",
        count(unmatched.len(), "submission"),
        listed(unmatched.iter())
    );
    Vec::from_iter((!unmatched.is_empty()).then_some(warning))
}

fn merged(mut submission: Submission, row: &Row, takes_id: bool) -> Submission {
    let (student, listed) = (&mut submission.student, &row.student);
    let prefer = |own: &mut String, other: &String| {
        if !other.is_empty() {
            own.clone_from(other);
        }
    };
    if takes_id {
        prefer(&mut student.id, &listed.id);
    }
    if listed.name != listed.id || takes_id {
        prefer(&mut student.name, &listed.name);
    }
    prefer(&mut student.email, &listed.email);
    prefer(&mut student.section, &listed.section);
    prefer(&mut student.canvas_id, &listed.canvas_id);
    prefer(&mut student.moodle_id, &listed.moodle_id);
    student.late |= listed.late;
    student.late_seconds = student.late_seconds.or(listed.late_seconds);
    (student.excused, student.exported) = (listed.excused, listed.exported.clone());
    Submission {
        time: submission.time.or(row.time.clone()),
        own_due: row.own_due.clone(),
        ids: all_ids(row),
        ..submission
    }
}
