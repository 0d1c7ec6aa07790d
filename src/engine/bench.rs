//! A problem made ready for judging: its inputs checked, its answers found, and its cases in order.

use std::cmp::Reverse;

use super::attempt::Test;
use super::fingerprint;
use super::jury::{Answer, Jury};
use super::plan::Plan;
use super::pool::Engine;
use crate::checker::Data;
use crate::model::error::Result;
use crate::model::problem::{Case, Problem};
use crate::scoring::Scorer;

pub struct Bench<'a> {
    pub jury: Jury<'a>,
    pub scorer: Scorer<'a>,
    answers: Vec<Option<Answer>>,
    /// The order to run the cases in.
    pub order: Vec<usize>,
    /// With a history or a shard: the digests of the checking and of each test.
    pub keys: (String, Vec<String>),
}

impl<'a> Bench<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem, plan: &Plan) -> Result<Self> {
        let jury = Jury::new(engine, problem);
        jury.seat()?;
        let needs_work = jury.can_validate() || problem.cases.iter().any(|case| case.answer.is_none());
        let answers = if needs_work {
            engine.map(&problem.cases, |worker, case| jury.prepare(worker, case))?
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
        let mut bench = Self { jury, scorer: Scorer::new(problem), answers, order, keys: Default::default() };
        if plan.history.is_some() || plan.shard.is_some() {
            let indices: Vec<usize> = (0..problem.cases.len()).collect();
            bench.keys = (
                fingerprint::of_checking(&bench.jury)?,
                engine.map(&indices, |_, &case| fingerprint::of_test(&bench.test(case)))?,
            );
        }
        Ok(bench)
    }

    pub fn test(&self, index: usize) -> Test<'_> {
        Test::of_case(
            self.jury.problem,
            &self.jury.problem.cases[index],
            self.answers.get(index).and_then(Option::as_ref),
        )
    }
}

impl<'a> Test<'a> {
    pub fn of_case(problem: &Problem, case: &'a Case, computed: Option<&'a Answer>) -> Self {
        let given = case.answer.as_ref().map(|path| Data::file(path, problem.raw));
        let answer = given.or(computed.map(Answer::data)).unwrap_or(Data::Memory(&[]));
        Self { input: Data::file(&case.input, problem.raw), answer, options: &case.options, keep: 512 }
    }
}
