//! A problem's own programs: its validators, reference and generator. Their faults are bad test
//! data, never a verdict.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use super::attempt::{input_excerpt, memory_file};
use super::call::{ask_reference, raised_in};
use super::case_files;
use super::empty_answers::refuse_empty_answers;
use super::pool::{Engine, Worker};
use crate::build::Program;
use crate::builtin::{self, Builtin, Shape};
use crate::checker::Data;
use crate::model::case::{Case, CaseOptions, NamedFiles};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::judging::Judging;
use crate::model::problem::{Problem, Reference};
use crate::model::source::Source;
use crate::scoring::exit_code_or_fault;
use crate::store::digest::key_of;
use crate::store::stamps::Stamps;
use crate::text::units::Bytes;
use crate::text::{excerpt, file_name, stem};

/// Far above any valid input of a built-in problem.
const LARGEST_BUILTIN_INPUT: Bytes = Bytes::mib(16);

/// An answer that was not read from the case's own file.
pub enum Answer {
    Computed(Vec<u8>),
    Cached(PathBuf),
}

impl Answer {
    pub fn data(&self) -> Data<'_> {
        match self {
            Self::Computed(bytes) => Data::Memory(bytes),
            Self::Cached(path) => Data::Raw(path),
        }
    }
}

/// Built when first needed, so that an unused generator costs nothing.
struct LazyProgram<'a> {
    source: &'a Source,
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
    reference: Option<LazyProgram<'a>>,
    generator: Option<LazyProgram<'a>>,
}

impl<'a> TestData<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        Self {
            engine,
            problem,
            builtin: problem.builtin().and_then(builtin::find),
            validators: problem
                .validators
                .iter()
                .map(|validator| LazyProgram::new(&validator.source))
                .collect(),
            reference: match &problem.reference {
                _ if problem.judging.suite().is_some() => None,
                Some(Reference::Program(source)) if !problem.judging.is_interactive() => {
                    Some(LazyProgram::new(source))
                }
                _ => None,
            },
            generator: problem.generator.as_ref().map(LazyProgram::new),
        }
    }

    fn program(&self, helper: &LazyProgram, worker: &mut Worker) -> Result<Arc<Program>> {
        helper
            .program
            .get_or_init(|| self.engine.build_helper(worker, helper.source, self.problem.compile_limits))
            .clone()
    }

    pub fn can_answer(&self) -> bool {
        self.builtin.is_some() || self.reference.is_some()
    }

    pub fn can_validate(&self) -> bool {
        self.builtin.is_some() || !self.validators.is_empty()
    }

    /// Runs one of the problem's programs to its end. Returns its exit code and what it said on standard error.
    fn run(
        &self,
        helper: &LazyProgram,
        worker: &mut Worker,
        arguments: &[String],
        (input, options, named): (Data, &CaseOptions, &NamedFiles),
        output: &mut File,
    ) -> Result<(Result<i32, String>, String)> {
        let program = self.program(helper, worker)?;
        let job = program.job(self.problem.helper_limits, arguments).patient();
        let mut once = || {
            output.set_len(0).and_then(|()| output.rewind())?;
            let input = case_files::stage(&mut worker.sandbox, (&program, &job), input, options, named)?;
            let input = input.sealed(worker.comparer.spare())?;
            let mut run = worker.sandbox.start(&job, input.as_fd())?;
            io::copy(&mut run, output)?;
            output.rewind()?;
            run.finish()
        };
        let finished =
            once().or_else(|_| once()).or_judge(format_args!("running {}", helper.source.path.display()))?;
        Ok((exit_code_or_fault(&job.limits, &finished.outcome), excerpt(&finished.stderr, 2000, 20)))
    }

    /// The output of a program that must succeed.
    fn output_of(
        &self,
        helper: &LazyProgram,
        worker: &mut Worker,
        arguments: &[String],
        input: Data,
    ) -> Result<File> {
        let mut output = memory_file()?;
        let (fault, said) = match self.run(
            helper,
            worker,
            arguments,
            (input, &CaseOptions::default(), &NamedFiles::default()),
            &mut output,
        )? {
            (Ok(0), _) => return Ok(output),
            (Ok(code), said) => (format!("exited with code {code}"), said),
            (Err(fault), said) => (fault, said),
        };
        refuse!("{} failed: {}", helper.source.path.display(), format!("{fault}\n{said}").trim_end())
    }

    fn builtin_input(input: Data) -> Result<Vec<u8>> {
        let bytes =
            input.head(LARGEST_BUILTIN_INPUT.0 + 1).map_err(|cause| Error::Usage(cause.to_string()))?;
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
        for (helper, validator) in self.validators.iter().zip(&self.problem.validators) {
            let name = file_name(&helper.source.path);
            let given = options
                .validator_args
                .iter()
                .filter(|(target, _)| target.is_empty() || *target == name || *target == stem(&name));
            let arguments: Vec<String> =
                given.flat_map(|given| &given.1).chain(&options.solution_args).cloned().collect();
            let stamps = Stamps::of(
                input.path().into_iter().chain(options.files.iter().map(|file| file.path.as_path())),
            );
            let key = self.key(
                "valid",
                helper,
                worker,
                (input, input.path().is_some()),
                &(&arguments, validator.zero_is_valid, &options.files),
            )?;
            let cache = &self.engine.builder.cache;
            if key.as_ref().is_some_and(|key| cache.get::<()>(key).is_some()) {
                continue;
            }
            let mut output = memory_file()?;
            let ended =
                self.run(helper, worker, &arguments, (input, options, &NamedFiles::default()), &mut output)?;
            stamps.check().map_err(Error::Judge)?;
            match ended {
                (Ok(code), _) if code == 42 || (code == 0 && validator.zero_is_valid) => {}
                (ending, stderr) => {
                    let mut said = Vec::new();
                    output.take(1000).read_to_end(&mut said).or_judge("reading a validator's output")?;
                    let ending = ending.map_or_else(|fault| fault, |code| format!("exit code {code}"));
                    return Ok(Some(
                        format!("{name} rejects it ({ending}): {}{stderr}", String::from_utf8_lossy(&said))
                            .trim_end_matches([':', ' ', '\n'])
                            .into(),
                    ));
                }
            }
            if let Some(key) = key {
                cache.draft().and_then(|draft| cache.put(&key, draft, ())).or_judge("writing the cache")?;
            }
        }
        Ok(None)
    }

    fn key(
        &self,
        purpose: &str,
        helper: &LazyProgram,
        worker: &mut Worker,
        (input, is_kept): (Data, bool),
        rest: &impl Serialize,
    ) -> Result<Option<String>> {
        if !is_kept {
            return Ok(None);
        }
        let key = key_of(purpose, &(self.program(helper, worker)?, input, rest));
        key.map(Some).map_err(|cause| Error::Usage(cause.to_string()))
    }

    pub fn reference_program(&self, worker: &mut Worker) -> Result<Option<Arc<Program>>> {
        self.reference.as_ref().map(|reference| self.program(reference, worker)).transpose()
    }

    /// What the reference prints, or writes to the problem's output file.
    fn reference_output(
        &self,
        reference: &LazyProgram,
        worker: &mut Worker,
        input: Data,
        options: &CaseOptions,
    ) -> Result<File> {
        let (named, path) = (&self.problem.named_files, reference.source.path.display());
        if let Judging::Calls(rules) = &self.problem.judging {
            let program = self.program(reference, worker)?;
            let mut ask = || {
                ask_reference(worker, (&program, self.problem.helper_limits), (input, &options.files), rules)
            };
            let ending = ask().or_else(|_| ask()).or_judge(format_args!("running {path}"))?;
            let (ending, mut output) =
                (ending.map_err(|why| Error::Usage(format!("{path} failed: {why}")))?, memory_file()?);
            io::copy(&mut ending.as_bytes(), &mut output)
                .and_then(|_| output.rewind())
                .or_judge("keeping an answer")?;
            return Ok(output);
        } else if options.checks.is_none() && !named.are_used() {
            return self.output_of(reference, worker, &[], input);
        }
        let mut output = memory_file()?;
        match self.run(reference, worker, &options.solution_args, (input, options, named), &mut output)? {
            (Ok(0), _) => {}
            (Ok(code), said) => refuse!(
                "{path} exited with code {code}; if it should, state `exit = {code}` in a cases.toml\n{said}"
            ),
            (Err(fault), said) => refuse!("{path} failed: {fault}\n{said}"),
        }
        if let Some(name) = &named.output {
            let written = case_files::written(&worker.sandbox, name, self.problem.helper_limits.output)
                .or_judge("reading the reference's output")?;
            let mut written =
                written.map_err(|ruling| Error::Usage(format!("{path} failed: {}", ruling.message)))?;
            output = memory_file()?;
            io::copy(&mut written, &mut output)
                .and_then(|_| output.rewind())
                .or_judge("reading the reference's output")?;
        } else if options.checks.is_some() {
            let program = self.program(reference, worker)?;
            let unchecked = case_files::new_files(&worker.sandbox, &program, options, named)
                .or_judge("listing the reference's files")?;
            if let Some(name) = unchecked.first() {
                refuse!(
                    "{path} writes {name}, which this case would not check; add `output_files`, or state `stdout`"
                );
            } else if output.metadata().is_ok_and(|output| output.len() == 0) {
                refuse!(
                    "{path} prints nothing, so this case would check nothing; add `output_files` or `exit`, or state stdout = \"\""
                );
            }
        }
        Ok(output)
    }

    /// The reference's answer to an input that is none of the cases.
    pub fn answer(&self, worker: &mut Worker, input: Data) -> Result<Answer> {
        self.answer_with(worker, input, None)
    }

    fn answer_with(&self, worker: &mut Worker, input: Data, case: Option<&Case>) -> Result<Answer> {
        if let Some(builtin) = self.builtin {
            let answer = builtin
                .solve(&Self::builtin_input(input)?)
                .map_err(|invalid| Error::Usage(invalid.to_string()))?;
            return Ok(Answer::Computed(answer.into_bytes()));
        }
        let Some(reference) = &self.reference else {
            refuse!("{} has no reference; set `reference` in [problems.{0}]", self.problem.name)
        };
        let cache = &self.engine.builder.cache;
        let stamps = Stamps::of(input.path().into_iter().chain(case.into_iter().flat_map(Case::paths)));
        let written = case.filter(|case| case.written_at.is_some()).map(|case| &*case.options);
        let options = written.cloned().unwrap_or_default();
        // An input that exists only in memory is not worth caching.
        let is_kept = case.is_some() || input.path().is_some();
        let key = self.key(
            "answer",
            reference,
            worker,
            (input, is_kept),
            &(&options, &self.problem.named_files, &self.problem.submissions.purpose),
        )?;
        if let Some(entry) = key.as_ref().and_then(|key| cache.get::<()>(key)) {
            return Ok(Answer::Cached(entry.files.join("answer")));
        }
        let output = self.reference_output(reference, worker, input, &options);
        stamps.check().map_err(Error::Judge)?;
        let mut output = output?;
        let Some(key) = key else { return read_all(&mut output).map(Answer::Computed) };
        let stored = cache
            .draft()
            .and_then(|draft| draft.add("answer", output).and_then(|()| cache.put(&key, draft, ())));
        Ok(Answer::Cached(stored.or_judge("writing the cache")?.files.join("answer")))
    }

    /// Checks a case, and returns its answer where it has no file for one.
    pub fn prepare(&self, worker: &mut Worker, case: &Case) -> Result<Option<Answer>> {
        let computed = self.validate_and_answer(worker, case)?;
        if !case.options.is_call {
            refuse_empty_answers(worker, self.problem, case, computed.as_ref().map(Answer::data))?;
        } else if let Some(class) = computed.as_ref().and_then(|answer| raised_in(answer.data())) {
            refuse!(
                "{}: the reference raises {class}; if it should, state raises = \"{class}\"",
                case.place()
            );
        }
        Ok(computed)
    }

    fn validate_and_answer(&self, worker: &mut Worker, case: &Case) -> Result<Option<Answer>> {
        let (input, path) = (Data::of(&case.input, self.problem.raw), case.place());
        let about_input = |error| match error {
            Error::Usage(message) => Error::Usage(format!("{path}: {message}")),
            other => other,
        };
        if let Some(why_invalid) = self.why_invalid(worker, input, &case.options).map_err(about_input)? {
            refuse!("{path}: invalid input: {why_invalid}");
        }
        match &case.answer {
            None if !case.options.compares_output() => Ok(None),
            None if self.can_answer() => {
                self.answer_with(worker, input, Some(case)).map(Some).map_err(about_input)
            }
            None if self.problem.judging.needs_answers() => {
                refuse!(
                    "{path}: no answer; add expected.txt or a .ans file, or set `reference` in [problems.{}]",
                    self.problem.name
                )
            }
            Some(given) if self.builtin.is_some() => {
                let file = given.path().unwrap_or(path.as_ref());
                let computed = self.answer(worker, input).map_err(about_input)?;
                let how = case.options.comparison.unwrap_or(self.problem.judging.comparison());
                let mut compare = || {
                    worker.comparer.first_difference(
                        &how,
                        &mut computed.data().open()?,
                        &mut Data::of(given, self.problem.raw).open()?,
                    )
                };
                match compare().or_bad_file(file)? {
                    None => Ok(None),
                    Some(difference) => refuse!(
                        "{}: disagrees with the reference ({}); correct the file or delete it",
                        file.display(),
                        difference.message
                    ),
                }
            }
            _ => Ok(None),
        }
    }

    /// An input from the problem's own generator, or else its built-in one.
    pub fn generate(&self, worker: &mut Worker, shape: Shape, seed: u64, size: u64) -> Result<Vec<u8>> {
        match (&self.generator, self.builtin) {
            _ if matches!(self.problem.judging, Judging::Calls(_)) => refuse!(
                "{} is a problem of calls, which are not generated; list them in a cases.toml",
                self.problem.name
            ),
            (Some(generator), _) => {
                self.program(generator, worker)?;
                let mut output = self
                    .output_of(generator, worker, &[seed.to_string(), size.to_string()], Data::Memory(&[]))
                    .map_err(|error| {
                        with_note(error, &format!("It was given seed {seed} and size {size}."))
                    })?;
                if self.problem.raw { read_all(&mut output) } else { read_all(&mut Data::normalise(output)) }
            }
            (None, Some(builtin)) => Ok(builtin.generate(shape, seed, size).into_bytes()),
            (None, None) => refuse!(
                "{} has no generator; set `generator` in judge.toml, or pass --generator",
                self.problem.name
            ),
        }
    }
}

/// Adds the generated input that led to an error.
pub fn with_input(error: Error, input: &[u8], seed: u64, size: u64) -> Error {
    with_note(error, &format!("The input, from seed {seed} and size {size}:\n{}", input_excerpt(input)))
}

fn with_note(error: Error, note: &str) -> Error {
    match error {
        Error::Usage(message) => Error::Usage(format!("{message}\n{note}")),
        Error::Judge(message) => Error::Judge(format!("{message}\n{note}")),
        Error::Interrupted => error,
    }
}

fn read_all(source: &mut impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map(|_| bytes).or_judge("reading a program's output")
}
