//! A row for each student, which every format with grades shares.

use std::collections::HashMap;

use serde::Serialize;

use super::total::Breakdown;
use crate::model::verdict::Verdict;
use crate::results::class::Student;
use crate::results::document::{Document, SolutionResult};

#[derive(Serialize)]
pub struct Row {
    pub student: Student,
    /// For each problem, an index into the document's results.
    pub results: Vec<Option<usize>>,
    /// For each problem. `None` is a blank, which is never to be read as zero.
    pub scores: Vec<Option<f64>>,
    /// Their sum, before marks and lateness.
    pub automatic: Option<f64>,
    pub breakdown: Breakdown,
    pub total: Option<f64>,
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&'static str")]
pub enum Status {
    Graded,
    Incomplete,
    Missing,
    Excused,
    NeedsAttention,
    JudgeError,
    // The rest are for a solution's row, outside a class.
    Skipped,
    Unexpected,
    AsExpected,
}

impl Status {
    pub fn words(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::Incomplete => "incomplete",
            Self::Excused => "excused",
            Self::Missing => "missing",
            Self::NeedsAttention => "needs attention",
            Self::JudgeError => "judge error",
            Self::Skipped => "skipped",
            Self::Unexpected => "unexpected",
            Self::AsExpected => "as expected",
        }
    }
}

impl From<Status> for &'static str {
    fn from(status: Status) -> Self {
        status.words()
    }
}

/// Without a class, each solution has a row.
pub fn rows(document: &Document) -> Vec<Row> {
    let Some(class) = &document.class else {
        return document
            .results
            .iter()
            .enumerate()
            .map(|(index, result)| of_solution(document, index, result))
            .collect();
    };
    let keys = document.results.iter().map(|result| (result.student_key.as_deref(), result.problem.as_str()));
    let found: HashMap<_, usize> = keys.zip(0..).collect();
    let possible = points(document);
    let row = |student: &Student| {
        let results: Vec<_> = document
            .problems
            .iter()
            .map(|problem| found.get(&(Some(&student.key), &problem.problem)).copied())
            .collect();
        let judged = || results.iter().flatten().map(|&index| &document.results[index]);
        // A shard holds only some of the results, so one that is absent says nothing.
        let is_excused = student.excused && !student.submitted;
        let unjudged = (!student.undecided && !is_excused && document.shard.is_none()).then_some(0.0);
        let scores: Vec<_> = results
            .iter()
            .map(|found| found.map_or(unjudged, |index| document.results[index].score))
            .collect();
        let automatic = scores.iter().copied().sum::<Option<f64>>();
        let breakdown = Breakdown::of(class, student, possible);
        let total = student.marks.r#override.or(automatic.and_then(|automatic| breakdown.total(automatic)));
        let status = match () {
            () if judged().any(|result| result.verdict == Verdict::Je) => Status::JudgeError,
            () if student.marks.r#override.is_some() => Status::Graded,
            () if is_excused => Status::Excused,
            () if total.is_none() => Status::NeedsAttention,
            () if !student.submitted => Status::Missing,
            () if results.contains(&None) => Status::Incomplete,
            () => Status::Graded,
        };
        Row { student: student.clone(), results, scores, automatic, breakdown, total, status }
    };
    class.students.iter().map(row).collect()
}

fn of_solution(document: &Document, index: usize, result: &SolutionResult) -> Row {
    let key = format!("{}/{}", result.problem, result.solution);
    let results: Vec<_> = document
        .problems
        .iter()
        .map(|problem| (problem.problem == result.problem).then_some(index))
        .collect();
    Row {
        student: Student {
            id: key.clone(),
            key,
            name: result.solution.clone(),
            submitted: true,
            attention: Vec::from_iter(result.unexpected.clone()),
            ..Student::default()
        },
        scores: results.iter().map(|own| own.and(result.score)).collect(),
        results,
        automatic: result.score,
        breakdown: Breakdown::default(),
        total: result.score,
        status: match result.verdict {
            Verdict::Je => Status::JudgeError,
            Verdict::Skip => Status::Skipped,
            _ if result.is_unexpected() => Status::Unexpected,
            _ => Status::AsExpected,
        },
    }
}

impl Row {
    pub fn judged<'a>(&self, document: &'a Document) -> impl Iterator<Item = &'a SolutionResult> {
        self.results.iter().flatten().map(|&index| &document.results[index])
    }
}

/// The best possible total, manual parts included, where there is one.
pub fn points(document: &Document) -> Option<f64> {
    let manual = document.class.iter().flat_map(|class| &class.manual_parts).map(|part| Some(part.points));
    document.problems.iter().map(|problem| problem.points).chain(manual).sum()
}

/// Whether a row has no total, or the class has a warning. A shard cannot tell.
pub fn needs_attention(document: &Document) -> bool {
    let has_warnings = document.class.as_ref().is_some_and(|class| !class.warnings.is_empty());
    document.shard.is_none()
        && (has_warnings
            || rows(document).iter().any(|row| row.status == Status::NeedsAttention || row.student.unmatched))
}
