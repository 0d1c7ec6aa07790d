//! What a solution would earn by guessing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::engine::TestData;
use crate::engine::data::test_data::Answer;
use crate::judging::blame;
use crate::judging::{CaseRunner, Test};
use crate::model::error::{Blame, Result};
use crate::results::check::ProblemCheck;
use crate::results::document::{CaseResult, SolutionResult};
use crate::run::Data;
use crate::scoring::Scorer;
use crate::text::{excerpt, show_points};

/// No one would guess a longer answer.
const LONGEST_GUESS: u64 = 256;

/// Scores the empty output and the commonest answers as if a solution always printed them.
pub(super) fn try_guessing(
    data: &TestData,
    runner: &CaseRunner,
    answers: &[Option<Answer>],
    check: &mut ProblemCheck,
) -> Result<()> {
    let problem = data.problem;
    let tests: Vec<Test> = problem
        .cases
        .iter()
        .zip(answers)
        .map(|(case, computed)| Test::of_case(problem, case, computed.as_ref().map(Answer::data)))
        .collect();
    let mut counts: BTreeMap<Vec<u8>, usize> = BTreeMap::new();
    for test in &tests {
        let answer = test.answer_or_empty().head(LONGEST_GUESS + 1).or_judge("reading an answer")?;
        if answer.len() as u64 <= LONGEST_GUESS && !answer.trim_ascii().is_empty() {
            *counts.entry([answer.trim_ascii_end(), b"\n"].concat()).or_default() += 1;
        }
    }
    let mut commonest = Vec::from_iter(counts);
    commonest.sort_by_key(|(_, count)| Reverse(*count));
    let scorer = Scorer::new(problem);
    let mut guesses = vec![("an empty output".to_string(), Vec::new())];
    for (answer, _) in commonest.into_iter().take(3) {
        guesses.push((format!("the constant output `{}`", excerpt(&answer, 40, 1)), answer));
    }
    if problem.judging.comparison().allows_prompts() {
        for last in [20, 1000] {
            let numbers = (0..=last).flat_map(|number| format!("{number}\n").into_bytes()).collect();
            guesses.push((format!("printing every number from 0 to {last}"), numbers));
        }
    }
    for (what, guess) in guesses {
        let rulings = data.engine.map(&tests, |worker, test| {
            runner
                .check_output(worker, test, Data::Memory(&guess))
                .map_err(|cause| blame("checking a guess", cause))
        })?;
        let cases = rulings
            .into_iter()
            .map(|ruling| CaseResult {
                credit: ruling.credit,
                ..CaseResult::not_run(ruling.verdict, ruling.message)
            })
            .collect();
        let mut result = SolutionResult { cases, ..SolutionResult::default() };
        scorer.score(&mut result);
        // Any answer passes its own case, which is no flaw unless that case is worth a great deal.
        let is_notable = |score: f64| {
            guess.is_empty() || result.passed() > 1 || scorer.points(0).is_some_and(|all| score * 2.0 > all)
        };
        match (result.score, result.deciding_case()) {
            (Some(score), _) if score > 0.0 && is_notable(score) => {
                check.warnings.push(format!(
                    "{what} would earn {} points, passing {} of {} cases",
                    show_points(score),
                    result.passed(),
                    tests.len()
                ));
            }
            (None, Some(case)) => check
                .warnings
                .push(format!("{what} would be JE, since the checker fails on it: {}", case.message)),
            _ => {}
        }
    }
    Ok(())
}
