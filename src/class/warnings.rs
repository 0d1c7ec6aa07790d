//! What looks wrong with a judged class as a whole.

use std::collections::{BTreeMap, HashMap};

use super::names::{listed, plain_id};
use crate::model::verdict::Verdict;
use crate::results::class::Student;
use crate::results::document::Document;
use crate::results::missing_modules::module_lacked_by;

/// The fewest students for a warning. With fewer, one student's mistake would look like the course's.
const SEVERAL: usize = 2;
const DAY: u64 = 86_400;

pub fn of_results(document: &Document) -> Vec<String> {
    let mut warnings = Vec::new();
    for problem in &document.problems {
        let scored = Vec::from_iter(
            document
                .results
                .iter()
                .filter(|result| result.problem == problem.problem && result.score.is_some()),
        );
        let mut lacking = BTreeMap::<_, usize>::new();
        scored
            .iter()
            .filter_map(|it| module_lacked_by(it))
            .for_each(|name| *lacking.entry(name).or_default() += 1);
        warnings.extend(lacking.into_iter().map(|(name, students)| format!(
            "{}: the module `{name}` is not installed, and {} failed without it; if it is allowed, install it and grade again with --rerun",
            problem.problem, crate::text::count(students, "submission")
        )));
        let ran = Vec::from_iter(scored.iter().filter(|result| result.verdict != Verdict::Ce));
        if scored.len() >= SEVERAL
            && scored.iter().all(|result| result.score == Some(0.0))
            && problem.points != Some(0.0)
        {
            let suspect = if ran.is_empty() {
                "the compiler's flags"
            } else {
                "the answers, the checker and the limits"
            };
            warnings.push(format!(
                "{}: all {} submissions score 0; check that this is the right problem, and {suspect}",
                problem.problem,
                scored.len()
            ));
        } else if ran.len() >= SEVERAL {
            let verdicts =
                |index: usize| ran.iter().filter_map(move |result| Some(result.cases.get(index)?.verdict));
            let is_unpassed = |index: usize| {
                verdicts(index).all(|verdict| verdict != Verdict::Ac)
                    && verdicts(index).filter(|verdict| verdict.is_failure()).count() >= SEVERAL
            };
            let unpassed = Vec::from_iter(
                ran[0]
                    .cases
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| is_unpassed(*index))
                    .map(|(_, case)| &case.case),
            );
            if !unpassed.is_empty() {
                warnings.push(format!(
                    "{}: nobody passes {}; check the answer and the limits with `judge check`",
                    problem.problem,
                    listed(unpassed.iter())
                ));
            }
        }
    }
    let charged =
        document.class.iter().filter(|class| class.charge().is_some()).flat_map(|class| &class.students);
    let handed_in = Vec::from_iter(charged.filter(|student| student.submitted));
    if handed_in.len() > SEVERAL && handed_in.iter().all(|student| student.late_seconds > Some(DAY)) {
        warnings.push(format!("all {} submissions are over a day late; check the deadline", handed_in.len()));
    }
    warnings
}

pub fn of_students(students: &[Student]) -> Vec<String> {
    let mut warnings = Vec::new();
    let expected = Vec::from_iter(students.iter().filter(|student| !student.unmatched && !student.excused));
    let absent = expected.iter().filter(|student| !student.submitted).count();
    if absent * 2 > expected.len() {
        warnings.push(format!("{absent} of {} students have no submission; check that the roster and the download belong together", expected.len()));
    }
    let mut seen = HashMap::new();
    for student in students.iter().filter(|student| student.submitted && !student.id.is_empty()) {
        if let Some(other) = seen.insert(plain_id(&student.id), &student.key) {
            warnings.push(format!("`{other}` and `{}` go by nearly the same id, and were graded as two students; if they are one, remove a submission", student.key));
        }
    }
    warnings
}
