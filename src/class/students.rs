//! Putting the submissions, the roster and the problems together.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use super::layout::Course;
use super::matching::Matcher;
use super::names::{plain_id, slug, spellings, squeezed};
use super::roster::{self, Roster, Row};
use super::unpacker::{Submission, Unpacker};
use crate::model::error::{Blame, Result, refuse};
use crate::model::expect::Expectation;
use crate::model::language::Languages;
use crate::model::problem::{Problem, Solution};
use crate::results::class::{Class, Layout, Student};
use crate::sandbox::Interrupt;
use crate::scoring::Scorer;
use crate::text::{natural_order, show_points};

pub struct Request<'a> {
    pub submissions: &'a Path,
    /// The name of the one student whose work it all is.
    pub student: Option<&'a str>,
    pub roster: Option<&'a Path>,
    pub assignment: Option<&'a str>,
    pub languages: &'a Languages,
    /// Graded or not, so that a file for another problem is not taken for this one's.
    pub all_problems: &'a [String],
    pub interrupt: &'a Interrupt,
    /// The folder of grades, which is no student's even if it lies among theirs.
    pub own_output: Option<&'a Path>,
}

/// Replaces the problems' solutions with the students'. Their files last as long as the returned folder.
pub fn find_students(request: &Request, problems: &mut [Problem]) -> Result<(Class, TempDir)> {
    let roster = request.roster.map(roster::read).transpose()?.unwrap_or_default();
    let folder = tempfile::Builder::new()
        .prefix("judge-class-")
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir()
        .or_judge("making a temporary folder")?;
    let course = Course { languages: request.languages, problems: request.all_problems };
    let mut unpacker = Unpacker {
        course: &course,
        interrupt: request.interrupt,
        folder: folder.path(),
        unpacked: 0,
        notes: Vec::new(),
    };
    let (layout, mut submissions) = match request.student {
        Some(name) => (Layout::Folders, vec![unpacker.of_one(request.submissions, name)?]),
        None => unpacker.of_class(request.submissions, request.own_output)?,
    };
    if submissions.is_empty() {
        refuse!(
            "{}: holds no submissions; it needs an LMS download, or a folder or a file for each student",
            request.submissions.display()
        );
    }
    if request.roster.is_some() {
        match_roster(layout, &mut submissions, &roster.rows);
    }
    let order = |student: &Student| format!("{}/{}", student.name.to_lowercase(), student.id);
    submissions.sort_by(|a, b| natural_order(&order(&a.student), &order(&b.student)));
    let (matcher, mut keys) = (Matcher::new(&course, problems), HashSet::new());
    let mut solutions = vec![Vec::new(); problems.len()];
    for Submission { student, files } in &mut submissions {
        student.key = unique_key(student, &mut keys);
        for (source, solutions) in matcher.programs(student, files).into_iter().zip(&mut solutions) {
            solutions.extend(source.map(|source| Solution {
                name: source.path.to_string_lossy().into_owned(),
                source,
                expect: Expectation::accepted(),
                student: Some((student.name.clone(), student.key.clone())),
            }));
        }
    }
    problems.iter_mut().zip(solutions).for_each(|(problem, solutions)| problem.solutions = solutions);
    let assignment = assignment(request, problems, &roster);
    unpacker.notes.extend(other_scale(&assignment, problems, &roster));
    let class = Class {
        layout,
        assignment,
        students: submissions.into_iter().map(|submission| submission.student).collect(),
        notes: unpacker.notes,
        similar: Vec::new(),
    };
    Ok((class, folder))
}

/// Canvas heads an assignment's column `Title (id)`, and makes a new assignment for any other heading.
fn assignment(request: &Request, problems: &[Problem], roster: &Roster) -> String {
    let names = || problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(" + ");
    let title = request.assignment.map_or_else(names, str::to_owned);
    let is_its = |heading: &&String| {
        heading.rsplit_once(" (").is_some_and(|split| squeezed(split.0) == squeezed(&title))
    };
    roster.headings.iter().find(is_its).cloned().unwrap_or(title)
}

/// A note when Canvas's column is out of another total than the problems are.
fn other_scale(assignment: &str, problems: &[Problem], roster: &Roster) -> Option<String> {
    let column = roster.headings.iter().position(|heading| heading == assignment)?;
    let theirs = show_points(roster.points_possible.get(column)?.replace(',', ".").parse().ok()?);
    let ours = problems.iter().map(|problem| Scorer::new(problem).points(0)).sum::<Option<f64>>();
    let ours = ours.map(show_points).filter(|ours| *ours != theirs)?;
    Some(format!(
        "`{assignment}` is out of {theirs} in Canvas, and these scores are out of {ours}; \
         change its points there, or the groups' points in judge.toml, before importing"
    ))
}

/// Unique even where file names ignore case.
fn unique_key(student: &Student, taken: &mut HashSet<String>) -> String {
    let mut parts = vec![slug(&student.name), slug(&student.id)];
    parts.retain(|part| !part.is_empty());
    parts.dedup();
    let base = if parts.is_empty() { "student".into() } else { parts.join("_") };
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    [base.clone()]
        .into_iter()
        .chain(numbered)
        .find(|key| taken.insert(key.to_lowercase()))
        .unwrap_or_default()
}

fn index_by(rows: &[Row], keys: impl Fn(&Row) -> Vec<String>) -> HashMap<String, Vec<usize>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (number, row) in rows.iter().enumerate() {
        for key in HashSet::<String>::from_iter(keys(row)).into_iter().filter(|key| !key.is_empty()) {
            index.entry(key).or_default().push(number);
        }
    }
    index
}

/// Gives submissions their roster's names, and adds those who did not submit. A wrong match would
/// give someone another's grade, so anything doubtful stays unmatched.
fn match_roster(layout: Layout, submissions: &mut Vec<Submission>, rows: &[Row]) {
    let by_id = index_by(rows, |row| match layout {
        // A participant's number is not a user's id, though it looks like one.
        Layout::Moodle if row.student.moodle_id.is_empty() => Vec::new(),
        Layout::Moodle => vec![plain_id(&row.student.id)],
        _ => {
            let mailbox = row.student.email.split('@').next().unwrap_or_default();
            row.ids.iter().map(String::as_str).chain([&row.student.email, mailbox]).map(plain_id).collect()
        }
    });
    let by_name = index_by(rows, |row| spellings(&row.student.name));
    let find =
        |index: &HashMap<String, Vec<usize>>, key: String| index.get(&key).cloned().unwrap_or_default();
    let leads = |Submission { student, .. }: &Submission| {
        // A classroom's repositories are called `assignment-login`.
        let tails = student
            .id
            .match_indices('-')
            .filter(|_| layout == Layout::Folders)
            .map(|(at, _)| &student.id[at + 1..]);
        let ids = [&*student.id, &student.email]
            .into_iter()
            .chain(tails.filter(|tail| !super::names::is_number(tail)));
        let with_id =
            ids.map(|id| find(&by_id, plain_id(id))).find(|rows| !rows.is_empty()).unwrap_or_default();
        let with_name = find(&by_name, squeezed(&student.name));
        (
            with_id.iter().copied().filter(|row| with_name.contains(row)).collect::<Vec<_>>(),
            with_id,
            with_name,
        )
    };
    let leads: Vec<_> = submissions.iter().map(leads).collect();
    let ids_decide =
        !matches!(layout, Layout::Folders | Layout::Files) && leads.iter().any(|lead| !lead.0.is_empty());
    let candidates: Vec<&[usize]> = leads
        .iter()
        .map(|(both, with_id, with_name)| match () {
            () if !both.is_empty() => &both[..],
            () if with_name.is_empty() => with_id,
            // The roster has this LMS's ids, and this is not the id of the one with that name.
            () if ids_decide => &[],
            () => with_name,
        })
        .collect();
    let mut claims = vec![0; rows.len()];
    candidates.iter().copied().flatten().for_each(|&row| claims[row] += 1);
    let mut has_submitted = vec![false; rows.len()];
    for (Submission { student, .. }, candidates) in submissions.iter_mut().zip(&candidates) {
        match **candidates {
            [row] if claims[row] == 1 => {
                has_submitted[row] = true;
                merge(student, &rows[row].student, layout);
            }
            [] => student.attention.push("not on the roster".into()),
            _ => student
                .attention
                .push("the roster cannot tell this student from a namesake; give it ids".into()),
        }
    }
    let doubtful: HashSet<usize> = leads
        .iter()
        .zip(&candidates)
        .flat_map(|(lead, chosen)| if chosen.is_empty() { &lead.2[..] } else { chosen })
        .copied()
        .collect();
    for (number, row) in rows.iter().enumerate().filter(|(number, _)| !has_submitted[*number]) {
        let undecided = doubtful.contains(&number);
        let why = if undecided { "a submission under this name may be theirs" } else { "did not submit" };
        let student = Student { attention: vec![why.into()], undecided, late: false, ..row.student.clone() };
        submissions.push(Submission { student, files: Vec::new() });
    }
}

fn merge(student: &mut Student, listed: &Student, layout: Layout) {
    let prefer = |own: &mut String, other: &String| {
        if !other.is_empty() {
            own.clone_from(other);
        }
    };
    if matches!(layout, Layout::Folders | Layout::Files) {
        prefer(&mut student.id, &listed.id);
    }
    prefer(&mut student.name, &listed.name);
    prefer(&mut student.email, &listed.email);
    prefer(&mut student.section, &listed.section);
    prefer(&mut student.canvas_id, &listed.canvas_id);
    prefer(&mut student.moodle_id, &listed.moodle_id);
    student.late |= listed.late;
}
