//! What a student may read. Of a hidden case that is the verdict, and not even the name.

use std::collections::BTreeSet;
use std::collections::HashMap;
use std::fmt::Write;

use super::parts::evidence::{Evidence, Reader};
use super::parts::explain::{first_line, late_terms, lateness, memory, show_days, who};
use crate::model::reading::REPLACED;
use crate::model::verdict::Verdict;
use crate::results::class::LatePeriod;
use crate::results::document::{
    CaseResult, Document, DocumentedCause, GroupResult, ProblemInfo, SolutionResult,
};
use crate::results::document::{Detail, FileRole};
use crate::results::edits::Comment;
use crate::scoring::gradebook::{Row, points};
use crate::text::listed;
use crate::text::units::show_millis;
use crate::text::{one_line, printable, show_points};

/// Failures explained in full in one group. More would only repeat the lesson.
const EXPLAINED: usize = 5;

pub const NOT_JUDGED: &str = "The judge failed, which is not your fault. This has no score yet.";

const UNSTABLE: &str = "Hint: run twice on the same input, your program got two different verdicts, so it passes or \
    fails by chance. Look for a variable that is read before it is set, an index out of bounds, or a result that \
    depends on random numbers, the time or the order of a set.\n";

pub type Told<'a> = HashMap<(&'a str, &'a str), &'a CaseResult>;

fn out_of(score: f64, points: Option<f64>) -> String {
    show_points(score) + &points.map(|points| format!(" / {}", show_points(points))).unwrap_or_default()
}

fn out_of_once_decided(score: Option<f64>, points: Option<f64>) -> String {
    score.map_or("not decided yet".into(), |score| out_of(score, points))
}

/// The line above the letter of a student whose total has changed.
pub fn regraded(before: Option<f64>) -> String {
    format!(
        "Your work was graded again. Its total before was {}.\n\n",
        before.map_or("not decided".into(), show_points)
    )
}

pub fn letter(document: &Document, row: &Row) -> String {
    let student = &row.student;

    let total = out_of_once_decided(row.total, points(document));
    let mut text = format!("Student: {}\nTotal: {total}\n", who(student));
    text += &parts_of_total(document, row);
    if !student.commit.is_empty() {
        let _ = writeln!(text, "Commit: {}", one_line(&student.commit));
    }
    let is_forgiven = student.marks.days_late.is_none() && row.breakdown.days_late == Some(0.0);
    let is_extended =
        student.late_seconds.is_some_and(|late| late as f64 <= student.marks.extension * 86_400.0);
    let grace = match () {
        () if is_forgiven => ", within the grace period",
        () if is_extended => ", within the extension",
        () => "",
    };
    let late = lateness(student).map(|late| format!("marked {late}{grace}"));
    for note in late.iter().chain(&student.attention) {
        let _ = writeln!(text, "Note: {}", one_line(note));
    }
    text += &comments(document, row);
    for (problem, result) in document.problems.iter().zip(&row.results) {
        let Some(result) = result.map(|index| &document.results[index]) else { continue };
        let (heading, overview) = match document.is_settled(result) {
            true => (title(problem, result), "The course staff marked this themselves.".into()),
            false => overview(problem, result),
        };
        let _ = write!(text, "\n== {heading}\n{overview}\n");
        let mut told = Told::new();
        for group in scored_groups(result) {
            let name = if group.group.is_empty() { "cases" } else { &group.group };
            let score = out_of(group.score, group_points(problem, group));
            let _ = write!(
                text,
                "\n-- {}: {score}\n{}",
                one_line(name),
                cases(result, group, |_| true, &mut told)
            );
        }
    }
    text
}

/// The lines that add up to a total; none where the automatic score is the total.
fn parts_of_total(document: &Document, row: &Row) -> String {
    let (marks, breakdown) = (&row.student.marks, &row.breakdown);
    let automatic_points = document.problems.iter().map(|problem| problem.points).sum();

    let parts = document.class.iter().flat_map(|class| &class.manual_parts).enumerate();
    let mut lines = Vec::from_iter(
        parts.filter(|_| row.student.submitted || !marks.parts.is_empty()).flat_map(|(index, part)| {
            let earned = out_of_once_decided(marks.parts.get(index).copied().flatten(), Some(part.points));
            let ticked = marks.ticked.get(&part.name);
            let items =
                part.items.iter().filter(move |item| ticked.is_some_and(|all| all.contains(&item.name)));
            let items = items.map(|item| format!("  {}: {}", item.name, show_points(item.points)));
            [format!("{}: {earned}", part.name)].into_iter().chain(items)
        }),
    );
    if marks.adjust != 0.0 {
        lines.push(format!(
            "Adjustment: {}{}",
            if marks.adjust > 0.0 { "+" } else { "" },
            show_points(marks.adjust)
        ));
    }
    let charge = document.class.as_ref().and_then(|class| Some((class, class.charge()?)));
    let is_late = breakdown.days_late.map_or(breakdown.penalty > 0.0, |days| days > 0.0);
    if let Some((class, charge)) = charge.filter(|_| is_late) {
        let extension = if marks.extension > 0.0 {
            format!(", less an extension of {}", show_days(marks.extension))
        } else {
            String::new()
        };
        let late = match breakdown.days_late.filter(|_| charge.per == LatePeriod::Day) {
            Some(days) => format!("{} late", show_days(days)),
            None => lateness(&row.student).unwrap_or_default(),
        };
        let (penalty, terms) = (show_points(-breakdown.penalty), late_terms(class, charge, breakdown));
        let floor = if row.total == Some(0.0) { "; a total stops at 0" } else { "" };
        lines.push(format!("Late penalty: {penalty} ({late}{extension}, {terms}){floor}"));
    }
    if marks.r#override.is_some() {
        lines = vec!["The total was set by the course staff.".into()];
    }
    if !lines.is_empty() {
        lines.insert(0, format!("Automatic tests: {}", out_of_once_decided(row.automatic, automatic_points)));
    }
    let comment = if marks.comment.is_empty() {
        String::new()
    } else {
        format!("Comment: {}\n", printable(&marks.comment).replace('\n', "\n  "))
    };
    lines.iter().map(|line| format!("  {}\n", one_line(line))).chain([comment]).collect()
}

pub fn group_points(problem: &ProblemInfo, group: &GroupResult) -> Option<f64> {
    problem.groups.iter().find(|info| info.group == group.group)?.points
}

/// The groups that have a score: none where nothing ran, or where the judge failed.
pub fn scored_groups(result: &SolutionResult) -> &[GroupResult] {
    if result.score.is_some() && result.verdict != Verdict::Ce { &result.groups } else { &[] }
}

fn title(problem: &ProblemInfo, result: &SolutionResult) -> String {
    one_line(&format!("{} ({})", problem.problem, result.solution))
}

/// A line with the verdict and the score, and the text below it, such as the compiler's message.
pub fn overview(problem: &ProblemInfo, result: &SolutionResult) -> (String, String) {
    let title = title(problem, result);
    // A checker's dying words may hold the answer.
    let Some(score) = result.score else {
        let why = if result.verdict == Verdict::Skip {
            format!("This has no score yet: {}", printable(&result.message))
        } else {
            NOT_JUDGED.into()
        };
        return (title, why);
    };
    let limits = format!("{} and {}", show_millis(result.time_limit_ms), memory(problem.memory_limit_kib));
    let evidence = if result.verdict == Verdict::Ce {
        Evidence::of_build(result).plain()
    } else {
        let may_be_told =
            |case: &CaseResult| case.rare.visibility.is_none() && result.unstable.contains(&case.case);
        let hint = if result.cases.iter().any(may_be_told) { UNSTABLE } else { "" };
        format!("Limits: {limits}\n{hint}{}", super::parts::deductions::explained(result)).trim_end().into()
    };
    let rules = BTreeSet::from_iter(result.deductions.iter().map(|taken| &taken.rule));
    let how = match result.verdict {
        Verdict::Ac if !rules.is_empty() => {
            one_line(&format!("passes the tests, but breaks {}", listed(rules.iter())))
        }
        verdict => verdict.meaning().into(),
    };
    (format!("{title}: {how}, {}", out_of(score, problem.points)), notes(result) + &evidence)
}

fn spelled_out(verdict: Verdict) -> String {
    let words = if verdict == Verdict::Ac { "passed" } else { verdict.meaning() };
    words[..1].to_uppercase() + &words[1..]
}

/// What a student has to know that no case says.
fn notes(result: &SolutionResult) -> String {
    let left_out =
        result.cases.iter().filter_map(|case| case.detail.as_ref()).find(|it| !it.left_out.is_empty());
    let left_out = left_out.map(|it| {
        format!(
            "these tests do not count, since each fails on the right solution when it runs by itself: {}",
            it.left_out
        )
    });
    let is_replaced = |file: &&FileRole| result.verdict == Verdict::Ce && file.why == REPLACED;
    let replaced = result.files.iter().filter(is_replaced).map(|file| {
        format!(
            "the course's own {} took the place of yours, so any change that you made to it was not built",
            file.path
        )
    });
    let notes =
        Some(result.choice.clone()).filter(|it| !it.is_empty()).into_iter().chain(left_out).chain(replaced);
    notes.map(|note| format!("Note: {}\n", one_line(&note))).collect()
}

/// Where and how a program crashed, or a unit test failed outside its own assertions.
fn error_of(case: &CaseResult) -> Option<(&str, &str)> {
    let Detail { failure, stderr, .. } = &**case.detail.as_ref()?;
    if failure.is_empty() {
        // An exception's last words often quote the input.
        let last_line = stderr.rfind('\n').filter(|_| stderr.contains("Traceback"));
        let end = last_line.and_then(|start| Some(start + stderr[start..].find(": ")?));
        let has_trace = case.verdict == Verdict::Re && stderr.contains('\n');
        return has_trace.then(|| (&*case.message, &stderr[..end.unwrap_or(stderr.len())]));
    }
    let innermost = failure
        .lines()
        .find(|line| line.starts_with("  at "))
        .or(failure.lines().rfind(|line| line.contains("File \"") || line.contains(": in ")));
    // An error in the test's own line is the same error wherever a missing name is used.
    let place = innermost
        .filter(|_| case.documented_cause() != Some(DocumentedCause::MissingName))
        .unwrap_or(if case.verdict == Verdict::Re { "" } else { failure });
    Some((&case.message, place))
}

/// `is_shown` picks among the group's cases. `told` has the errors that have been explained, each with its case.
pub fn cases<'a>(
    result: &'a SolutionResult,
    group: &GroupResult,
    is_shown: impl Fn(&CaseResult) -> bool,
    told: &mut Told<'a>,
) -> String {
    let mut text = String::new();
    if let Some(required) = &group.blocked_by {
        let _ = writeln!(text, "This group earns points only once all of {} passes.", one_line(required));
    }
    let mut explained = 0;
    for (number, case) in (1..)
        .zip(result.cases.iter().filter(|case| case.group == group.group))
        .filter(|found| is_shown(found.1))
    {
        let name = one_line(case.rare.title.as_deref().unwrap_or(&case.case));
        let (verdict, said) = (case.verdict, spelled_out(case.verdict));
        let first = error_of(case).filter(|_| !case.hidden).map(|error| *told.entry(error).or_insert(case));
        if let Some(first) = first.filter(|first| first.case != case.case) {
            let first = one_line(first.rare.title.as_deref().unwrap_or(&first.case));
            let _ = writeln!(text, "{said}: {name}: the same error as in {first}");
            continue;
        }
        let _ = match verdict {
            _ if case.hidden => writeln!(text, "{said}: hidden case {number}"),
            Verdict::Ac | Verdict::Skip => match case.rare.value.zip(case.rare.best) {
                Some((value, best)) => {
                    writeln!(text, "{said}: {name}: its value is {value}, and {best} earns full points")
                }
                None => writeln!(text, "{said}: {name}"),
            },
            _ => writeln!(text, "{said}: {name}: {}", first_line(&case.message)),
        };
        if verdict.is_failure() && !case.hidden && explained < EXPLAINED {
            explained += 1;
            text += &Evidence::of_case(case, Reader::Student).plain();
        }
    }
    text
}

/// A marker's comments, each under its line.
fn comments(document: &Document, row: &Row) -> String {
    let comments = &row.student.marks.comments;
    let mut text =
        String::from(if comments.is_empty() { "" } else { "\n== Comments from the course staff\n" });
    for together in comments.chunk_by(|a, b| (&a.problem, &a.file, a.line) == (&b.problem, &b.file, b.line)) {
        let first = &together[0];
        let place = match (&first.file, first.line) {
            (Some(file), Some(line)) => format!("{}, {file}:{line}", first.problem),
            _ => first.problem.clone(),
        };
        let _ = writeln!(text, "{}", one_line(&place));
        if let Some(line) = quoted(document, row, first) {
            let _ = writeln!(text, "  | {}", one_line(&line.trim_end().replace('\t', "    ")));
        }
        for comment in together {
            let _ = writeln!(text, "  > {}", printable(&comment.text).trim_end().replace('\n', "\n    "));
        }
    }
    text
}

fn quoted<'a>(document: &'a Document, row: &'a Row, comment: &Comment) -> Option<&'a str> {
    let result = row.judged(document).find(|result| result.problem == comment.problem)?;
    let source = result.sources.iter().find(|source| Some(&source.name) == comment.file.as_ref())?;
    source.text.lines().nth(comment.line?.checked_sub(1)?)
}
