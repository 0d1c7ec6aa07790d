//! Running a few cases again, to find a submission that passes or fails by chance.

use std::sync::Arc;

use super::prepared::PreparedProblem;
use crate::build::Program;
use crate::engine::plan::Plan;
use crate::judging::{Candidate, Worker, sample_of_cases};
use crate::model::error::Result;
use crate::model::limits::Limits;
use crate::model::suite::Isolate;
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;

/// Of the passed cases, and again of the failed.
const MOST_CASES: usize = 5;

/// The cases whose second verdict is not their first. `key` is the solution's in the history, and
/// `program` is asked for only where a second verdict is not stored.
pub fn unstable_cases(
    worker: &mut Worker,
    prepared: &PreparedProblem,
    plan: &Plan,
    (key, limits): (&str, Limits),
    results: &[CaseResult],
    program: impl FnOnce(&mut Worker) -> Option<Arc<Program>>,
) -> Result<Vec<String>> {
    let passed = sample_of_cases(results, &[Verdict::Ac], MOST_CASES);
    let failed = sample_of_cases(results, &[Verdict::Wa, Verdict::Re], MOST_CASES);
    // Tests that share a process may rightly end otherwise when one is run alone.
    let share_state = prepared.problem.judging.suite().is_some_and(|suite| suite.isolate == Isolate::File);
    let Some(history) = plan.history.filter(|_| !passed.is_empty() && !failed.is_empty() && !share_state)
    else {
        return Ok(Vec::new());
    };
    let key = format!("{key} again");
    let mut second = history.recall(&key)?;
    let sample = passed.into_iter().chain(failed);
    let wanted =
        Vec::from_iter(sample.filter(|&case| plan.rerun || !second.contains_key(&prepared.test_keys[case])));
    if let Some(program) = (!wanted.is_empty()).then(|| program(worker)).flatten() {
        for case in wanted {
            let who = Candidate::new(&program, limits);
            let attempt = prepared.on_unchanged_test(case, |test| prepared.runner.judge(worker, who, test));
            // A run that the judge could not make shows nothing, and the grade does not rest on it.
            let Ok(Ok(attempt)) = attempt else { break };
            let result = CaseResult::not_run(attempt.ruling.verdict, String::new());
            history.record(&key, &prepared.test_keys[case], &result)?;
            second.insert(prepared.test_keys[case].clone(), result);
        }
    }
    let changed = |&case: &usize| {
        let again = second.get(&prepared.test_keys[case]);
        let verdicts = again.map(|again| [again.verdict, results[case].verdict]);
        verdicts.is_some_and(|both| {
            both[0] != both[1] && both.iter().all(|it| Verdict::OF_ENDED_RUNS.contains(it))
        })
    };
    Ok((0..results.len()).filter(changed).map(|case| results[case].case.clone()).collect())
}
