//! A problem's own programs: its validators, reference and generator. Their faults are bad test
//! data, never a verdict.

use std::fs::File;
use std::io::{
    Read, Seek, {self},
};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::pool::{Engine, Worker};
use crate::build::{Failure, Program};
use crate::builtin::{
    Builtin, Shape, {self},
};
use crate::checker::Data;
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::problem::{Case, CaseOptions, Checker, CheckerProgram, Comparison, Problem, Reference};
use crate::model::source::{Source, SourceFile};
use crate::scoring::exit_code_or_fault;
use crate::store::digest::Digest;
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
pub(super) struct Member<'a> {
    pub source: &'a Source,
    program: OnceLock<Result<Arc<Program>>>,
}

impl<'a> Member<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, program: OnceLock::new() }
    }
}

pub struct Jury<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub builtin: Option<&'static dyn Builtin>,
    pub(super) checkers: Vec<(&'a CheckerProgram, Member<'a>)>,
    pub(super) interactor: Option<(&'a CheckerProgram, Member<'a>)>,
    validators: Vec<Member<'a>>,
    reference: Option<Member<'a>>,
    generator: Option<Member<'a>>,
}

impl<'a> Jury<'a> {
    pub fn new(engine: &'a Engine, problem: &'a Problem) -> Self {
        let seat = |program: &'a CheckerProgram| (program, Member::new(&program.source));
        Self {
            engine,
            problem,
            builtin: problem.builtin().and_then(builtin::find),
            checkers: match &problem.checker {
                Checker::Programs(programs) => programs.iter().map(seat).collect(),
                Checker::Diff(_) => Vec::new(),
            },
            interactor: problem.interactor.as_ref().map(seat),
            validators: problem.validators.iter().map(|validator| Member::new(&validator.source)).collect(),
            reference: match &problem.reference {
                Some(Reference::Program(source)) if problem.interactor.is_none() => Some(Member::new(source)),
                _ => None,
            },
            generator: problem.generator.as_ref().map(Member::new),
        }
    }

    pub(super) fn program(&self, member: &Member, worker: &mut Worker) -> Result<Arc<Program>> {
        let path = member.source.path.display();
        let build = || {
            let builder = &self.engine.builder;
            let recipe = builder.recipe(member.source, self.problem.compile_limits);
            recipe.and_then(|recipe| builder.build(&recipe, &mut worker.sandbox)).map_err(|failure| {
                match failure {
                    Failure::Compile(message) => Error::Usage(format!("{path} does not compile:\n{message}")),
                    Failure::Unsupported(why) => Error::Usage(format!("{path}: {why}")),
                    Failure::MissingToolchain(why) | Failure::Judge(why) => {
                        Error::Judge(format!("{path}: {why}"))
                    }
                }
            })
        };
        member.program.get_or_init(build).clone()
    }

    /// Builds the checkers and the interactor, and returns their keys.
    pub fn seat(&self) -> Result<Vec<String>> {
        let members: Vec<_> = self.checkers.iter().chain(&self.interactor).map(|seat| &seat.1).collect();
        if members.is_empty() {
            return Ok(Vec::new());
        }
        self.engine.map(&members, |worker, member| Ok(self.program(member, worker)?.key.clone()))
    }

    pub fn can_answer(&self) -> bool {
        self.builtin.is_some() || self.reference.is_some()
    }

    pub fn can_validate(&self) -> bool {
        self.builtin.is_some() || !self.validators.is_empty()
    }

    /// Runs one of the jury's programs to its end. Returns its exit code and what it said on standard error.
    fn run(
        &self,
        member: &Member,
        worker: &mut Worker,
        arguments: &[String],
        (input, files): (Data, &[SourceFile]),
        output: &mut File,
    ) -> Result<(Result<i32, String>, String)> {
        let program = self.program(member, worker)?;
        let job = program.job(self.problem.helper_limits, arguments).patient();
        let mut once = || {
            output.set_len(0).and_then(|()| output.rewind())?;
            let input = input.sealed(worker.comparer.spare())?;
            program.stage_with(&mut worker.sandbox, &job, files)?;
            let mut run = worker.sandbox.start(&job, input.as_fd())?;
            io::copy(&mut run, output)?;
            output.rewind()?;
            run.finish()
        };
        let finished =
            once().or_else(|_| once()).or_judge(format_args!("running {}", member.source.path.display()))?;
        Ok((exit_code_or_fault(&job.limits, &finished.outcome), excerpt(&finished.stderr, 2000, 20)))
    }

    /// The output of a program that must succeed.
    fn output_of(
        &self,
        member: &Member,
        worker: &mut Worker,
        arguments: &[String],
        input: Data,
    ) -> Result<File> {
        let mut output = spool()?;
        let (fault, said) = match self.run(member, worker, arguments, (input, &[]), &mut output)? {
            (Ok(0), _) => return Ok(output),
            (Ok(code), said) => (format!("exited with code {code}"), said),
            (Err(fault), said) => (fault, said),
        };
        refuse!("{} failed: {}", member.source.path.display(), format!("{fault}\n{said}").trim_end())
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
        for (member, validator) in self.validators.iter().zip(&self.problem.validators) {
            let name = file_name(&member.source.path);
            let given = options
                .validator_args
                .iter()
                .filter(|(target, _)| target.is_empty() || *target == name || *target == stem(&name));
            let arguments: Vec<String> =
                given.flat_map(|given| &given.1).chain(&options.solution_args).cloned().collect();
            let key = self
                .key("valid", member, worker, input)?
                .filter(|_| options.files.is_empty())
                .map(|digest| digest.value(&(&arguments, validator.zero_is_valid)).finish());
            let cache = &self.engine.builder.cache;
            if key.as_ref().is_some_and(|key| cache.get::<()>(key).is_some()) {
                continue;
            }
            let mut output = spool()?;
            match self.run(member, worker, &arguments, (input, &options.files), &mut output)? {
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

    /// `None` for an input that exists only in memory, which is not worth caching.
    fn key(
        &self,
        purpose: &str,
        member: &Member,
        worker: &mut Worker,
        input: Data,
    ) -> Result<Option<Digest>> {
        if matches!(input, Data::Memory(_)) {
            return Ok(None);
        }
        let digest = Digest::of(purpose).value(&(&self.program(member, worker)?.key, self.problem.raw));
        input
            .open()
            .and_then(|input| digest.stream(input))
            .map(Some)
            .map_err(|cause| Error::Usage(cause.to_string()))
    }

    /// The reference's answer.
    pub fn answer(&self, worker: &mut Worker, input: Data) -> Result<Answer> {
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
        let key = self.key("answer", reference, worker, input)?.map(|digest| digest.finish());
        if let Some(entry) = key.as_ref().and_then(|key| cache.get::<()>(key)) {
            return Ok(Answer::Cached(entry.files.join("answer")));
        }
        let mut output = self.output_of(reference, worker, &[], input)?;
        let Some(key) = key else { return read_all(&mut output).map(Answer::Computed) };
        let stored = cache
            .draft()
            .and_then(|draft| draft.add("answer", output).and_then(|()| cache.put(&key, draft, ())));
        Ok(Answer::Cached(stored.or_judge("writing the cache")?.files.join("answer")))
    }

    /// Checks a case, and returns its answer where it has no file for one.
    pub fn prepare(&self, worker: &mut Worker, case: &Case) -> Result<Option<Answer>> {
        let (input, path) = (Data::file(&case.input, self.problem.raw), case.input.display());
        let about_input = |error| match error {
            Error::Usage(message) => Error::Usage(format!("{path}: {message}")),
            other => other,
        };
        if let Some(why_invalid) = self.why_invalid(worker, input, &case.options).map_err(about_input)? {
            refuse!("{path}: invalid input: {why_invalid}");
        }
        match &case.answer {
            None if self.can_answer() => self.answer(worker, input).map(Some).map_err(about_input),
            None if self.problem.needs_answers() => {
                refuse!(
                    "{path}: no answer; add expected.txt or a .ans file, or set `reference` in [problems.{}]",
                    self.problem.name
                )
            }
            Some(file) if self.builtin.is_some() => {
                let computed = self.answer(worker, input).map_err(about_input)?;
                let how = self.comparison(&case.options);
                let mut compare = || {
                    worker.comparer.first_difference(
                        &how,
                        &mut computed.data().open()?,
                        &mut Data::file(file, self.problem.raw).open()?,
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

    pub(super) fn comparison(&self, options: &CaseOptions) -> Comparison {
        match (options.comparison, &self.problem.checker) {
            (Some(own), _) | (None, &Checker::Diff(own)) => own,
            _ => Comparison::default(),
        }
    }

    /// An optimal plan, where there is one of at most `lines` lines.
    pub fn plan(&self, input: Data, lines: usize) -> Option<String> {
        let builtin = self.builtin?;
        let input = input.head(lines as u64 * 64 + 1).ok().filter(|input| input.len() <= lines * 64)?;
        builtin.explain(&input).ok().filter(|plan| plan.lines().count() <= lines)
    }

    /// An input from the problem's own generator, or else its built-in one.
    pub fn generate(&self, worker: &mut Worker, shape: Shape, seed: u64, size: u64) -> Result<Vec<u8>> {
        match (&self.generator, self.builtin) {
            (Some(generator), _) => {
                let mut output = self.output_of(
                    generator,
                    worker,
                    &[seed.to_string(), size.to_string()],
                    Data::Memory(&[]),
                )?;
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

/// A nameless file for a program's output, which may be too large for the judge's own memory.
pub(super) fn spool() -> Result<File> {
    rustix::fs::memfd_create("output", rustix::fs::MemfdFlags::CLOEXEC)
        .map(File::from)
        .or_judge("making a temporary file")
}

fn read_all(source: &mut impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map(|_| bytes).or_judge("reading a program's output")
}
