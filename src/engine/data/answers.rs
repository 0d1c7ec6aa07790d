//! The answers of a problem's cases. Where one is not stated, the reference is observed and that is kept.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::test_data::{Answer, LazyProgram, TestData};
use crate::build::Program;
use crate::judging::{
    Behaviour, Channel, Steps, Test, Worker, ask_reference, content_of, execution_of_case, joined, raised_in,
    shows_nothing,
};
use crate::model::case::{Case, CaseOptions};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::model::judging::Judging;
use crate::model::limits::Outcome;
use crate::run::{Collect, Data, FileState, Observation, Output};
use crate::sandbox::NotAFile;
use crate::store::stamps::Stamps;

const READING: &str = "reading the reference's results";

impl TestData<'_> {
    pub fn reference_program(&self, worker: &mut Worker) -> Result<Option<Arc<Program>>> {
        self.reference.as_ref().map(|reference| self.program(reference, worker).cloned()).transpose()
    }

    /// Runs the reference on a test, as a solution would be run.
    pub(super) fn observe_reference(
        &self,
        reference: &LazyProgram,
        worker: &mut Worker,
        test: &Test,
    ) -> Result<Observation> {
        self.observe(reference, worker, &test.options.solution_args, |execution| {
            let mut execution = execution_of_case(execution, test, &self.problem.streams);
            if test.options.table().is_some() && matches!(execution.collects, Collect::Nothing) {
                execution.collects = Collect::Named(Vec::new());
            }
            execution
        })
    }

    /// What is kept of the reference's run, as the test's answer. With `like_reference`, also how that run ended.
    fn kept_of_reference(
        &self,
        reference: &LazyProgram,
        worker: &mut Worker,
        test: &Test,
    ) -> Result<(Output, Option<Outcome>)> {
        let (path, limits) = (reference.source.path.display(), self.problem.jury.limits);
        if let Judging::Calls(rules) = &self.problem.judging {
            let program = self.program(reference, worker)?;
            let asked = ask_reference(&mut worker.executor, (program, limits), test, rules);
            let answer = asked.or_judge(format_args!("running {path}"))?;
            return Ok((
                answer.map_err(|why| Error::Usage(format!("{path} failed: {why}")))?.into_bytes().into(),
                None,
            ));
        }
        if !test.options.steps().is_empty() {
            return Ok((self.steps_of_reference(reference, worker, test)?.into(), None));
        }
        let seen = self.observe_reference(reference, worker, test)?;
        if !test.options.is_like_reference() {
            return Ok((self.output_of_reference(reference, test, seen)?, None));
        }
        Ok((self.behaviour(reference, &seen)?.into(), Some(seen.outcome)))
    }

    fn behaviour(&self, reference: &LazyProgram, seen: &Observation) -> Result<Vec<u8>> {
        let path = reference.source.path.display();
        let failed =
            |why: String| Error::Usage(seen.with_stderr(format_args!("{path} gives no answer: {why}")));
        let exit = seen.exit_code(&self.problem.jury.limits).map_err(failed)?;
        for (name, _) in
            seen.files.iter().filter(|file| !matches!(file.1, FileState::Absent(NotAFile::Missing)))
        {
            content_of(seen, Channel::File(name)).map_err(|unreadable| failed(unreadable.ruling.message))?;
        }
        Behaviour::encode(exit, seen).or_judge(READING)
    }

    fn steps_of_reference(
        &self,
        reference: &LazyProgram,
        worker: &mut Worker,
        test: &Test,
    ) -> Result<Vec<u8>> {
        let (mut steps, mut records) = (Steps::new(test.options.steps()), Vec::new());
        while let Some((_, test)) = steps.due() {
            let seen = self.observe_reference(reference, worker, &test)?;
            records.push(self.behaviour(reference, &seen).map_err(|error| match error {
                Error::Usage(why) => Error::Usage(steps.about_due(why)),
                other => other,
            })?);
            steps.advance(seen.measured.folder);
        }
        Ok(joined(&records))
    }

    /// What the reference printed, or wrote to the problem's output file.
    fn output_of_reference(&self, reference: &LazyProgram, test: &Test, seen: Observation) -> Result<Output> {
        let (path, is_written) = (reference.source.path.display(), test.options.table().is_some());
        if let Some(code @ 1..) = seen.exit_code(&self.problem.jury.limits).ok().filter(|_| is_written) {
            let advice =
                format!("if it should, state `exit = {code}` in a cases.toml, or like_reference = true");
            refuse!("{}", seen.with_stderr(format_args!("{path} exited with code {code}; {advice}")));
        }
        self.require_success(reference, &seen)?;
        if let Some(name) = &self.problem.streams.output_file {
            let content = content_of(&seen, Channel::File(name))
                .map_err(|absent| Error::Usage(format!("{path} failed: {}", absent.ruling.message)))?;
            return content.open().and_then(Output::read).or_judge(READING);
        } else if let Some(name) = seen.files.keys().next() {
            refuse!(
                "{path} writes {name}, which this case would not check; add `output_files`, or state `stdout`"
            );
        } else if is_written && seen.stdout.start.is_empty() {
            refuse!(
                "{path} prints nothing, so this case would check nothing; add `output_files` or `exit`, or state stdout = \"\""
            );
        }
        Ok(seen.stdout)
    }

    /// The reference's answer to an input that is none of the cases.
    pub fn answer(&self, worker: &mut Worker, input: Data) -> Result<Answer> {
        self.answer_to(worker, &Test::of_input(input, &CaseOptions::default()), None)
    }

    /// What the reference prints for a case, even one that has an answer of its own.
    pub fn answer_of_reference(&self, worker: &mut Worker, case: &Case) -> Result<Answer> {
        self.answer_to(worker, &Test { answer: None, ..Test::of_case(self.problem, case, None) }, Some(case))
    }

    /// The same as [`Self::answer`], as bytes. `None` where there is no reference, and the problem may do without.
    pub fn answer_if_any(&self, worker: &mut Worker, input: &[u8]) -> Result<Option<Vec<u8>>> {
        if !self.can_answer() && self.problem.judging.may_do_without_answers() {
            return Ok(None);
        }
        self.answer(worker, Data::Memory(input))?.data().head(u64::MAX).map(Some).or_judge(READING)
    }

    fn answer_to(&self, worker: &mut Worker, test: &Test, case: Option<&Case>) -> Result<Answer> {
        let (problem, cache) = (self.problem, &self.engine.builder.cache);
        if let Some(builtin) = self.builtin {
            let answer = builtin.solve(&Self::builtin_input(test.input)?).or_refuse()?;
            return Ok(Answer::Computed(answer.into_bytes()));
        }
        let Some(reference) = &self.reference else {
            refuse!(
                "{} has no reference; set `reference` in [problems.{0}], or pass --reference",
                problem.name
            )
        };
        let stamps = Stamps::of(test.input.path().into_iter().chain(case.into_iter().flat_map(Case::paths)));
        let made_from =
            (test, test.options.table().is_some(), &problem.streams, &problem.submissions.purpose);
        // An input that exists only in memory is not worth caching.
        let is_cached = case.is_some() || test.input.path().is_some();
        // A corpus has many small runs, and storing an answer costs about as much as one. So those that fit stay in memory.
        let may_stay = test.options.is_like_reference() && self.room_for_answers.load(Relaxed) > 0;
        let key = |worker: &mut Worker| self.key("answer", reference, worker, &made_from);
        let known_key = (is_cached && !may_stay).then(|| key(worker)).transpose()?;
        if let Some(entry) = known_key.as_ref().and_then(|key| cache.get::<()>(key)) {
            return Ok(Answer::Cached(entry.files.join("answer")));
        }
        let kept = self.kept_of_reference(reference, worker, test);
        stamps.check().map_err(Error::Judge)?;
        let (kept, outcome) = kept?;
        let size = kept.start.len();
        let take_room =
            || self.room_for_answers.fetch_update(Relaxed, Relaxed, |room| Some(room.saturating_sub(size)));
        if let Some(outcome) = outcome.filter(|_| may_stay && take_room().is_ok_and(|room| room > size)) {
            return Ok(Answer::Observed(kept.start, outcome.into()));
        } else if !is_cached {
            return Ok(Answer::Computed(kept.bytes().or_judge(READING)?.into()));
        }
        let key = known_key.map_or_else(|| key(worker), Ok)?;
        stamps.check().map_err(Error::Judge)?;
        let stored = cache.draft().and_then(|draft| {
            draft.add("answer", kept.data().open()?)?;
            cache.put(&key, draft, ())
        });
        Ok(Answer::Cached(stored.or_judge("writing the cache")?.files.join("answer")))
    }

    /// Checks a case, and returns its answer where it has no file for one.
    pub fn prepare(&self, worker: &mut Worker, case: &Case) -> Result<Option<Answer>> {
        case.options
            .steps()
            .iter()
            .filter(|step| !step.options.is_like_reference())
            .try_for_each(|step| self.prepare(worker, step).map(drop))?;
        let computed = self.validate_and_answer(worker, case)?;
        let (test, place) =
            (Test::of_case(self.problem, case, computed.as_ref().map(Answer::data)), case.place());
        if test.options.call().is_some() {
            if let Some(class) = computed.as_ref().and_then(|answer| raised_in(answer.data())) {
                refuse!("{place}: the reference raises {class}; if it should, state raises = \"{class}\"");
            }
        } else if let Some(answer) = test.answer.filter(|_| !test.options.is_like_reference())
            && let Some(fault) = self.answer_fault(worker, answer).or_bad_file(place.as_ref())?
        {
            match &case.answer {
                Some(given) => {
                    refuse!("{}: the answer {fault}", given.path().unwrap_or(place.as_ref()).display())
                }
                None => refuse!("{place}: the reference's answer {fault}"),
            }
        }
        Ok(computed)
    }

    /// Why a checker that searches the output would find nothing to look for in this answer.
    pub(super) fn answer_fault(&self, worker: &mut Worker, answer: Data) -> std::io::Result<Option<String>> {
        let how = self.problem.judging.comparison();
        if how.allows_prompts() { worker.comparer.answer_fault(&how, &mut answer.open()?) } else { Ok(None) }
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
        let (test, path) = (Test::of_case(self.problem, case, None), case.place());
        let about_input = |error| match error {
            Error::Usage(message) if case.options.table().is_some_and(|table| table.has_each) => {
                Error::Usage(format!("{path}: {}: {message}", case.name))
            }
            Error::Usage(message) => Error::Usage(format!("{path}: {message}")),
            other => other,
        };
        let is_run = case.options.steps().is_empty();
        if is_run
            && let Some(why_invalid) =
                self.why_invalid(worker, test.input, &case.options).map_err(about_input)?
        {
            refuse!("{path}: invalid input: {why_invalid}");
        }
        if let Some(missing) = case.missing_golden_file() {
            refuse!(
                "{path}: there is no file {}; `judge bless {}` writes it",
                missing.display(),
                self.problem.name
            );
        }
        match test.answer {
            None if !case.options.compares_output() => Ok(None),
            None if self.can_answer() => {
                self.answer_to(worker, &test, Some(case)).map(Some).map_err(about_input)
            }
            None if !self.problem.judging.may_do_without_answers() => {
                refuse!(
                    "{path}: no answer; add expected.txt or a .ans file, or set `reference` in [problems.{}]",
                    self.problem.name
                )
            }
            Some(given) if self.builtin.is_some() => {
                let file = given.path().unwrap_or(path.as_ref());
                let computed = self.answer(worker, test.input).map_err(about_input)?;
                let how = self.problem.judging.comparison();
                let mut compare = || {
                    worker.comparer.first_difference(&how, &mut computed.data().open()?, &mut given.open()?)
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
