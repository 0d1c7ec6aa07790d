//! Gradescope's `results.json`, which the student reads. Each group is one test for each visibility in it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::json;
use crate::model::verdict::Verdict;
use crate::report::feedback::{self, NOT_JUDGED, Told};
use crate::results::document::{CaseResult, Document, SolutionResult};
use crate::scoring::tidy;
use crate::text::one_line;

const LATER: [&str; 2] = ["after_due_date", "after_published"];

pub fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let students = document.class.iter().flat_map(|class| &class.students);
    let mut lines: Vec<String> =
        students.flat_map(|student| &student.attention).map(|note| one_line(note)).collect();
    let mut tests = Vec::new();
    for result in &document.results {
        let Some(problem) = document.problem(&result.problem) else { continue };
        let (heading, overview) = feedback::overview(problem, result);
        // The heading has the verdict and the score of all tests.
        let has_unseen = !feedback::scored_groups(result).is_empty()
            && result.cases.iter().any(|case| case.rare.visibility.is_some());
        lines.extend((!has_unseen).then_some(heading).into_iter().chain([overview]));
        let is_alone = document.results.len() <= document.problems.len();
        let owner = if is_alone { result.problem.clone() } else { result.full_label() };
        let mut told = Told::new();
        for group in feedback::scored_groups(result) {
            let own = || result.cases.iter().filter(|case| case.group == group.group);
            let sum = |value: fn(&CaseResult) -> f64, visibility: Option<&str>| {
                tidy(own().filter(|case| case.rare.visibility.as_deref() == visibility).map(value).sum())
            };
            let visibilities = BTreeSet::from_iter(own().map(|case| case.rare.visibility.as_deref()));
            // A score that is no sum of its tests' would tell of the unseen ones, and so is shown with them.
            let is_sum = (own().map(|case| case.score).sum::<f64>() - group.score).abs() < 1e-3;
            for &visibility in &visibilities {
                let is_part = |case: &CaseResult| case.rare.visibility.as_deref() == visibility;
                let unseen = own().filter_map(|case| case.rare.points).sum::<f64>();
                let (score, points) = match (feedback::group_points(problem, group), visibility) {
                    (points, _) if visibilities.len() == 1 => (group.score, points),
                    (points, _) if !is_sum => {
                        if visibilities.last() == Some(&visibility) {
                            (group.score, points)
                        } else {
                            (0.0, Some(0.0))
                        }
                    }
                    (points, None) => {
                        (sum(|case| case.score, None), points.map(|points| tidy(points - unseen).max(0.0)))
                    }
                    _ => (
                        sum(|case| case.score, visibility),
                        Some(sum(|case| case.rare.points.unwrap_or(0.0), visibility)),
                    ),
                };
                let is_passed = own().filter(|case| is_part(case)).all(|case| case.verdict == Verdict::Ac)
                    && group.blocked_by.is_none();
                let part = visibility
                    .filter(|_| visibilities.len() > 1)
                    .map(|it| format!(" ({it})"))
                    .unwrap_or_default();
                let mut test = json!({
                    "name": one_line(format!("{owner}: {}", group.group).trim_end_matches([':', ' '])) + &part,
                    "score": score,
                    "status": if is_passed { "passed" } else { "failed" },
                    "output": feedback::cases(result, group, is_part, &mut told),
                    "visibility": visibility.map_or("visible", |it| if LATER.contains(&it) { it } else { "hidden" }),
                });
                if let Some(points) = points {
                    let is_bonus = problem.groups.iter().any(|info| info.bonus && info.group == group.group);
                    test["max_score"] = if is_bonus { 0.0 } else { points }.into();
                }
                tests.push(test);
            }
        }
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
