//! Judging a solution by the tests of one file.

use std::io;
use std::sync::Arc;

use super::protocol::{Mode, Request, Status, SuiteReport, SuiteResult};
use super::verdict::{Tested, share_of, tested};
use super::{command, program};
use crate::build::{Failure, Program};
use crate::judging::attempt::Candidate;
use crate::judging::machine::{Machine, Worker};
use crate::lang::suite_driver;
use crate::model::limits::{Exit, Usage};
use crate::model::source::SourceFile;
use crate::model::suite::{ChosenTest, Suite, UnitTest};
use crate::model::verdict::Verdict;
use crate::run::{Data, Execution, Executor, Observation};
use crate::sandbox::Run;
use crate::text::excerpt;
use crate::text::units::Bytes;

/// Room in a run's output for what its driver says.
const ANSWERS: Bytes = Bytes::mib(32);
pub const MOST_TESTS: usize = 5000;

#[derive(Clone, Copy)]
pub struct SuiteRun<'a> {
    pub machine: &'a Machine,
    pub suite: &'a Suite,
    pub who: Candidate<'a>,
    /// Those of the suite's that are there, and the one whose tests are run.
    pub files: &'a [SourceFile],
    pub test_file: &'a str,
    /// Hears of each result as it comes.
    pub on_result: &'a dyn Fn(),
}

/// The program that ran, what its driver said, and how it ended.
struct Session {
    program: Option<Arc<Program>>,
    report: SuiteReport,
    seen: io::Result<Observation>,
}

impl<'a> SuiteRun<'a> {
    pub fn new(
        machine: &'a Machine,
        suite: &'a Suite,
        who: Candidate<'a>,
        files: &'a [SourceFile],
        test_file: &'a str,
    ) -> Self {
        Self { machine, suite, who, files, test_file, on_result: &|| {} }
    }

    fn session(&self, worker: &mut Worker, mode: Mode, tests: &[&ChosenTest]) -> Session {
        let tests = Vec::from_iter(tests.iter().map(|chosen| &chosen.test));
        let request = Request::new(mode, self.test_file, &tests);
        let (mut report, files) = (request.empty_report(), (self.files, self.test_file));
        let built =
            program::build(self.machine, worker, self.suite, self.who.program, files, mode != Mode::List);
        let seen = match &built {
            Ok(program) => self.exchange(
                &mut worker.executor,
                self.candidate(program),
                (mode, &request),
                &tests,
                &mut report,
            ),
            Err(Failure::Compile(message)) => {
                let trace = excerpt(message.as_bytes(), 3000, 30);
                report.whole = Some(SuiteResult { trace, ..SuiteResult::of(Status::Uncompiled, "") });
                Ok(Observation::default())
            }
            Err(failure) => Err(io::Error::other(failure.to_string())),
        };
        Session { program: built.ok().flatten(), report, seen }
    }

    fn exchange(
        &self,
        executor: &mut Executor,
        who: Candidate,
        (mode, request): (Mode, &Request),
        tests: &[&UnitTest],
        report: &mut SuiteReport,
    ) -> io::Result<Observation> {
        // A driver forks its own tests, so no server is needed.
        let mut execution = Execution { warm: None, ..who.execution(&[]) };
        program::add_files(&mut execution, self.suite, self.files, self.machine.sandbox.level)?;
        let (job, limits) = (&mut execution.job, who.limits);
        if suite_driver(self.suite.kind).is_none() {
            command::aim(job, self.suite, mode, self.test_file, tests);
            return command::run(executor, self.suite, execution, mode, tests, report);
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
        execution.input = Data::Memory(request.text.as_bytes());
        let hear = |run: &mut Run| {
            *report = request.empty_report();
            request.hear(run, renewals, report, self.on_result)
        };
        // Where tests that run apart go wrong, each runs alone, and is tried again then.
        let ran = if mode == Mode::Apart {
            executor.stream_once(&execution, hear)
        } else {
            executor.stream(&execution, hear)
        };
        let mut seen = ran?.1;
        let last = report.results.iter().chain([&report.whole]).flatten().filter(|_| renewals == 0);
        seen.outcome.usage.output =
            Bytes(report.printed.length + last.map(|result| result.printed.length).sum::<u64>());
        Ok(seen)
    }

    fn candidate<'p>(&'p self, built: &'p Option<Arc<Program>>) -> Candidate<'p> {
        Candidate { program: built.as_deref().unwrap_or(self.who.program), ..self.who }
    }

    /// The tests that the framework finds, and how finding them went.
    pub fn list(&self, worker: &mut Worker) -> io::Result<(Tested, Option<SuiteResult>)> {
        let Session { program, report, seen } = self.session(worker, Mode::List, &[]);
        let none = ChosenTest { test: UnitTest::default(), is_in_withheld_file: false };
        let listing =
            tested(self.candidate(&program), &none, &mut seen?, report.whole.as_ref(), &report.printed);
        Ok((listing, report.whole))
    }

    /// One test in a runtime of its own, measured by the runner alone.
    pub fn alone(&self, worker: &mut Worker, test: &ChosenTest) -> io::Result<Tested> {
        let Session { program, report, seen } = self.session(worker, Mode::Alone, &[test]);
        let result = report.results[0].as_ref().or(report.whole.as_ref());
        Ok(tested(self.candidate(&program), test, &mut seen?, result, &report.printed))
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
            let SuiteReport { results, whole, was_ready, printed } = &session.report;
            let cut = Usage { cpu: limits.cpu, ..Usage::default() };
            let (usage, exit, stderr) = match &session.seen {
                Ok(seen) => (seen.outcome.usage, Some(seen.outcome.exit), &seen.stderr[..]),
                Err(_) if self.machine.interrupt().is_raised() && self.who.ignores_cpu_waits => {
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
                    let mut share = Observation { was_warm: *was_ready, ..share_of(&usage, result) };
                    share
                        .stderr
                        .splice(..0, stderr.iter().copied().filter(|_| result.status != Status::Passed));
                    let one = tested(
                        self.candidate(&session.program),
                        tests[at],
                        &mut share,
                        Some(result),
                        printed,
                    );
                    all[at] = Verdict::OF_ENDED_RUNS.contains(&one.attempt.ruling.verdict).then_some(one);
                }
            }
            let mut unreported = waiting
                .iter()
                .zip(results)
                .filter(|found| found.1.is_none() && *was_ready)
                .map(|found| *found.0);
            fruitless = if results.iter().any(Option::is_some) { 0 } else { fruitless + 1 };
            // A driver also stops after a test that changed its folder. Then the next one is not at fault.
            if fruitless > 0 || exit != Some(Exit::Code(0)) {
                unreported.next();
            }
            waiting = unreported.collect();
        }
        all
    }

    /// All of the file's tests run, in order, and these are reported.
    pub fn whole_file(&self, worker: &mut Worker, tests: &[&ChosenTest]) -> io::Result<Vec<Tested>> {
        let session = self.session(worker, Mode::File, tests);
        let mut seen = session.seen?;
        let (who, SuiteReport { results, whole, printed, .. }) =
            (self.candidate(&session.program), &session.report);
        let usage = seen.outcome.usage;
        if suite_driver(self.suite.kind).is_some() {
            // Unless it was stopped for that, the time that its tests took together is no fault.
            seen.outcome.usage.cpu = usage.cpu.min(who.limits.cpu);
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
                    share.stderr.extend(seen.stderr.iter().filter(|_| result.status != Status::Passed));
                    share.measured = std::mem::take(&mut seen.measured);
                    tested(who, test, &mut share, Some(result), printed)
                }
                _ => tested(who, test, &mut seen, whole.as_ref(), printed),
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
