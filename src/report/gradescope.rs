//! Gradescope's `results.json`, which the student reads. Each group is one test.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::feedback::{self, NOT_JUDGED};
use super::json;
use crate::model::verdict::Verdict;
use crate::results::document::{Document, SolutionResult};
use crate::text::one_line;

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let students = document.class.iter().flat_map(|class| &class.students);
    let mut lines: Vec<String> =
        students.flat_map(|student| &student.attention).map(|note| one_line(note)).collect();
    let mut tests = Vec::new();
    for result in &document.results {
        let Some(problem) = document.problem(&result.problem) else { continue };
        lines.push(feedback::overview(problem, result));
        let is_alone = document.results.len() <= document.problems.len();
        let owner =
            if is_alone { result.problem.clone() } else { format!("{}/{}", result.problem, result.label()) };
        tests.extend(feedback::scored_groups(result).iter().map(|group| {
            let mut test = json!({
                "name": one_line(format!("{owner}: {}", group.group).trim_end_matches([':', ' '])),
                "score": group.score,
                "status": if group.verdict == Verdict::Ac && group.blocked_by.is_none() { "passed" } else { "failed" },
                "output": feedback::cases(result, group),
                "visibility": "visible",
            });
            if let Some(points) = feedback::group_points(problem, group) {
                test["max_score"] = points.into();
            }
            test
        }));
    }
    // The default format would render a student's text as HTML.
    let mut report = json!({
        "output": lines.join("\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    });
    // With no score Gradescope reports a failed autograder, which is the truth, and not a zero.
    let is_judged = |result: &&SolutionResult| result.verdict != Verdict::Skip || document.class.is_some();
    let scores: Vec<_> = document.results.iter().filter(is_judged).map(|result| result.score).collect();
    let is_one_student = document.class.as_ref().is_some_and(|class| class.students.len() == 1);
    // What a student must put right is told to them, with no number.
    let is_undecided = document
        .class
        .iter()
        .flat_map(|class| &class.students)
        .any(|student| student.undecided)
        || document.results.iter().any(|result| result.student.is_some() && result.verdict == Verdict::Skip);
    match scores.iter().copied().sum::<Option<f64>>() {
        _ if is_undecided && is_one_student && !document.interrupted => {}
        Some(score) if !document.interrupted && (!scores.is_empty() || document.results.is_empty()) => {
            (report["score"], report["tests"]) = ((score + 0.0).into(), Value::from(tests));
        }
        _ => report["output"] = NOT_JUDGED.into(),
    }
    json::write(&report, out)
}
