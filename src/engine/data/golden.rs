//! The expected results that would have to change for the reference to pass a case.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::test_data::TestData;
use crate::judging::{CaseRunner, Channel, Check, Expected, MissingAnswer, Steps, Test, Worker, content_of};
use crate::model::case::{Case, CaseKind, CaseOptions, CaseTable, Content, ExpectedExit};
use crate::model::error::{Blame, Result, refuse};
use crate::model::verdict::Verdict;
use crate::run::{Data, Observation};
use crate::workspace::LONGEST_STDERR;

/// Where an expected result is kept.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    File(PathBuf),
    Key(Arc<CaseTable>, &'static str),
}

pub struct Golden {
    pub destination: Destination,
    /// What is there and what belongs there, unless the run passes with what is there.
    pub change: Option<(Vec<u8>, Vec<u8>)>,
}

/// One channel of a case whose expected result is stored.
struct Stored<'a> {
    channel: Channel<'a>,
    destination: Destination,
    /// `None` where it has yet to be written.
    content: Option<Data<'a>>,
}

impl TestData<'_> {
    /// The inner error says why the run cannot be taken for a good one.
    pub fn golden(
        &self,
        worker: &mut Worker,
        runner: &CaseRunner,
        case: &Case,
    ) -> Result<Result<Vec<Golden>, String>> {
        let Some(reference) = &self.reference else { refuse!("name the solution to bless, with --solution") };
        if case.options.steps().is_empty() {
            let test = Test::of_case(self.problem, case, None);
            if self.stored_results(case, &test).is_empty() {
                return Ok(Ok(Vec::new()));
            }
            let seen = self.observe_reference(reference, worker, &test)?;
            return Blessing { data: self, runner, case, test, seen }.changes(worker);
        }
        let (mut steps, mut all) = (Steps::new(case.options.steps()), Vec::new());
        while let Some((step, test)) = steps.due() {
            let mut seen = self.observe_reference(reference, worker, &test)?;
            let folder = seen.measured.folder.take();
            match (Blessing { data: self, runner, case: step, test, seen }).changes(worker)? {
                Ok(changes) => all.extend(changes),
                Err(why) => return Ok(Err(steps.about_due(why))),
            }
            steps.advance(folder);
        }
        Ok(Ok(all))
    }

    fn stored_results<'a>(&'a self, case: &'a Case, test: &Test<'a>) -> Vec<Stored<'a>> {
        let (Some(checks), table) = (case.options.checks(), case.options.table().cloned()) else {
            return Vec::new();
        };
        let of_output = match (&case.answer, &table) {
            _ if checks.has_no_answer || checks.like_reference => None,
            (Some(Content::File(path)), _) => Some(Destination::File(path.clone())),
            (None, Some(table)) if table.has_each => None,
            (_, Some(table)) => Some(Destination::Key(table.clone(), "stdout")),
            (_, None) => case.usual_answer_path().map(Destination::File),
        };
        let channel = Channel::Output(self.problem.streams.output_file.as_deref());
        let mut all = Vec::from_iter(of_output.map(|destination| Stored {
            channel,
            destination,
            content: test.answer,
        }));
        all.extend(checks.output_files.iter().map(|file| Stored {
            channel: Channel::File(&file.name),
            destination: Destination::File(file.path.clone()),
            content: Some(Data::file(&file.path, case.is_raw(self.problem.data.raw))),
        }));
        all.extend(checks.stderr.as_ref().zip(table).map(|(text, table)| Stored {
            channel: Channel::Stderr,
            destination: Destination::Key(table, "stderr"),
            content: Some(Data::Memory(text.as_bytes())),
        }));
        all.retain(|one| !matches!(&one.destination, Destination::Key(table, key) if table.read_from_files.contains(key)));
        for one in &mut all {
            one.content.take_if(|data| data.path().is_some_and(|path| !path.exists()));
        }
        all
    }
}

/// One case or step, and a run of it.
struct Blessing<'a> {
    data: &'a TestData<'a>,
    runner: &'a CaseRunner<'a>,
    case: &'a Case,
    test: Test<'a>,
    seen: Observation,
}

impl Blessing<'_> {
    fn changes(&self, worker: &mut Worker) -> Result<Result<Vec<Golden>, String>> {
        // Nothing tells an uncaught exception from a failure that is meant, so a person must state the code.
        let stated_exit =
            self.case.options.checks().and_then(|checks| checks.exit).unwrap_or(ExpectedExit::Code(0));
        match self.seen.exit_code(&self.data.problem.jury.limits) {
            Ok(_) if self.case.options.is_like_reference() && self.test.step.is_some() => Ok(Ok(Vec::new())),
            Ok(code) if stated_exit.why_not(code).is_some() => {
                Ok(Err(format!("exited with code {code}; if it should, state `exit = {code}`")))
            }
            Ok(_) => self
                .amend(worker, self.data.stored_results(self.case, &self.test))
                .or_bad_file(self.case.place().as_ref()),
            Err(fault) => Ok(Err(fault)),
        }
    }

    fn amend(&self, worker: &mut Worker, stored: Vec<Stored>) -> io::Result<Result<Vec<Golden>, String>> {
        let mut all = Vec::new();
        for Stored { channel, destination, content } in stored {
            let mut change = None;
            if self.fault(worker, channel, content)?.is_some() {
                let new = match content_of(&self.seen, channel) {
                    Ok(new) => new.head(u64::MAX)?,
                    Err(absent) => return Ok(Err(absent.ruling.message)),
                };
                if let Some(why) = self.why_unfit(worker, channel, &destination, &new)? {
                    return Ok(Err(why));
                }
                change = Some((content.map_or(Ok(Vec::new()), |old| old.head(u64::MAX))?, new));
            }
            all.push(Golden { destination, change });
        }
        let Expected(mut others) = self.expected();
        others.retain(|check| !matches!(check, Check::Same { .. }));
        let fault = Expected(others).first_mismatch(&self.seen, &mut worker.comparer)?;
        Ok(fault
            .map_or(Ok(all), |fault| Err(format!("{}; `bless` cannot change that", fault.ruling.message))))
    }

    fn expected(&self) -> Expected<'_> {
        let problem = self.data.problem;
        Expected::of_program((&problem.judging, &problem.streams), self.test.options, self.test.answer, None)
    }

    /// Why the run would fail on this channel, if `content` were expected there.
    fn fault(
        &self,
        worker: &mut Worker,
        channel: Channel,
        content: Option<Data>,
    ) -> io::Result<Option<String>> {
        let missing = || Ok(Some("nothing is expected yet".into()));
        if !matches!(channel, Channel::Output(_)) {
            let Some(content) = content else { return missing() };
            let check = self.expected().0.into_iter().find_map(|check| check.on_channel(channel, content));
            let mismatch =
                Expected(Vec::from_iter(check)).first_mismatch(&self.seen, &mut worker.comparer)?;
            return Ok(mismatch.map(|mismatch| mismatch.ruling.message));
        }
        let problem = self.data.problem;
        let may_lack = problem.judging.may_do_without_answers() && self.case.answer.is_none();
        if let Some(fault) =
            content.map(|answer| self.data.answer_fault(worker, answer)).transpose()?.flatten()
        {
            return Ok(Some(format!("its output {fault}")));
        } else if content.is_none() && !may_lack {
            return missing();
        }
        let only_output = CaseOptions { kind: CaseKind::default(), ..self.test.options.clone() };
        match self.runner.check_observed(
            worker,
            &Test { answer: content, options: &only_output, ..self.test },
            &self.seen,
        ) {
            Ok(ruling) => Ok((ruling.verdict != Verdict::Ac).then_some(ruling.message)),
            Err(error) if MissingAnswer::caused(&error) => missing(),
            Err(error) => Err(error),
        }
    }

    /// Why these bytes cannot be stored there, or would not pass once they are read back.
    fn why_unfit(
        &self,
        worker: &mut Worker,
        channel: Channel,
        destination: &Destination,
        new: &[u8],
    ) -> io::Result<Option<String>> {
        let read_back = match destination {
            Destination::Key(..) if str::from_utf8(new).is_err() => {
                let key = if channel == Channel::Stderr { "stderr_matches" } else { "stdout_file" };
                return Ok(Some(format!(
                    "it printed what is not UTF-8, which a cases.toml cannot hold; use `{key}`"
                )));
            }
            Destination::Key(..) if channel == Channel::Stderr && new.len() > LONGEST_STDERR => {
                return Ok(Some(format!("`stderr` may be {LONGEST_STDERR} bytes; use `stderr_matches`")));
            }
            Destination::File(_) if !self.case.is_raw(self.data.problem.data.raw) => Data::as_if_saved(new)?,
            _ => new.into(),
        };
        Ok(self.fault(worker, channel, Some(Data::Memory(&read_back)))?.map(|fault| match read_back == new {
            true => format!("it would fail even with its own result: {fault}"),
            false => "its result has CRLF line ends or a byte-order mark, which a saved file loses; set raw = true in judge.toml to keep them".into(),
        }))
    }
}
