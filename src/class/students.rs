//! Putting the submissions, the roster, the marks and the problems together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::download::Submission;
use super::git::{self, WhichCommit};
use super::lateness::Moment;
use super::layout::Course;
use super::lms::{self, RosterPurpose};
use super::marks_files::apply_sheets;
use super::matching::Matcher;
use super::names::{is_number, plain_id, slug, spellings, squeezed};
use super::owners::match_roster;
use super::page_marks::NameChanges;
use super::page_marks::{apply_saved, digest};
use super::roster::{Columns, Roster, is_known};
use super::sorting::{self, SortedDownload};
use super::table::{LineError, Table, in_file};
use super::unpacker::{Unpacker, unreadable};
use super::warnings;
use crate::archive::private_folder;
use crate::model::error::{Blame, Result, refuse};
use crate::model::language::Languages;
use crate::model::problem::Problem;
use crate::results::class::LateCharge;
use crate::results::class::{Class, Export, LateOf, Layout, ManualPart, Student};
use crate::sandbox::Interrupt;
use crate::scoring::Scorer;
use crate::text::{natural_order, show_points};

/// What a course decides about a week's grading.
#[derive(Clone, Default)]
pub struct Policy {
    pub roster: Option<PathBuf>,
    pub marks: Vec<PathBuf>,
    pub rubric: Vec<ManualPart>,
    pub assignment: Option<String>,
    pub layout: Option<Layout>,
    pub name_changes: NameChanges,
    pub git: Option<WhichCommit>,
    pub late: Option<LateCharge>,
    pub late_cap: Option<f64>,
    pub late_of: LateOf,
    pub grace_seconds: u64,
    pub due: Option<Moment>,
    pub rescale: bool,
}

pub struct Request<'a> {
    pub submissions: &'a Path,
    /// The name of the one student whose work it all is.
    pub student: Option<&'a str>,
    pub policy: &'a Policy,
    pub languages: &'a Languages,
    /// Every problem, graded or not, so that a file for another problem is not taken for this one's.
    pub all_problems: &'a [String],
    pub interrupt: &'a Interrupt,
    /// The folder of grades, which is no student's even if it lies among theirs.
    pub own_output: Option<&'a Path>,
}

/// Replaces the problems' solutions with the students'. Their files last as long as the returned folder.
pub fn find_students(request: &Request, problems: &mut [Problem]) -> Result<(Class, TempDir)> {
    let policy = request.policy;
    let table = policy.roster.as_ref().map(|path| Table::read(path, is_known)).transpose()?;
    let folder = private_folder("judge-class-")?;
    let course = Course {
        languages: request.languages,
        problems: request.all_problems,
        listed: table.as_ref().map(listed_names).unwrap_or_default(),
    };
    let mut unpacker = Unpacker { folder: folder.path(), unpacked: 0 };
    let mut found = read_download(request, &course, &mut unpacker)?;
    let title = policy
        .assignment
        .clone()
        .unwrap_or_else(|| Vec::from_iter(problems.iter().map(|problem| problem.name.as_str())).join(" + "));
    let (mut roster, mut warnings) = (Roster::default(), Vec::new());
    if let (Some(table), Some(path)) = (&table, &policy.roster) {
        let submitted = Vec::from_iter(found.submissions.iter().map(|submission| &submission.student));
        let wanted = RosterPurpose {
            layout: found.layout,
            submitted: &submitted,
            title: &title,
            is_title_given: policy.assignment.is_some(),
        };
        roster = read_roster(table, &wanted).map_err(in_file(path))?;
        warnings = [roster.warnings.clone(), match_roster(&mut found, &roster)].concat();
    } else {
        warnings.extend(
            lms::of_layout(found.layout).and_then(|lms| lms.advice_without_roster()).map(String::from),
        );
    }
    if let Some(which) = policy.git {
        check_out(which, policy, &mut found.submissions, &mut unpacker)?;
    }
    let tells_lateness = apply_deadline(&mut found, policy.due.as_ref()) || roster.tells_lateness;
    let SortedDownload { layout, mut submissions, notes, .. } = found;
    let marks = apply_sheets(&policy.marks, &policy.rubric, &mut submissions)?;
    let points = problems.iter().map(|problem| Scorer::new(problem).points(0)).sum::<Option<f64>>();
    let points = points.map(|points| points + marks.parts.iter().map(|part| part.points).sum::<f64>());
    let takes_share = policy.late.is_some_and(|late| !late.is_points || policy.late_cap.is_some());
    if takes_share && policy.late_of == LateOf::Possible && points.is_none() {
        refuse!("--late takes a share of the points possible, and these problems have no most");
    } else if policy.late.is_some() && !tells_lateness && !marks.has_days_late {
        let has_times = submissions.iter().any(|submission| submission.time.is_some());
        refuse!(
            "nothing says who was late, so --late cannot be applied; {}",
            if has_times {
                "pass --due"
            } else {
                "this download has no times, so give `days_late` in --marks"
            }
        );
    } else if policy.due.is_some() && !tells_lateness {
        warnings.push(
            "this download has no times, so --due marks nobody late; give `days_late` in --marks".into(),
        );
    }
    let mut export = roster.export;
    warnings.extend(check_scale(export.as_mut(), points, policy.rescale)?);
    let mut students = assign_programs(&course, submissions, export.as_ref(), problems);
    warnings.extend(warnings::of_students(&students));
    let in_canvas = export.as_ref().filter(|export| export.lms == Layout::Canvas);
    let assignment = in_canvas.map_or(title, |export| export.headings[export.grade_column].clone());
    let names = problems.iter().map(|problem| problem.name.clone()).collect();
    apply_saved(&policy.marks, (&marks, &policy.name_changes), (&assignment, &names), &mut students)?;
    let class = Class {
        layout,
        assignment,
        students,
        notes,
        similar: Vec::new(),
        similar_left_out: 0,
        similar_groups: None,
        previous: Vec::new(),
        warnings,
        manual_parts: marks.parts,
        late_rate: policy.late.and_then(LateCharge::daily_share),
        late_charge: policy.late.filter(|late| late.daily_share().is_none()),
        renamed: policy.name_changes.renamed.clone(),
        late_cap: policy.late_cap,
        late_of: policy.late_of,
        grace_seconds: policy.grace_seconds,
        export,
    };
    Ok((class, folder))
}

fn check_out(
    which: WhichCommit,
    policy: &Policy,
    submissions: &mut [Submission],
    unpacker: &mut Unpacker,
) -> Result<()> {
    let due = policy.due.as_ref().filter(|_| which == WhichCommit::Due);
    if which == WhichCommit::Due && due.is_none() {
        refuse!("git = \"due\" needs a deadline; pass --due, or write `due` in [grade]");
    }
    let mut marked = submissions.to_vec();
    apply_sheets(&policy.marks, &policy.rubric, &mut marked)?;
    let extensions = Vec::from_iter(marked.iter().map(|it| it.student.marks.extension));
    git::check_out(submissions, &extensions, (due, policy.grace_seconds), unpacker)
}

/// Whatever in a roster may be the name of a student's folder.
fn listed_names(table: &Table) -> HashSet<String> {
    let columns = Columns::by_heading(table);
    let of_row =
        |row: &super::table::Line| {
            let names = columns.names.iter().flat_map(|parts| {
                spellings(&Vec::from_iter(parts.iter().map(|&part| row.raw(part))).join(" "))
            });
            let ids =
                columns.ids.iter().chain(&columns.email).map(|&column| {
                    squeezed(&plain_id(row.cell(column).split('@').next().unwrap_or_default()))
                });
            // A long number is an id, whatever its heading.
            let numbers =
                row.cells.iter().filter(|cell| is_number(cell) && cell.len() > 4).map(|cell| plain_id(cell));
            Vec::from_iter(names.chain(ids).chain(numbers).filter(|name| !name.is_empty()))
        };
    table.rows.iter().flat_map(of_row).collect()
}

fn read_download(request: &Request, course: &Course, unpacker: &mut Unpacker) -> Result<SortedDownload> {
    let (path, given) = (request.submissions, request.policy.layout);
    if let Some(name) = request.student {
        return Ok(SortedDownload {
            layout: Layout::Folders,
            submissions: vec![unpacker.of_one(path, name)?],
            strays: Vec::new(),
            notes: Vec::new(),
        });
    }
    if request.policy.git.is_some() {
        return git::list(path, request.own_output);
    }
    let opened = sorting::unwrap_download(course, unpacker, path, request.own_output, given)
        .map_err(unreadable(path))?;
    let layout = given.map_or_else(|| course.layout(&opened.entries), Ok).or_bad_file(path)?;
    let found = sorting::collect(course, unpacker, opened, layout, (path, request.interrupt))?;
    if found.submissions.is_empty() {
        refuse!(
            "{}: holds no submissions; it needs an LMS download, or a folder or a file for each student",
            path.display()
        );
    }
    Ok(found)
}

fn read_roster(table: &Table, wanted: &RosterPurpose) -> Result<Roster, LineError> {
    let exported = lms::ALL.iter().find_map(|lms| lms.read_roster(table, wanted).transpose());
    // Small numbers of an LMS's own could match any column by chance.
    let has_own_ids = lms::of_layout(wanted.layout).is_none()
        || wanted.submitted.iter().all(|student| student.moodle_id.is_empty() && student.id.len() > 2);
    exported.unwrap_or_else(|| Roster::plain(table, if has_own_ids { wanted.submitted } else { &[] }))
}

/// Returns whether the download shows who was late.
fn apply_deadline(found: &mut SortedDownload, due: Option<&Moment>) -> bool {
    let marks_late = lms::of_layout(found.layout).is_some_and(|lms| lms.marks_late());
    let is_told = marks_late || found.submissions.iter().any(|submission| submission.student.late);
    for Submission { student, time, own_due, .. } in
        found.submissions.iter_mut().filter(|it| it.student.submitted)
    {
        if let Some(seconds) =
            time.as_ref().zip(own_due.as_ref()).and_then(|(time, due)| time.seconds_after(due))
        {
            set_lateness(student, seconds);
        }
    }
    let Some(due) = due else { return is_told };
    let times = || found.submissions.iter().filter_map(|submission| submission.time.as_ref());
    let has_times = times().next().is_some();
    if times().any(Moment::has_zone) && !due.has_zone() {
        let zone = jiff::tz::TimeZone::system();
        let offset =
            zone.to_timestamp(due.clock).map(|due| zone.to_offset(due).to_string()).unwrap_or_default();
        found.notes.push(format!(
            "--due is read in this machine's time zone, UTC{offset}; for another, end it like [Europe/Paris]"
        ));
    }
    for Submission { student, time, .. } in
        found.submissions.iter_mut().filter(|it| it.student.submitted && it.own_due.is_none())
    {
        match time.as_ref().and_then(|time| time.seconds_after(due)) {
            Some(seconds) => set_lateness(student, seconds),
            None if has_times && !student.late && !student.undecided && student.moodle_id.is_empty() => {
                student
                    .attention
                    .push("the download does not say when this came, so it counts as in time".into())
            }
            None => {}
        }
    }
    is_told || has_times
}

fn set_lateness(student: &mut Student, seconds: u64) {
    (student.late, student.late_seconds) = (seconds > 0, Some(seconds).filter(|seconds| *seconds > 0));
}

/// Returns a warning where the LMS's column is out of another total, and is not to be scaled to.
fn check_scale(export: Option<&mut Export>, ours: Option<f64>, rescale: bool) -> Result<Option<String>> {
    let Some((theirs, ours, export)) =
        export.and_then(|export| Some((export.points?, ours.filter(|ours| *ours > 0.0)?, export)))
    else {
        if rescale {
            refuse!(
                "--rescale needs the LMS's maximum; give Moodle's worksheet as --roster, or Canvas's export with --assignment"
            );
        }
        return Ok(None);
    };
    export.rescale = rescale;
    let (theirs, ours, column) =
        (show_points(theirs), show_points(ours), &export.headings[export.grade_column]);
    Ok((theirs != ours && !rescale).then(|| format!("`{column}` is out of {theirs} in {:?}, and these scores are out of {ours}; pass --rescale, or change the points there or in judge.toml, before importing", export.lms)))
}

fn assign_programs(
    course: &Course,
    mut submissions: Vec<Submission>,
    export: Option<&Export>,
    problems: &mut [Problem],
) -> Vec<Student> {
    let order = |student: &Student| format!("{}/{}", student.name.to_lowercase(), student.id);
    submissions.sort_by(|a, b| natural_order(&order(&a.student), &order(&b.student)));
    let (matcher, mut keys) = (Matcher::new(course, problems), HashSet::new());
    let mut solutions = vec![Vec::new(); problems.len()];
    for submission in &mut submissions {
        submission.student.key = unique_key(&submission.student, &mut keys);
        submission.student.digest = digest(submission);
        let programs = matcher.programs(submission);
        let Submission { student, left_files_behind, .. } = submission;
        student.undecided |= *left_files_behind && programs.iter().any(Option::is_none);
        let kept = export
            .and_then(|export| student.exported.get(export.grade_column))
            .filter(|grade| !grade.is_empty());
        if let Some(grade) =
            kept.filter(|_| student.excused || (!student.submitted && student.marks.r#override.is_none()))
        {
            student.attention.push(format!("the LMS has {grade}, which the import leaves as it is"));
        }
        programs.into_iter().zip(&mut solutions).for_each(|(work, solutions)| solutions.extend(work));
    }
    problems.iter_mut().zip(solutions).for_each(|(problem, solutions)| problem.solutions = solutions);
    submissions.into_iter().map(|submission| submission.student).collect()
}

/// A student's key, which is unique even where file names ignore case.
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
