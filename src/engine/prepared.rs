//! A problem made ready for judging: its inputs checked, its answers found, and its cases in order.

use std::cmp::Reverse;

use super::attempt::Test;
use super::case_runner::CaseRunner;
use super::plan::Plan;
use super::pool::Engine;
use super::test_data::{Answer, TestData};
use crate::model::error::{Error, Result};
use crate::model::problem::Problem;
use crate::scoring::Scorer;
use crate::store::digest::key_of;

pub struct PreparedProblem<'a> {
    pub problem: &'a Problem,
    pub runner: CaseRunner<'a>,
    pub scorer: Scorer<'a>,
    answers: Vec<Option<Answer>>,
    /// The order to run the cases in.
    pub order: Vec<usize>,
    /// With a history or a shard, the key of each test.
    pub test_keys: Vec<String>,
}

impl<'a> PreparedProblem<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem, plan: &Plan) -> Result<Self> {
        let data = TestData::new(engine, problem);
        let runner = CaseRunner::new(engine, problem)?;
        let needs_work = data.can_validate() || problem.cases.iter().any(|case| case.answer.is_none());
        let answers = if needs_work {
            engine.map(&problem.cases, |worker, case| data.prepare(worker, case))?
        } else {
            Vec::new()
        };
        let mut order: Vec<usize> = (0..problem.cases.len()).collect();
        if !plan.fail_fast && problem.groups[0].legacy.is_none() {
            // Long work first, so that no core is left waiting at the end.
            order.sort_by_cached_key(|&case| {
                Reverse(problem.cases[case].input.metadata().map_or(0, |file| file.len() >> 14))
            });
        }
        if !plan.urgent.is_empty() {
            order.sort_by_cached_key(|&case| {
                !plan.urgent.contains(&(problem.name.clone(), problem.cases[case].name.clone()))
            });
        }
        let mut prepared =
            Self { problem, runner, scorer: Scorer::new(problem), answers, order, test_keys: Vec::new() };
        if plan.history.is_some() || plan.shard.is_some() {
            let indices: Vec<usize> = (0..problem.cases.len()).collect();
            prepared.test_keys = engine.map(&indices, |_, &case| {
                key_of("test", &prepared.test(case)).map_err(|cause| Error::Usage(cause.to_string()))
            })?;
        }
        Ok(prepared)
    }

    pub fn test(&self, index: usize) -> Test<'_> {
        Test::of_case(
            self.problem,
            &self.problem.cases[index],
            self.answers.get(index).and_then(Option::as_ref).map(Answer::data),
        )
    }
}
