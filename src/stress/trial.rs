//! One solution on one input that exists only in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::build::{Failure, OwnName, Program};
use crate::engine::{InputRequest, TestData};
use crate::judging::{Attempt, Candidate, CaseRunner, Test, Worker, blame};
use crate::model::case::{Case, CaseOptions};
use crate::model::error::{Error, Result, lock, refuse};
use crate::model::limits::Limits;
use crate::model::problem::Solution;
use crate::model::verdict::Verdict;
use crate::run::Data;
use crate::store::digest::Digest;

pub const SAME_INPUT: &str =
    "the generator made the same input every time; have it use its two arguments, SEED and SIZE";

/// Of an output, for showing it.
pub const KEPT: usize = 64 << 10;

/// The bytes of answers that a class's run remembers.
const MOST_SHARED: usize = 64 << 20;

/// The reference's answers by their input's digest, and the room that they take.
#[derive(Default)]
pub struct SharedAnswers(Mutex<(HashMap<String, Vec<u8>>, usize)>);

pub struct Subject<'a> {
    pub data: &'a TestData<'a>,
    runner: &'a CaseRunner<'a>,
    program: Arc<Program>,
    own_name: OwnName,
    limits: Limits,
    options: CaseOptions,
    pub answers: Option<&'a SharedAnswers>,
}

pub struct Trial {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub attempt: Attempt,
}

impl<'a> Subject<'a> {
    pub fn new(
        data: &'a TestData<'a>,
        runner: &'a CaseRunner<'a>,
        solution: &Solution,
        worker: &mut Worker,
    ) -> Result<Self, Failure> {
        let (problem, builder) = (data.problem, &data.engine.builder);
        let recipe = builder.recipe(&solution.source, problem.compile_limits)?;
        let program = builder.build(&recipe, &mut worker.executor)?;
        Ok(Self {
            data,
            runner,
            program,
            own_name: recipe.own_name(),
            limits: problem.limits_for(&solution.source),
            options: problem.general_options(),
            answers: None,
        })
    }

    pub fn answer(&self, worker: &mut Worker, input: &[u8]) -> Result<Vec<u8>> {
        let Some(SharedAnswers(shared)) = self.answers else { return answer(self.data, worker, input) };
        let key = Digest::default().bytes(input).finish();
        if let Some(known) = lock(shared).0.get(&key) {
            return Ok(known.clone());
        }
        let answer = answer(self.data, worker, input)?;
        let (known, room) = &mut *lock(shared);
        if *room + answer.len() < MOST_SHARED {
            *room += key.len() + answer.len();
            known.insert(key, answer.clone());
        }
        Ok(answer)
    }

    pub fn is_valid(&self, worker: &mut Worker, input: &[u8]) -> Result<bool> {
        Ok(self.data.why_invalid(worker, Data::Memory(input), &self.options)?.is_none()
            && !(self.options.call().is_some() && self.data.reference_raises(worker, input)?))
    }

    /// An error is never the solution's.
    pub fn judge(&self, worker: &mut Worker, input: &[u8], answer: &[u8]) -> Result<Attempt> {
        let answer = self.data.can_answer().then_some(Data::Memory(answer));
        let test =
            Test { input: Data::Memory(input), answer, options: &self.options, keep: KEPT, step: None };
        self.judge_test(worker, &test)
    }

    /// Validates the case first, and asks the reference if need be.
    pub fn judge_case(&self, worker: &mut Worker, case: &Case) -> Result<Attempt> {
        let computed = self.data.prepare(worker, case)?;
        self.judge_test(
            worker,
            &Test::of_case(self.data.problem, case, computed.as_ref().map(|it| it.data())),
        )
    }

    fn judge_test(&self, worker: &mut Worker, test: &Test) -> Result<Attempt> {
        let who = Candidate::new(&self.program, self.limits);
        let mut attempt =
            self.runner.judge(worker, who, test).map_err(|cause| blame("running the solution", cause))?;
        self.own_name.restore_in(&mut attempt.detail);
        if attempt.ruling.verdict == Verdict::Je {
            Err(Error::Judge(attempt.ruling.message))
        } else {
            Ok(attempt)
        }
    }

    pub fn try_on(&self, worker: &mut Worker, input: Vec<u8>) -> Result<Trial> {
        let answer = self.answer(worker, &input)?;
        Ok(Trial { attempt: self.judge(worker, &input, &answer)?, input, answer })
    }
}

/// Empty where the problem does without.
pub fn answer(data: &TestData, worker: &mut Worker, input: &[u8]) -> Result<Vec<u8>> {
    Ok(data.answer_if_any(worker, input)?.unwrap_or_default())
}

/// A generated input that the problem's validators accept.
pub fn generated(data: &TestData, worker: &mut Worker, request: InputRequest) -> Result<Vec<u8>> {
    let input = data.generate(worker, request)?;
    // A built-in reference checks its input anyway when it answers.
    if (data.problem.jury.generator.is_some() || !data.problem.jury.validators.is_empty())
        && let Some(cause) =
            data.why_invalid(worker, Data::Memory(&input), &data.problem.general_options())?
    {
        refuse!(
            "the generator made an invalid input with {request}: {cause}; correct it, or lower --max-size"
        );
    }
    Ok(input)
}
