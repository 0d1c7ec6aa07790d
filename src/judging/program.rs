//! Judging a whole program by what it prints, writes and exits with.

use std::io::{self, Read};

use super::attempt::{Attempt, Candidate, Judgment, Test, hint_on_streams};
use super::behaviour::Behaviour;
use super::custom_checker::{CustomChecker, PassFiles};
use super::expected::{Channel, Expected, content_of};
use super::launch::with_case;
use super::machine::Worker;
use super::{terminal, worksheet};
use crate::model::case::{Pattern, Streams};
use crate::model::judging::Judging;
use crate::model::limits::Exit;
use crate::model::verdict::{Ruling, Verdict};
use crate::run::{Data, LastWait, Observation};
use crate::text::excerpt;

/// One test of a problem whose solutions are whole programs.
pub struct ProgramCase<'a> {
    pub judging: &'a Judging<CustomChecker>,
    pub streams: &'a Streams,
    pub test: &'a Test<'a>,
}

impl ProgramCase<'_> {
    /// With `like_reference`, takes the answer apart, so that checkers see only the output in it.
    fn with_expected<T>(&self, work: impl FnOnce(&ProgramCase, Expected) -> io::Result<T>) -> io::Result<T> {
        let Self { judging, streams, test } = *self;
        let record =
            test.options.is_like_reference().then(|| test.answer_or_empty().head(u64::MAX)).transpose()?;
        let reference = record.as_deref().map(Behaviour::decode).transpose()?;
        let answer = reference.as_ref().map(|reference| Data::Memory(reference.output)).or(test.answer);
        let expected = Expected::of_program((judging, streams), test.options, answer, reference.as_ref());
        work(&ProgramCase { test: &Test { answer, ..*test }, ..*self }, expected)
    }

    /// The judgment on a run that has already been made, and has ended well.
    pub fn judge_observed(&self, worker: &mut Worker, seen: &Observation) -> io::Result<Judgment> {
        self.with_expected(|case, expected| match expected.first_mismatch(seen, &mut worker.comparer)? {
            Some(mismatch) => Ok(mismatch),
            None => case.ask_checkers(worker, seen, &mut PassFiles::default()),
        })
    }

    pub fn run(&self, worker: &mut Worker, who: Candidate, carried: &mut PassFiles) -> io::Result<Attempt> {
        let mut once = |ending: LastWait| {
            let mut other_endings = Vec::new();
            let attempt = self.with_expected(|case, expected| {
                case.run_against(expected, worker, (who, ending, &mut other_endings), carried)
            })?;
            io::Result::Ok((attempt, other_endings))
        };
        let (mut first, other_endings) = once(LastWait::default())?;
        let may_have_paused = matches!(first.ruling.verdict, Verdict::Wa | Verdict::Re);
        for ending in other_endings.into_iter().filter(|_| may_have_paused) {
            let (other, _) = once(ending)?;
            match other.ruling.verdict {
                Verdict::Ac => return Ok(other),
                // Its fault is its answer, and not that it met the end of the input at its pause.
                Verdict::Wa if first.ruling.verdict == Verdict::Re && !other.detail.diff.is_empty() => {
                    first = other
                }
                _ => {}
            }
        }
        Ok(first)
    }

    fn run_against(
        &self,
        mut expected: Expected,
        worker: &mut Worker,
        (who, last_wait, other_endings): (Candidate, LastWait, &mut Vec<LastWait>),
        carried: &mut PassFiles,
    ) -> io::Result<Attempt> {
        let (test, Worker { executor, comparer, .. }) = (self.test, &mut *worker);
        let mut execution = with_case(who.execution(&test.options.solution_args), test, self.streams);
        if let Some(part) = test.options.part()
            && !worksheet::keep_only(&mut execution, part)
        {
            let message = format!(
                "there is no part {} with any SQL; a line that starts a part matches {}",
                part.name,
                part.split.text()
            );
            return Ok(Attempt::new(who, &mut Observation::default(), Judgment::wrong(message)));
        }
        if execution.as_rows.is_some() {
            expected.compare_rows();
        }
        let may_stream =
            execution.typing.is_none() && execution.as_rows.is_none() && execution.masks.is_empty();
        let (streamed, mut seen) = match may_stream.then(|| expected.take_streamed()).flatten() {
            None if execution.typing.is_some() => {
                (None, terminal::observe(executor, &mut execution, test, last_wait)?)
            }
            None => (None, executor.observe(&execution)?),
            Some(check) => {
                let ((found, start), seen) = executor.stream(&execution, |run| {
                    let mut output = KeepStart { source: run, kept: Vec::new(), most: test.keep };
                    let found = check.difference_in(&mut output, comparer)?;
                    if found.is_some() {
                        io::copy(&mut (&mut output).take(test.keep as u64), &mut io::sink())?;
                    }
                    Ok((found, output.kept))
                })?;
                (found, Observation { stdout: start.into(), ..seen })
            }
        };
        // A program that is left waiting after Enter has not paused, whatever it printed.
        let unended = seen.conversation.as_ref().and_then(|it| it.fault.clone()).map(Judgment::wrong);
        let mismatch = expected.first_mismatch(&seen, comparer)?.or(streamed).or(unended);
        if expected.judges_exit_code()
            && matches!(seen.outcome.exit, Exit::Code(_))
            && !who.program.ran_out_of_heap(&seen.stderr)
        {
            seen.outcome.exit = Exit::Code(0);
        }
        let output =
            content_of(&seen, self.output_channel()).unwrap_or(seen.stdout.data()).head(test.keep as u64)?;
        let output_is_right =
            mismatch.is_none() && matches!(self.judging, Judging::Diff(_)) && !output.is_empty();
        let judgment = match mismatch {
            Some(mismatch) => mismatch,
            None if seen.exit_code(&who.limits) == Ok(0) => self.ask_checkers(worker, &seen, carried)?,
            None => Ruling::accepted().into(),
        };
        let mut attempt = Attempt { output, ..Attempt::new(who, &mut seen, judgment) };
        if matches!(attempt.ruling.verdict, Verdict::Wa | Verdict::Re)
            && let Some(hint) = self.hint(who, &seen, output_is_right)
        {
            attempt.detail.hint = hint;
        }
        if test.options.is_unanswered() {
            attempt.detail.printed = excerpt(&seen.stdout.start, 8 << 10, 200);
        }
        if attempt.ruling.verdict.is_failure() {
            let words =
                shlex::try_join(test.options.solution_args.iter().map(String::as_str)).unwrap_or_default();
            attempt.detail.arguments = excerpt(words.as_bytes(), 600, 4);
            attempt.detail.shell = excerpt(test.options.shell().unwrap_or_default().as_bytes(), 600, 8);
            attempt.detail.reference = expected.reference().map(Behaviour::told).unwrap_or_default();
            let conversation = seen.conversation.unwrap_or_default();
            other_endings.clone_from(&conversation.other_endings);
            attempt.detail.session =
                terminal::as_seen(&mut worker.executor, &mut execution, conversation, &attempt)?;
        }
        Ok(attempt)
    }

    fn output_channel(&self) -> Channel<'_> {
        Channel::Output(self.streams.output_file.as_deref())
    }

    /// All of the problem's checkers that are programs must accept.
    fn ask_checkers(
        &self,
        worker: &mut Worker,
        seen: &Observation,
        carried: &mut PassFiles,
    ) -> io::Result<Judgment> {
        let (Judging::Programs(checkers), true) = (self.judging, self.test.options.compares_output()) else {
            return Ok(Ruling::accepted().into());
        };
        let output = match content_of(seen, self.output_channel()) {
            Ok(output) => output,
            Err(absent) => return Ok(*absent),
        };
        let mut last = Judgment::from(Ruling::accepted());
        for checker in checkers {
            last = checker.check(&mut worker.jury_executor, self.test, output, carried)?;
            if last.ruling.verdict != Verdict::Ac {
                return Ok(last.showing(&output.head(512)?));
            }
        }
        Ok(last)
    }

    fn hint(&self, who: Candidate, seen: &Observation, output_is_right: bool) -> Option<String> {
        let (options, checks) = (self.test.options, self.test.options.checks()?);
        let went_astray =
            |pattern: &Pattern| pattern.is_found_in(&seen.stderr) && !pattern.is_found_in(&seen.stdout.start);
        if seen.outcome.exit == Exit::Code(0) && checks.patterns.iter().any(went_astray) {
            return Some("the text went to standard error; print it to standard output".into());
        }
        let is_about_files = self.streams.are_files()
            || !(options.files.is_empty()
                && options.solution_args.is_empty()
                && checks.output_files.is_empty());
        let given = options.files.iter().map(|file| &file.name).chain(&self.streams.input_file);
        hint_on_streams(
            who.program,
            seen,
            output_is_right,
            is_about_files.then(|| given.map(String::as_str).collect()),
        )
    }
}

/// Keeps the start of what is read through it.
struct KeepStart<R> {
    source: R,
    kept: Vec<u8>,
    most: usize,
}

impl<R: Read> Read for KeepStart<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.kept.extend(&buffer[..count.min(self.most - self.kept.len())]);
        Ok(count)
    }
}
