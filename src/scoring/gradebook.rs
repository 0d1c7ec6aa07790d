//! A row for each student, which every format with grades shares: from the automatic score to the total,
//! with the teacher's marks and lateness.

use std::collections::HashMap;

use serde::Serialize;

use super::tidy;
use crate::model::verdict::Verdict;
use crate::results::class::{Class, LateOf, LatePeriod, Student};
use crate::results::document::{Document, SolutionResult};

#[derive(Serialize)]
pub struct Row {
    pub student: Student,
    /// For each problem, an index into the document's results.
    pub results: Vec<Option<usize>>,
    /// The score for each problem. `None` is a blank, which is never to be read as zero.
    pub scores: Vec<Option<f64>>,
    /// The sum of `scores`, before marks and lateness.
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
        let breakdown = Breakdown::of(class, student, possible, automatic);
        let total = student.marks.r#override.or(automatic.and_then(|automatic| breakdown.total(automatic)));
        let status = match () {
            () if judged().any(|result| document.is_open_error(result)) => Status::JudgeError,
            () if student.marks.r#override.is_some() => Status::Graded,
            () if is_excused => Status::Excused,
            () if total.is_none() => Status::NeedsAttention,
            () if !student.submitted => Status::Missing,
            () if results.contains(&None) || judged().any(|result| result.unattempted) => Status::Incomplete,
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
    /// Whether marking alone will give it a total.
    pub fn only_waits(&self) -> bool {
        self.total.is_none() && self.automatic.is_some() && self.breakdown.lacking.is_empty()
    }

    pub fn needs_decision(&self) -> bool {
        matches!(self.status, Status::JudgeError | Status::NeedsAttention) && !self.only_waits()
    }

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

const DAY: f64 = 86_400.0;
const HOUR: f64 = 3600.0;

#[derive(Default, Serialize)]
pub struct Breakdown {
    /// Manual parts and the adjustment together.
    added: f64,
    /// A day that has begun counts in full. `None` where the download says only "late".
    pub days_late: Option<f64>,
    /// The days or hours that are charged, or 1 for a charge made once. `None` where that is not known.
    pub charged_periods: Option<f64>,
    pub penalty: f64,
    /// Whether `late_cap` lessened the penalty.
    #[serde(skip)]
    pub is_capped: bool,
    /// A remark for each manual part that waits for a marker.
    pub unmarked: Vec<String>,
    /// What else the teacher has yet to supply before there is a total.
    pub lacking: Vec<String>,
}

impl Breakdown {
    /// `possible` includes the manual parts.
    pub fn of(class: &Class, student: &Student, possible: Option<f64>, automatic: Option<f64>) -> Self {
        let marks = &student.marks;
        let periods_beyond = |extension: f64, period: f64| match (marks.days_late, student.late_seconds) {
            (Some(days), _) => Some(tidy((days - extension) * DAY / period).ceil().max(0.0)),
            (None, Some(seconds)) => {
                let over = seconds as f64 - (extension * DAY).round();
                Some(if over > class.grace_seconds as f64 { (over / period).ceil() } else { 0.0 })
            }
            (None, None) => (!student.late).then_some(0.0),
        };
        let charge = class.charge();
        let charged_periods = match charge.map(|charge| charge.per) {
            None => Some(0.0),
            Some(LatePeriod::Day) => periods_beyond(marks.extension, DAY),
            Some(LatePeriod::Hour) => periods_beyond(marks.extension, HOUR),
            Some(LatePeriod::Once) => {
                let is_surely_late = marks.extension == 0.0 && class.grace_seconds == 0;
                periods_beyond(marks.extension, DAY)
                    .map(|days| days.min(1.0))
                    .or(is_surely_late.then_some(1.0))
            }
        };
        let (mut unmarked, mut lacking) = (Vec::new(), Vec::new());
        if student.submitted && marks.r#override.is_none() {
            let is_blank = |index: usize| marks.parts.get(index).is_none_or(Option::is_none);
            let blank = class.manual_parts.iter().enumerate().filter(|(index, _)| is_blank(*index));
            let waiting = blank.filter(|(_, part)| !marks.conflicts.contains(&part.name));
            unmarked.extend(waiting.map(|(_, part)| format!("{} is not marked yet", part.name)));
            let disputed =
                |what| format!("markers disagree about {what}; settle it in report.html, under Mark");
            lacking.extend(marks.conflicts.iter().map(disputed));
            if charged_periods.is_none() {
                lacking.push("late, but the days are missing; give `days_late` in the marks".into());
            }
        }
        let added = marks.parts.iter().flatten().sum::<f64>() + marks.adjust;
        let (base, most) = match class.late_of {
            LateOf::Possible => (possible.unwrap_or(0.0), f64::INFINITY),
            LateOf::Earned => ((automatic.unwrap_or(0.0) + added).max(0.0), 1.0),
        };
        let amount = charge.map_or(0.0, |charge| charge.amount) * charged_periods.unwrap_or(0.0);
        let is_points = charge.is_some_and(|charge| charge.is_points);
        let full = if is_points { amount } else { amount.min(most) * base };
        let penalty = class.late_cap.map_or(full, |cap| full.min(cap * base));
        let (days_late, is_capped) = (periods_beyond(0.0, DAY), tidy(penalty) < tidy(full));
        Self { added, days_late, charged_periods, penalty, is_capped, unmarked, lacking }
    }

    pub fn total(&self, automatic: f64) -> Option<f64> {
        // A package may score below zero, which stands unless marks or lateness change it.
        let is_plain = self.added == 0.0 && self.penalty == 0.0;
        let total = if is_plain { automatic } else { (automatic + self.added - self.penalty).max(0.0) };
        (self.lacking.is_empty() && self.unmarked.is_empty()).then_some(total)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Verdict::*;
    use super::*;
    use crate::results::document::ShardInfo;
    use crate::scoring::fixtures::class_of_one;

    const BOTH: [(Verdict, Option<f64>); 2] = [(Ac, Some(60.0)), (Wa, Some(10.0))];

    /// Two problems, of 60 and 40 points, with one student's results for the first of them.
    fn document(class: Value, student: Value, results: &[(Verdict, Option<f64>)]) -> Document {
        let problems = [("a", 60), ("b", 40)].map(|(name, points)| {
            json!({"problem": name, "points": points, "groups": [],
                "time_limit_ms": 1, "memory_limit_kib": 1, "output_limit_kib": 1})
        });
        let results = Vec::from_iter(results.iter().zip(["a", "b"]).map(|((verdict, score), problem)| {
            json!({"problem": problem, "solution": "s", "student_key": "ann",
                "verdict": verdict, "score": score, "cases": []})
        }));
        let class = class_of_one(class, student);
        let document =
            json!({"schema": 1, "sandbox": "", "problems": problems, "class": class, "results": results});
        serde_json::from_value(document).unwrap()
    }

    fn summary(document: &Document) -> Vec<(&'static str, Option<f64>)> {
        rows(document).iter().map(|row| (row.status.words(), row.total)).collect()
    }

    #[test]
    fn each_status_has_its_total() {
        for (student, results, expected) in [
            (json!({}), &BOTH[..], ("graded", Some(70.0))),
            (json!({}), &[(Ce, Some(0.0)), (Ac, Some(40.0))], ("graded", Some(40.0))),
            (json!({}), &BOTH[..1], ("incomplete", Some(60.0))),
            (json!({"submitted": false}), &[], ("missing", Some(0.0))),
            (json!({"submitted": false, "excused": true}), &[], ("excused", None)),
            (json!({"excused": true}), &BOTH, ("graded", Some(70.0))),
            (json!({"undecided": true}), &BOTH[..1], ("needs attention", None)),
            (json!({}), &[(Ac, Some(60.0)), (Je, None)], ("judge error", None)),
            (json!({"marks": {"override": 5, "adjust": 9}}), &BOTH, ("graded", Some(5.0))),
            (json!({"marks": {"override": 5}, "undecided": true}), &[], ("graded", Some(5.0))),
        ] {
            let document = document(json!({}), student.clone(), results);
            assert_eq!(summary(&document), [expected], "{student} {results:?}");
            assert_eq!(needs_attention(&document), expected.0 == "needs attention", "{student}");
        }
    }

    #[test]
    fn manual_parts_count_in_the_points_possible_and_so_in_the_late_penalty() {
        let class = json!({"manual_parts": [{"name": "Style", "points": 20}], "late_rate": 0.25});
        let late = document(class, json!({"marks": {"parts": [15], "days_late": 1}}), &BOTH);
        assert_eq!((points(&late), rows(&late)[0].automatic), (Some(120.0), Some(70.0)));
        assert_eq!(summary(&late), [("graded", Some(70.0 + 15.0 - 30.0))]);
    }

    #[test]
    fn a_warning_or_an_ownerless_submission_needs_attention() {
        assert!(needs_attention(&document(json!({"warnings": ["everyone has 0"]}), json!({}), &BOTH)));
        assert!(needs_attention(&document(json!({}), json!({"unmatched": true}), &BOTH)));
    }

    #[test]
    fn a_result_that_may_be_in_another_shard_is_blank_and_not_0() {
        let (tests, solutions) = Default::default();
        let shard = Some(ShardInfo {
            index: 1,
            count: 2,
            tests,
            solutions,
            toolchains: Default::default(),
            positions: vec![0],
        });
        let part = Document { shard, ..document(json!({}), json!({}), &BOTH[..1]) };
        let row = &rows(&part)[0];
        assert_eq!((&row.scores[..], row.total), (&[Some(60.0), None][..], None));
        assert!(!needs_attention(&part));
    }

    #[test]
    fn without_a_class_each_solution_has_a_row() {
        let mut run = Document { class: None, ..document(json!({}), json!({}), &BOTH) };
        run.results[1].unexpected = Some("expected AC".into());
        assert_eq!(summary(&run), [("as expected", Some(60.0)), ("unexpected", Some(10.0))]);
        assert_eq!(rows(&run)[1].scores, [None, Some(10.0)]);
    }

    /// Out of 200 points.
    fn total(class: Value, student: Value, automatic: f64) -> Option<f64> {
        let class = class_of_one(class, student);
        Breakdown::of(&class, &class.students[0], Some(200.0), Some(automatic)).total(automatic).map(tidy)
    }

    #[test]
    fn each_day_begun_beyond_the_extension_costs_a_share_of_the_points_possible() {
        for (seconds, marks, expected) in [
            (Some(1), json!({}), Some(60.0)),
            (Some(86_400), json!({}), Some(60.0)),
            (Some(86_401), json!({}), Some(40.0)),
            (Some(86_401), json!({"extension": 1}), Some(60.0)),
            (Some(86_401), json!({"extension": 5}), Some(80.0)),
            (Some(86_401), json!({"days_late": 0}), Some(80.0)),
            (None, json!({"days_late": 3, "adjust": 5}), Some(25.0)),
            (None, json!({"days_late": 9}), Some(0.0)),
            (None, json!({}), None),
        ] {
            let student = json!({"late": true, "late_seconds": seconds, "marks": marks});
            assert_eq!(total(json!({"late_rate": 0.1}), student.clone(), 80.0), expected, "{student}");
        }
        for seconds in [None, Some(86_401)] {
            let student = json!({"late": true, "late_seconds": seconds});
            assert_eq!(total(json!({}), student, 80.0), Some(80.0), "without a rate, lateness is free");
        }
    }

    #[test]
    fn marks_are_added_and_a_blank_part_leaves_no_total() {
        let class =
            json!({"manual_parts": [{"name": "Style", "points": 10}, {"name": "Tests", "points": 5}]});
        for (student, automatic, expected) in [
            (json!({"marks": {"parts": [7, 0]}}), 80.0, Some(87.0)),
            (json!({"marks": {"parts": [7, 5], "adjust": -2.5}}), 80.0, Some(89.5)),
            (json!({"marks": {"parts": [7, 5], "adjust": -100}}), 80.0, Some(0.0)),
            (json!({"marks": {"parts": [7, null]}}), 80.0, None),
            (json!({}), 80.0, None),
            (json!({"submitted": false}), 0.0, Some(0.0)),
        ] {
            assert_eq!(total(class.clone(), student.clone(), automatic), expected, "{student}");
        }
    }
}
