//! A problem made ready for judging: its inputs checked, its answers found, and its cases in order.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::build::Program;
use crate::engine::data::test_data::{Answer, TestData};
use crate::engine::plan::Plan;
use crate::engine::pool::Engine;
use crate::judging::{Attempt, Candidate, CaseRunner, Test};
use crate::model::error::{Blame, Error, Result, lock};
use crate::model::judging::Judging;
use crate::model::problem::Problem;
use crate::rules::Called;
use crate::scoring::{Scorer, exit_code_or_fault};
use crate::store::digest::key_of;
use crate::store::stamps::Stamps;

/// Of a case whose files keep changing.
const TRIES: usize = 3;

pub struct PreparedProblem<'a> {
    pub problem: &'a Problem,
    pub runner: CaseRunner<'a>,
    pub scorer: Scorer<'a>,
    /// For its rules.
    pub called: Called,
    answers: Vec<Option<Answer>>,
    /// Where it has just run for some of the answers.
    reference: Option<Arc<Program>>,
    /// The order to run the cases in.
    pub order: Vec<usize>,
    /// With a history or a shard, the key of each test.
    pub test_keys: Vec<String>,
    /// With each key, the test's files when they were last seen to match it.
    stamps: Vec<Mutex<Stamps>>,
}

impl<'a> PreparedProblem<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem, plan: &Plan) -> Result<Self> {
        let mut data = TestData::new(engine, problem);
        if plan.history.is_some() {
            // Stored results are of little use while the reference has to run again.
            data.room_for_answers = 0.into();
        }
        let runner = engine.case_runner(problem)?;
        let is_keyed = plan.history.is_some() || plan.shard.is_some();
        // Before anything is read, so that an answer cannot come from one input and its key from another.
        let mut stamps =
            Vec::from_iter(problem.cases.iter().filter(|_| is_keyed).map(|case| Stamps::of(case.paths())));
        let needs_work = data.can_validate()
            || problem.judging.comparison().allows_prompts()
            || problem
                .cases
                .par_iter()
                .any(|case| case.answer.is_none() || case.missing_golden_file().is_some());
        let answers = if needs_work {
            engine.map(&problem.cases, |worker, case| data.prepare(worker, case))?
        } else {
            Vec::new()
        };
        data.refuse_idle_reference(&answers)?;
        for (stamps, answer) in stamps.iter_mut().zip(&answers) {
            if let Some(Answer::Cached(path)) = answer {
                stamps.add(path);
            }
        }
        let mut order: Vec<usize> = (0..problem.cases.len()).collect();
        if !plan.fail_fast && problem.groups[0].legacy.is_none() {
            // Long work first, so that no core is left waiting at the end.
            order.par_sort_by_cached_key(|&case| Reverse(problem.cases[case].input.size() >> 14));
        }
        if !plan.urgent.is_empty() {
            order.sort_by_cached_key(|&case| {
                !plan.urgent.contains(&(problem.name.clone(), problem.cases[case].name.clone()))
            });
        }
        let has_run = answers.iter().any(|answer| matches!(answer, Some(Answer::Observed(..))));
        let reference = if has_run { engine.on_one(|worker| data.reference_program(worker))? } else { None };
        let mut prepared = Self {
            reference,
            problem,
            runner,
            scorer: Scorer::new(problem),
            called: if problem.rules.is_empty() { Called::default() } else { Called::of(problem) },
            answers,
            order,
            test_keys: Vec::new(),
            stamps: Vec::new(),
        };
        if is_keyed {
            let indices: Vec<usize> = (0..problem.cases.len()).collect();
            prepared.test_keys = engine.map(&indices, |_, &case| {
                let key = prepared.key(case);
                stamps[case].check().map_err(Error::Judge)?;
                key.or_refuse()
            })?;
            prepared.stamps = stamps.into_iter().map(Mutex::new).collect();
        }
        Ok(prepared)
    }

    fn key(&self, case: usize) -> std::io::Result<String> {
        key_of("test", &self.test(case))
    }

    /// What `run` made of the very bytes that the test's key stands for, or else which file changed.
    pub fn on_unchanged_test<T>(&self, case: usize, mut run: impl FnMut(&Test) -> T) -> Result<T, String> {
        let Some(known) = self.stamps.get(case) else { return Ok(run(&self.test(case))) };
        let mut fault = String::new();
        for _ in 0..TRIES {
            let mut stamps = lock(known).clone();
            if let Err(changed) = stamps.check() {
                stamps = stamps.renewed();
                if self.key(case).ok().as_ref() != Some(&self.test_keys[case]) || stamps.check().is_err() {
                    return Err(changed);
                }
                *lock(known) = stamps.clone();
            }
            let result = run(&self.test(case));
            match stamps.check() {
                Ok(()) => return Ok(result),
                Err(changed) => fault = changed,
            }
        }
        Err(fault)
    }

    /// A solution that is the reference need not run again only to be like itself.
    pub fn run_as_reference(&self, case: usize, who: Candidate) -> Option<Attempt> {
        let Some(Answer::Observed(_, outcome)) = self.answers.get(case)? else { return None };
        let has_passed = self.reference.as_ref()?.key == who.program.key
            && matches!(self.problem.judging, Judging::Diff(_))
            && !self.problem.cases[case].options.checks()?.states_more()
            && exit_code_or_fault(&who.limits, outcome).is_ok()
            && outcome.usage.wall < who.limits.wall()
            && !outcome.usage.memory_in_doubt;
        has_passed.then(|| Attempt::accepted(**outcome))
    }

    pub fn test(&self, index: usize) -> Test<'_> {
        Test::of_case(
            self.problem,
            &self.problem.cases[index],
            self.answers.get(index).and_then(Option::as_ref).map(Answer::data),
        )
    }
}
