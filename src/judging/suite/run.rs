//! Judging a solution by the tests of one file.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;

use super::protocol::{Mode, Request, Status, SuiteReport, SuiteResult};
use super::verdict::{Tested, share_of, tested};
use super::{command, program};
use crate::build::{Failure, Program};
use crate::checker::Data;
use crate::judging::attempt::Candidate;
use crate::judging::machine::{Machine, Worker};
use crate::lang::suite_driver;
use crate::model::case::CaseOptions;
use crate::model::limits::{Exit, Outcome, Usage};
use crate::model::source::SourceFile;
use crate::model::suite::Suite;
use crate::model::unit_test::{ChosenTest, UnitTest};
use crate::model::verdict::Verdict;
use crate::sandbox::Finished;
use crate::text::excerpt;
use crate::text::units::Bytes;

/// Room in a run's output for what its driver says.
const ANSWERS: Bytes = Bytes::mib(32);
pub const MOST_TESTS: usize = 5000;

#[derive(Clone, Copy)]
pub struct SuiteRun<'a> {
    pub machine: &'a Machine,
    pub suite: &'a Suite,
    pub who: Candidate<&'a Program>,
    /// Those of the suite's that are there, and the one whose tests are run.
    pub files: &'a [SourceFile],
    pub test_file: &'a str,
    /// Hears of each result as it comes.
    pub on_result: &'a dyn Fn(),
}

/// The program that ran, what it said, and how it ended.
struct Session {
    program: Option<Arc<Program>>,
    heard: SuiteReport,
    finished: io::Result<Finished>,
}

pub fn chosen(options: &CaseOptions) -> io::Result<&ChosenTest> {
    options.unit_test.as_ref().ok_or_else(|| io::Error::other("the case is no unit test"))
}

impl<'a> SuiteRun<'a> {
    pub fn of_case(
        machine: &'a Machine,
        suite: &'a Suite,
        who: Candidate<&'a Program>,
        options: &'a CaseOptions,
    ) -> io::Result<Self> {
        Ok(Self {
            machine,
            suite,
            who,
            files: &options.files,
            test_file: &chosen(options)?.test.file,
            on_result: &|| {},
        })
    }

    fn session(&self, worker: &mut Worker, mode: Mode, tests: &[&ChosenTest]) -> Session {
        let tests = Vec::from_iter(tests.iter().map(|chosen| &chosen.test));
        let request = Request::new(mode, self.test_file, &tests);
        let (mut heard, files) = (request.nothing_heard(), (self.files, self.test_file));
        match program::build(self.machine, worker, self.suite, self.who.program, files, mode != Mode::List) {
            Ok(program) => {
                let finished = self.exchange(
                    worker,
                    program.as_deref().unwrap_or(self.who.program),
                    (mode, &request),
                    &tests,
                    &mut heard,
                );
                Session { program, heard, finished }
            }
            Err(Failure::Compile(message)) => {
                heard.whole = Some(SuiteResult {
                    trace: excerpt(message.as_bytes(), 3000, 30),
                    ..SuiteResult::of(Status::Uncompiled, "")
                });
                let outcome = Outcome { exit: Exit::Code(0), usage: Usage::default() };
                Session { program: None, heard, finished: Ok(Finished { outcome, stderr: Vec::new() }) }
            }
            Err(failure) => {
                Session { program: None, heard, finished: Err(io::Error::other(failure.to_string())) }
            }
        }
    }

    fn exchange(
        &self,
        worker: &mut Worker,
        program: &Program,
        (mode, request): (Mode, &Request),
        tests: &[&UnitTest],
        heard: &mut SuiteReport,
    ) -> io::Result<Finished> {
        let limits = self.who.limits;
        let mut job = program.job(limits, &[]);
        (job.cpu_cutoff, job.ignores_cpu_waits, job.is_solution) =
            (limits.cpu_cutoff(), self.who.is_patient(), true);
        if suite_driver(self.suite.kind).is_none() {
            command::aim(&mut job, self.suite, mode, self.test_file, tests);
            program::stage(worker, self.suite, program, &job, self.files)?;
            return command::run(worker, self.suite, &job, mode, tests, heard);
        } else if mode == Mode::Apart {
            // The start and a test, each within this, are together well within the limit.
            (job.cpu_cutoff, job.wall) = (limits.cpu.mul_f64(0.45), limits.wall().mul_f64(0.45));
        }
        let renewals = match mode {
            Mode::List | Mode::Alone => 0,
            Mode::Apart => tests.len() + 1,
            Mode::File => 2 * MOST_TESTS,
        };
        job.renewals = renewals as u32;
        job.limits.output.0 += ANSWERS.0;
        program::stage(worker, self.suite, program, &job, self.files)?;
        let input = Data::Memory(request.text.as_bytes()).sealed(worker.comparer.spare())?;
        let mut run = worker.sandbox.start(&job, input.as_fd())?;
        request.hear(&mut run, renewals, heard, self.on_result)?;
        let mut finished = run.finish()?;
        let last = heard.results.iter().chain([&heard.whole]).flatten().filter(|_| renewals == 0);
        finished.outcome.usage.output =
            Bytes(heard.printed.length + last.map(|result| result.printed.length).sum::<u64>());
        Ok(finished)
    }

    fn candidate<'p>(&'p self, built: &'p Option<Arc<Program>>) -> Candidate<&'p Program> {
        Candidate { program: built.as_deref().unwrap_or(self.who.program), ..self.who }
    }

    /// The tests that the framework finds, and how finding them went.
    pub fn list(&self, worker: &mut Worker) -> io::Result<(Tested, Option<SuiteResult>)> {
        let session = self.session(worker, Mode::List, &[]);
        let (whole, none) = (
            session.heard.whole.as_ref(),
            ChosenTest { test: UnitTest::default(), is_in_withheld_file: false },
        );
        let finished = &session.finished?;
        Ok((
            tested(self.candidate(&session.program), &none, finished, whole, &session.heard.printed.start),
            session.heard.whole,
        ))
    }

    /// In a runtime of its own, measured by the runner alone.
    pub fn alone(&self, worker: &mut Worker, test: &ChosenTest) -> io::Result<Tested> {
        let session = self.session(worker, Mode::Alone, &[test]);
        let finished = session.finished?;
        let SuiteReport { results, whole, printed, .. } = &session.heard;
        let result = results[0].as_ref().or(whole.as_ref());
        Ok(tested(
            self.candidate(&session.program),
            test,
            &finished,
            result,
            &result.map_or(printed, |result| &result.printed).start,
        ))
    }

    /// Each from a fresh state, with few starts of the runtime. `None` is for a test that has to run [`Self::alone`].
    /// What had ended before an interruption stands.
    pub fn apart(&self, worker: &mut Worker, tests: &[&ChosenTest]) -> Vec<Option<Tested>> {
        let mut all = Vec::from_iter(tests.iter().map(|_| None));
        let mut waiting = Vec::from_iter((0..tests.len()).filter(|&at| !tests[at].test.runs_cold));
        let is_able = suite_driver(self.suite.kind).is_some_and(|driver| driver.runs_tests_apart());
        let (limits, mut fruitless) = (self.who.limits, 0);
        while is_able && waiting.len() > 1 && fruitless < 2 && !self.machine.interrupt().is_raised() {
            let session =
                self.session(worker, Mode::Apart, &Vec::from_iter(waiting.iter().map(|&at| tests[at])));
            let SuiteReport { results, whole, was_ready, .. } = &session.heard;
            let cut = Usage { cpu: limits.cpu, ..Usage::default() };
            let (usage, exit, stderr) = match &session.finished {
                Ok(finished) => (finished.outcome.usage, Some(finished.outcome.exit), &finished.stderr[..]),
                Err(_) if self.machine.interrupt().is_raised() && self.who.is_patient() => {
                    (cut, None, &[][..])
                }
                Err(_) => break,
            };
            let whole = whole.as_ref().filter(|_| !was_ready && exit == Some(Exit::Code(0)));
            // Only a test of its own can be charged with a peak that no one's report shows.
            let is_large = |result: &SuiteResult| result.memory == 0 || result.memory > limits.memory.0 / 2;
            let is_over = usage.memory > limits.memory || usage.memory_in_doubt;
            if is_over && results.iter().all(|result| result.as_ref().is_some_and(|result| !is_large(result)))
            {
                break;
            }
            for (&at, result) in waiting.iter().zip(results) {
                if let Some(result) =
                    result.as_ref().or(whole).filter(|result| !(is_over && is_large(result)))
                {
                    let mut finished = share_of(&usage, result);
                    finished
                        .stderr
                        .splice(..0, stderr.iter().copied().filter(|_| result.status != Status::Passed));
                    let mut one = tested(
                        self.candidate(&session.program),
                        tests[at],
                        &finished,
                        Some(result),
                        &result.printed.start,
                    );
                    one.attempt.warm = *was_ready;
                    all[at] = matches!(one.attempt.ruling.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re)
                        .then_some(one);
                }
            }
            let mut unheard = waiting
                .iter()
                .zip(results)
                .filter(|found| found.1.is_none() && *was_ready)
                .map(|found| *found.0);
            fruitless = if results.iter().any(Option::is_some) { 0 } else { fruitless + 1 };
            // A driver also stops after a test that changed its folder. Then the next one is not at fault.
            if fruitless > 0 || exit != Some(Exit::Code(0)) {
                unheard.next();
            }
            waiting = unheard.collect();
        }
        all
    }

    /// All of the file's tests run, in order, and these are reported.
    pub fn whole_file(&self, worker: &mut Worker, tests: &[&ChosenTest]) -> io::Result<Vec<Tested>> {
        let session = self.session(worker, Mode::File, tests);
        let mut finished = session.finished?;
        let (who, SuiteReport { results, whole, printed, .. }) =
            (self.candidate(&session.program), &session.heard);
        let usage = finished.outcome.usage;
        if suite_driver(self.suite.kind).is_some() {
            // Unless it was stopped for that, the time that its tests took together is no fault.
            finished.outcome.usage.cpu = usage.cpu.min(who.limits.cpu);
        }
        let is_whole = results.iter().all(Option::is_some);
        let mut spoiler: Option<(&str, Verdict)> = None;
        let mut all = Vec::new();
        for (at, (&test, result)) in tests.iter().zip(results).enumerate() {
            let mut one = match result {
                // A peak that no sample saw may be any test's.
                Some(result) if !(is_whole && at + 1 == tests.len() && usage.memory > who.limits.memory) => {
                    let mut share =
                        share_of(&Usage { memory: usage.memory.min(who.limits.memory), ..usage }, result);
                    share.stderr.extend(finished.stderr.iter().filter(|_| result.status != Status::Passed));
                    tested(who, test, &share, Some(result), &result.printed.start)
                }
                _ => tested(
                    who,
                    test,
                    &finished,
                    whole.as_ref(),
                    &whole.as_ref().map_or(printed, |whole| &whole.printed).start,
                ),
            };
            let ruling = &mut one.attempt.ruling;
            let is_limit = matches!(ruling.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole);
            match spoiler {
                Some((name, verdict)) => {
                    (ruling.verdict, ruling.credit) = (verdict, None);
                    (ruling.message, one.attempt.detail) =
                        (format!("the run of its file ended at {name}"), Default::default());
                }
                None if is_limit || (one.status.is_none() && suite_driver(self.suite.kind).is_some()) => {
                    spoiler = Some((&test.test.name, ruling.verdict))
                }
                None => {}
            }
            all.push(one);
        }
        Ok(all)
    }
}
