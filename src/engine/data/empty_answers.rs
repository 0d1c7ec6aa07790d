//! Refusing an answer in which the checker finds nothing to look for.

use crate::judging::machine::Worker;
use crate::model::case::Case;
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::run::Data;

pub fn refuse_empty_answers(
    worker: &mut Worker,
    problem: &Problem,
    case: &Case,
    computed: Option<Data>,
) -> Result<()> {
    let how = case.options.comparison.unwrap_or(problem.judging.comparison());
    if !how.allows_prompts() {
        return Ok(());
    }
    let mut examine = |answer: Data, place: String, what: &str| {
        let fault = answer.open().and_then(|mut text| worker.comparer.answer_fault(&how, &mut text));
        match fault.or_bad_file(place.as_ref())? {
            Some(fault) => refuse!("{place}: {what} {fault}"),
            None => Ok(()),
        }
    };
    match (&case.answer, computed) {
        _ if !case.options.compares_output() => Ok(()),
        (Some(given), _) => {
            let place = given.path().map_or(case.place(), |path| path.display().to_string());
            examine(Data::of(given, problem.raw), place, "the answer")
        }
        (None, Some(computed)) => examine(computed, case.place(), "the reference's answer"),
        (None, None) => Ok(()),
    }
}
