//! One solution on one input that exists only in memory.

use std::sync::Arc;

use crate::build::{Failure, Program};
use crate::builtin::Shape;
use crate::checker::Data;
use crate::engine::{Attempt, Candidate, Jury, Test, Worker};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::limits::Limits;
use crate::model::problem::{CaseOptions, Solution};
use crate::model::verdict::Verdict;

/// Of an output, for showing it.
pub const KEPT: usize = 64 << 10;

pub struct Subject<'a> {
    pub jury: &'a Jury<'a>,
    program: Arc<Program>,
    limits: Limits,
    options: CaseOptions,
}

pub struct Trial {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub attempt: Attempt,
}

impl<'a> Subject<'a> {
    pub fn new(jury: &'a Jury<'a>, solution: &Solution, worker: &mut Worker) -> Result<Self, Failure> {
        let (problem, builder) = (jury.problem, &jury.engine.builder);
        let program =
            builder.build(&builder.recipe(&solution.source, problem.compile_limits)?, &mut worker.sandbox)?;
        Ok(Self {
            jury,
            program,
            limits: problem.limits_for(&solution.source),
            options: problem.general_options(),
        })
    }

    pub fn is_valid(&self, worker: &mut Worker, input: &[u8]) -> Result<bool> {
        Ok(self.jury.why_invalid(worker, Data::Memory(input), &self.options)?.is_none())
    }

    /// An error is never the solution's.
    pub fn judge(&self, worker: &mut Worker, input: &[u8], answer: &[u8]) -> Result<Attempt> {
        let test = Test {
            input: Data::Memory(input),
            answer: Data::Memory(answer),
            options: &self.options,
            keep: KEPT,
        };
        let who = Candidate { program: &self.program, limits: self.limits };
        let attempt = self.jury.judge(worker, who, &test).or_judge("running the solution")?;
        if attempt.ruling.verdict == Verdict::Je {
            Err(Error::Judge(attempt.ruling.message))
        } else {
            Ok(attempt)
        }
    }

    pub fn try_on(&self, worker: &mut Worker, input: Vec<u8>) -> Result<Trial> {
        let answer = answer(self.jury, worker, &input)?;
        Ok(Trial { attempt: self.judge(worker, &input, &answer)?, input, answer })
    }
}

/// Empty where an interactor needs none.
pub fn answer(jury: &Jury, worker: &mut Worker, input: &[u8]) -> Result<Vec<u8>> {
    if !jury.can_answer() && !jury.problem.needs_answers() {
        return Ok(Vec::new());
    }
    jury.answer(worker, Data::Memory(input))?.data().head(u64::MAX).or_judge("reading the answer")
}

/// A generated input that the problem's validators accept.
pub fn generated(jury: &Jury, worker: &mut Worker, shape: Shape, seed: u64, size: u64) -> Result<Vec<u8>> {
    let input = jury.generate(worker, shape, seed, size)?;
    // A built-in reference checks its input anyway when it answers.
    if (jury.problem.generator.is_some() || !jury.problem.validators.is_empty())
        && let Some(cause) =
            jury.why_invalid(worker, Data::Memory(&input), &jury.problem.general_options())?
    {
        refuse!(
            "the generator made an invalid input with seed {seed} and size {size}: {cause}; correct it, or lower --max-size"
        );
    }
    Ok(input)
}
