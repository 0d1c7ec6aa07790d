//! Problems, results and classes for the unit tests of this folder.

use serde_json::{Value, json};

use crate::model::case::{Case, Content};
use crate::model::group::Group;
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::class::Class;
use crate::results::document::{CaseResult, SolutionResult};

/// Each group, the root first, with the number of its own cases.
pub fn problem(groups: Vec<(Group, usize)>) -> Problem {
    let mut cases = Vec::new();
    for (index, (group, count)) in groups.iter().enumerate() {
        cases.extend((1..=*count).map(|number| Case {
            name: format!("{}/{number}", group.name),
            input: Content::Text(String::new()),
            answer: None,
            written_at: None,
            group: index,
            options: Default::default(),
        }));
    }
    let groups = groups.into_iter().map(|(group, _)| group).collect();
    Problem { groups, cases, ..Problem::new("p".into(), "p".into()) }
}

/// A result that is not scored yet, from verdicts such as `AC WA`.
pub fn judged(problem: &Problem, verdicts: &str) -> SolutionResult {
    let verdict = |code| Verdict::ALL.into_iter().find(|verdict| verdict.code() == code).unwrap();
    let verdicts = Vec::from_iter(verdicts.split_whitespace().map(verdict));
    assert_eq!(verdicts.len(), problem.cases.len());
    let result =
        |(case, verdict): (&Case, _)| CaseResult { case: case.name.clone(), verdict, ..Default::default() };
    SolutionResult { cases: problem.cases.iter().zip(verdicts).map(result).collect(), ..Default::default() }
}

/// A class of one, who handed work in on time unless `student` says otherwise. Both hold keys of the document.
pub fn class_of_one(class: Value, student: Value) -> Class {
    let with = |mut base: Value, more: Value| {
        base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        base
    };
    let ann = json!({"key": "ann", "name": "Ann", "id": "1", "submitted": true, "late": false});
    let base = json!({"layout": "folders", "assignment": "", "students": [with(ann, student)]});
    serde_json::from_value(with(base, class)).unwrap()
}
