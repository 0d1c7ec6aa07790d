//! A problem's own programs: its validators, reference and generator. Their faults are bad test
//! data, never a verdict.

use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use crate::build::Program;
use crate::builtin::{self, Builtin, Shape};
use crate::engine::pool::Engine;
use crate::judging::{Test, Worker, input_excerpt, raised_in, read_call};
use crate::model::case::CaseOptions;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::judging::{CallRules, Judging};
use crate::model::limits::Outcome;
use crate::model::problem::Problem;
use crate::model::source::Source;
use crate::run::{Data, Execution, Observation};
use crate::store::digest::key_of;
use crate::store::stamps::Stamps;
use crate::text::units::Bytes;
use crate::text::{decode, excerpt, file_name, stem};

/// Far above any valid input of a built-in problem.
const LARGEST_BUILTIN_INPUT: Bytes = Bytes::mib(16);

const TRIES: u64 = 50;

/// An answer that was not read from the case's own file.
pub enum Answer {
    Computed(Vec<u8>),
    Cached(PathBuf),
    /// With how the reference's run ended, just now.
    Observed(Vec<u8>, Box<Outcome>),
}

impl Answer {
    pub fn data(&self) -> Data<'_> {
        match self {
            Self::Computed(bytes) | Self::Observed(bytes, _) => Data::Memory(bytes),
            Self::Cached(path) => Data::Raw(path),
        }
    }
}

/// Built when first needed, so that an unused generator costs nothing.
pub struct LazyProgram<'a> {
    pub source: &'a Source,
    program: OnceLock<Result<Arc<Program>>>,
}

impl<'a> LazyProgram<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, program: OnceLock::new() }
    }
}

pub struct TestData<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub builtin: Option<&'static dyn Builtin>,
    validators: Vec<LazyProgram<'a>>,
    pub reference: Option<LazyProgram<'a>>,
    generator: Option<LazyProgram<'a>>,
    /// How many more bytes of `like_reference` answers may stay in memory, and out of the cache.
    pub room_for_answers: AtomicUsize,
}

impl<'a> TestData<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        let gives_answers = problem.judging.suite().is_none() && !problem.judging.is_interactive();
        Self {
            engine,
            problem,
            builtin: problem.builtin().and_then(builtin::find),
            validators: problem.jury.validators.iter().map(|it| LazyProgram::new(&it.source)).collect(),
            reference: problem.reference_source().filter(|_| gives_answers).map(LazyProgram::new),
            generator: problem.jury.generator.as_ref().map(LazyProgram::new),
            room_for_answers: AtomicUsize::new(32 << 20),
        }
    }

    pub fn program<'t>(&self, helper: &'t LazyProgram, worker: &mut Worker) -> Result<&'t Arc<Program>> {
        let build = || self.engine.build_helper(worker, helper.source, self.problem.compile_limits);
        helper.program.get_or_init(build).as_ref().map_err(Error::clone)
    }

    pub fn can_answer(&self) -> bool {
        self.builtin.is_some() || self.reference.is_some()
    }

    pub fn can_validate(&self) -> bool {
        self.builtin.is_some() || !self.validators.is_empty()
    }

    /// Runs one of the problem's programs. `arrange` gives the run all but its arguments.
    pub(super) fn observe<'t>(
        &self,
        helper: &'t LazyProgram,
        worker: &mut Worker,
        arguments: &[String],
        arrange: impl FnOnce(Execution<'t>) -> Execution<'t>,
    ) -> Result<Observation> {
        let program = self.program(helper, worker)?;
        let execution = arrange(program.execution(program.job(self.problem.jury.limits, arguments)));
        worker.executor.observe(&execution).or_judge(format_args!("running {}", helper.source.path.display()))
    }

    /// The error for one of the problem's programs that had to succeed, unless it did.
    pub(super) fn require_success(&self, helper: &LazyProgram, seen: &Observation) -> Result<()> {
        let fault = match seen.exit_code(&self.problem.jury.limits) {
            Ok(0) => return Ok(()),
            Ok(code) => format!("exited with code {code}"),
            Err(fault) => fault,
        };
        refuse!("{} failed: {}", helper.source.path.display(), seen.with_stderr(fault))
    }

    pub fn builtin_input(input: Data) -> Result<Vec<u8>> {
        let bytes = input.head(LARGEST_BUILTIN_INPUT.0 + 1).or_refuse()?;
        if bytes.len() as u64 > LARGEST_BUILTIN_INPUT.0 {
            refuse!("the input is larger than {LARGEST_BUILTIN_INPUT}");
        }
        Ok(bytes)
    }

    /// Why an input is invalid, if it is. Stored inputs that have passed are remembered.
    pub fn why_invalid(
        &self,
        worker: &mut Worker,
        input: Data,
        options: &CaseOptions,
    ) -> Result<Option<String>> {
        if let Some(builtin) = self.builtin
            && let Err(invalid) = builtin.solve(&Self::builtin_input(input)?)
        {
            return Ok(Some(invalid.to_string()));
        }
        for (helper, validator) in self.validators.iter().zip(&self.problem.jury.validators) {
            let name = file_name(&helper.source.path);
            let given = options.jury.validator_args.iter().filter(|(target, _)| {
                target.as_ref().is_none_or(|target| *target == name || *target == stem(&name))
            });
            let arguments: Vec<String> = given
                .flat_map(|given| &given.1)
                .chain(&options.jury.group_validator_args)
                .chain(&options.solution_args)
                .cloned()
                .collect();
            let stamps = Stamps::of(
                input.path().into_iter().chain(options.files.iter().map(|file| file.path.as_path())),
            );
            let made_from = (input, &arguments, validator.zero_is_valid, &options.files);
            let key = input.path().map(|_| self.key("valid", helper, worker, &made_from)).transpose()?;
            let cache = &self.engine.builder.cache;
            if key.as_ref().is_some_and(|key| cache.get::<()>(key).is_some()) {
                continue;
            }
            let seen = self.observe(helper, worker, &arguments, |mut execution| {
                execution.lay_over(Test::of_input(input, options).files());
                Execution { input, keeps: 1000, ..execution }
            })?;
            stamps.check().map_err(Error::Judge)?;
            let rejection = match seen.exit_code(&self.problem.jury.limits) {
                Ok(42) => None,
                Ok(0) => (!validator.zero_is_valid)
                    .then(|| "exit code 0; a package's validator accepts with 42".into()),
                Ok(code) => Some(format!("exit code {code}")),
                Err(fault) => Some(fault),
            };
            if let Some(ending) = rejection {
                let name = [&[name][..], &options.jury.group_validator_args].concat().join(" ");
                let said = decode(&seen.stdout.start) + &excerpt(&seen.stderr, 2000, 20);
                return Ok(Some(
                    format!("{name} rejects it ({ending}): {said}").trim_end_matches([':', ' ', '\n']).into(),
                ));
            }
            if let Some(key) = key {
                cache.draft().and_then(|draft| cache.put(&key, draft, ())).or_judge("writing the cache")?;
            }
        }
        Ok(None)
    }

    pub(super) fn key(
        &self,
        purpose: &str,
        helper: &LazyProgram,
        worker: &mut Worker,
        made_from: &impl Serialize,
    ) -> Result<String> {
        key_of(purpose, &(self.program(helper, worker)?, made_from)).or_refuse()
    }

    /// An input from the problem's own generator, or else its built-in one.
    pub fn generate(&self, worker: &mut Worker, request: InputRequest) -> Result<Vec<u8>> {
        let InputRequest { shape, seed, size } = request;
        match (&self.problem.judging, builtin::generator_of(self.problem)) {
            (Judging::Calls(rules), _) => self.generate_call(worker, rules, request),
            (_, Some(builtin)) => Ok(builtin.generate(shape, seed, size).into_bytes()),
            _ => self.generate_input(worker, request),
        }
    }

    fn generate_input(&self, worker: &mut Worker, request: InputRequest) -> Result<Vec<u8>> {
        let Some(generator) = &self.generator else {
            refuse!(
                "{} has no generator; set `generator` in judge.toml, or pass --generator",
                self.problem.name
            )
        };
        self.program(generator, worker)?;
        let seen = self.observe(
            generator,
            worker,
            &[request.seed, request.size].map(|it| it.to_string()),
            |execution| execution,
        );
        let seen = seen
            .and_then(|seen| self.require_success(generator, &seen).map(|()| seen))
            .map_err(|error| with_note(error, &format!("It was given {request}.")))?;
        let input = seen.stdout.data().head(u64::MAX);
        let input =
            if self.problem.data.raw { input } else { input.and_then(|bytes| Data::as_if_saved(&bytes)) };
        input.or_judge("reading the generator's output")
    }

    fn generate_call(&self, worker: &mut Worker, rules: &CallRules, first: InputRequest) -> Result<Vec<u8>> {
        let name = &self.problem.name;
        for attempt in 0..TRIES {
            // The smallest sizes may allow no valid call at all.
            let seed = if attempt == 0 {
                first.seed
            } else {
                first.seed.wrapping_add(attempt * 1_000_003) % (1 << 31)
            };
            let request = InputRequest { seed, size: first.size + attempt / 5, ..first };
            let call = match (&self.problem.jury.generator, &rules.signature) {
                (Some(_), _) => read_call(Data::Memory(&self.generate_input(worker, request)?), rules)
                    .map_err(|why| {
                        format!("the generator must print one call, such as f([1, 2]); with {request}, {why}")
                    }),
                (None, Some(signature)) => signature.made_up(seed, request.size).map_err(|kind| {
                    format!("no values of `{kind}` can be made up; set `generator` in judge.toml")
                }),
                (None, None) => {
                    refuse!("{name} has neither a `generator` nor a `signature` to make calls from")
                }
            };
            let input = format!("{}\n", call.map_err(Error::Usage)?).into_bytes();
            let is_invalid = self.problem.jury.generator.is_none()
                && self.why_invalid(worker, Data::Memory(&input), &self.problem.general_options())?.is_some();
            if !is_invalid
                && !self.reference_raises(worker, &input).map_err(|error| request.noted(error, &input))?
            {
                return Ok(input);
            }
        }
        refuse!(
            "the reference or the validator of {name} rejects {TRIES} generated calls in a row; write a `generator` of valid ones"
        )
    }

    pub fn reference_raises(&self, worker: &mut Worker, call: &[u8]) -> Result<bool> {
        Ok(self.can_answer() && raised_in(self.answer(worker, Data::Memory(call))?.data()).is_some())
    }
}

/// What the generator is asked for.
#[derive(Clone, Copy)]
pub struct InputRequest {
    pub shape: Shape,
    pub seed: u64,
    pub size: u64,
}

impl fmt::Display for InputRequest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "seed {} and size {}", self.seed, self.size)
    }
}

impl InputRequest {
    /// Adds the generated input that led to an error.
    pub fn noted(self, error: Error, input: &[u8]) -> Error {
        with_note(error, &format!("The input, from {self}:\n{}", input_excerpt(input)))
    }
}

fn with_note(error: Error, note: &str) -> Error {
    match error {
        Error::Usage(message) => Error::Usage(format!("{message}\n{note}")),
        Error::Judge(message) => Error::Judge(format!("{message}\n{note}")),
        Error::Interrupted => error,
    }
}
