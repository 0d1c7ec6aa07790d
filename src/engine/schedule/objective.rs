//! Scoring a problem with an `objective`: each valid case by its value against the best.

use super::prepared::PreparedProblem;
use crate::engine::data::test_data::TestData;
use crate::engine::pool::Engine;
use crate::judging::Candidate;
use crate::model::error::{Blame, Result, refuse};
use crate::model::objective::Objective;
use crate::model::verdict::{Credit, Verdict};
use crate::results::document::SolutionResult;
use crate::scoring::{expectations, take_deductions};

/// The reference's value on each case. Its output is kept, so one that draws random numbers still sets one standard.
pub fn values_of_reference(engine: &Engine, prepared: &PreparedProblem) -> Result<Option<Vec<Option<f64>>>> {
    let (problem, runner) = (prepared.problem, &prepared.runner);
    let Some(reference) = problem.reference_source().filter(|_| problem.objective.is_some()) else {
        return Ok(None);
    };
    let data = TestData::new(engine, problem);
    let program = engine.on_one(|worker| engine.build_helper(worker, reference, problem.compile_limits))?;
    let values = engine.map(&Vec::from_iter(0..problem.cases.len()), |worker, &at| {
        let (test, case) = (prepared.test(at), &problem.cases[at]);
        let ruling = match problem.judging.is_interactive() {
            true => {
                runner.judge(worker, Candidate::new(&program, problem.jury.limits), &test).map(|it| it.ruling)
            }
            false => {
                let output = data.answer_of_reference(worker, case)?;
                runner.check_output(worker, &test, output.data())
            }
        };
        match ruling.or_judge(case.place())? {
            ruling if ruling.verdict == Verdict::Ac => Ok(ruling.value),
            ruling => refuse!("{}: the reference gets {}: {}", case.place(), ruling.verdict, ruling.message),
        }
    });
    values.map(Some)
}

/// Without `of_reference`, the best is that of these results.
pub fn rescore(
    prepared: &PreparedProblem,
    (objective, of_reference): (Objective, Option<Vec<Option<f64>>>),
    results: &mut [&mut SolutionResult],
    is_partial: bool,
) {
    let best_of = |at: usize| {
        results
            .iter()
            .filter_map(|result| result.cases.get(at)?.rare.value)
            .reduce(|a, b| objective.better(a, b))
    };
    let best = of_reference.unwrap_or_else(|| (0..prepared.problem.cases.len()).map(best_of).collect());
    for result in results.iter_mut().filter(|result| result.score.is_some()) {
        for (case, best) in result.cases.iter_mut().zip(&best) {
            case.rare.change(|it| {
                it.best = best.filter(|_| it.value.is_some());
                it.credit = it
                    .value
                    .zip(*best)
                    .map(|(value, best)| Credit::Fraction(objective.ratio(value, best).min(1.0)));
            });
        }
        prepared.scorer.score(result);
        take_deductions(result);
        let solution =
            prepared.problem.solutions.iter().find(|it| it.name == result.solution && it.student.is_none());
        if let Some(solution) =
            solution.filter(|it| it.known_failures.is_empty() && result.verdict == Verdict::Ac)
        {
            result.unexpected = expectations::unmet(&solution.expect, result, !is_partial);
        }
    }
}
