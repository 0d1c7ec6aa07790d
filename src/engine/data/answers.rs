//! The answers of a problem's cases, from its reference where they are not given.

use std::fs::File;
use std::io::{self, Seek};
use std::sync::Arc;

use super::empty_answers::refuse_empty_answers;
use super::test_data::{Answer, LazyProgram, TestData, read_all};
use crate::build::Program;
use crate::judging::attempt::memory_file;
use crate::judging::call::run::{ask_reference, raised_in, shows_nothing};
use crate::judging::machine::Worker;
use crate::judging::program::case_files;
use crate::model::case::{Case, CaseOptions};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::judging::Judging;
use crate::run::Data;
use crate::store::stamps::Stamps;

impl TestData<'_> {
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
        let (named, path) = (&self.problem.streams, reference.source.path.display());
        if let Judging::Calls(rules) = &self.problem.judging {
            let program = self.program(reference, worker)?;
            let mut ask =
                || ask_reference(worker, (&program, self.problem.helper_limits), (input, options), rules);
            let ending = ask().or_else(|_| ask()).or_judge(format_args!("running {path}"))?;
            let (ending, mut output) =
                (ending.map_err(|why| Error::Usage(format!("{path} failed: {why}")))?, memory_file()?);
            io::copy(&mut ending.as_bytes(), &mut output)
                .and_then(|_| output.rewind())
                .or_judge("keeping an answer")?;
            return Ok(output);
        } else if options.checks.is_none() && named.are_plain() {
            return self.output_of(reference, worker, &[], input);
        }
        let mut output = memory_file()?;
        match self.run(reference, worker, &options.solution_args, (input, options, named), &mut output)? {
            (Ok(0), _) => {}
            (Ok(code), said) => refuse!(
                "{path} exited with code {code}; if it should, state `exit = {code}` in a cases.toml, or like_reference = true\n{said}"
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
            refuse!(
                "{} has no reference; set `reference` in [problems.{0}], or pass --reference",
                self.problem.name
            )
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
            &(&options, &self.problem.streams, &self.problem.submissions.purpose),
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
        if case.options.is_like_reference() {
            return Ok(computed);
        } else if !case.options.is_call {
            refuse_empty_answers(worker, self.problem, case, computed.as_ref().map(Answer::data))?;
        } else if let Some(class) = computed.as_ref().and_then(|answer| raised_in(answer.data())) {
            refuse!(
                "{}: the reference raises {class}; if it should, state raises = \"{class}\"",
                case.place()
            );
        }
        Ok(computed)
    }

    /// `answers` are those that [`Self::prepare`] gave. Some of a problem's calls may well do nothing.
    pub fn refuse_idle_reference(&self, answers: &[Option<Answer>]) -> Result<()> {
        let is_idle =
            |answer: &Option<Answer>| answer.as_ref().is_some_and(|answer| shows_nothing(answer.data()));
        if matches!(&self.problem.judging, Judging::Calls(rules) if rules.case_count == answers.len())
            && !answers.is_empty()
            && answers.iter().all(is_idle)
        {
            refuse!(
                "on every case of {}, the reference returns None, prints nothing and changes no argument, so an empty function would pass; add a call whose result shows, with `setup` if need be",
                self.problem.name
            );
        }
        Ok(())
    }

    fn validate_and_answer(&self, worker: &mut Worker, case: &Case) -> Result<Option<Answer>> {
        let (input, path) = (Data::of(&case.input, case.is_raw(self.problem.raw)), case.place());
        let about_input = |error| match error {
            Error::Usage(message) => Error::Usage(format!("{path}: {message}")),
            other => other,
        };
        if let Some(why_invalid) = self.why_invalid(worker, input, &case.options).map_err(about_input)? {
            refuse!("{path}: invalid input: {why_invalid}");
        }
        if let Some(missing) = case.missing_golden_file() {
            refuse!(
                "{path}: there is no file {}; `judge bless {}` writes it",
                missing.display(),
                self.problem.name
            );
        }
        match &case.answer {
            None if case.options.is_like_reference() => self.behaviour(worker, case).map(Some),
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
}
