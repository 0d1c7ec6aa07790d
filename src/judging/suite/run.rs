//! Judging a solution by the tests of one file.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::command;
use super::protocol::{Mode, Request, Status, SuiteReport, SuiteResult};
use super::verdict::{Tested, share_of, tested};
use crate::build::{Failure, Program};
use crate::judging::attempt::Candidate;
use crate::judging::machine::{Machine, Worker};
use crate::lang::{self, suite_driver};
use crate::model::limits::{Exit, Usage};
use crate::model::source_file::SourceFile;
use crate::model::suite::{ChosenTest, Suite, UnitTest};
use crate::model::verdict::Verdict;
use crate::run::{Data, Execution, Executor, Observation, Staged, StagedContent};
use crate::sandbox::{AUTOGRADER, Level, Run};
use crate::text::excerpt;
use crate::text::units::Bytes;
use crate::toolchain::plan::BuildFile;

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
    /// Even a test that runs alone may start in a fork of a loaded framework.
    pub forks_every_run: bool,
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
        Self { machine, suite, who, files, test_file, on_result: &|| {}, forks_every_run: false }
    }

    fn session(&self, worker: &mut Worker, mode: Mode, tests: &[&ChosenTest]) -> Session {
        let tests = Vec::from_iter(tests.iter().map(|chosen| &chosen.test));
        let request = Request::new(mode, self.test_file, &tests);
        let (mut report, files) = (request.empty_report(), (self.files, self.test_file));
        let built =
            build_with_tests(self.machine, worker, self.suite, self.who.program, files, mode != Mode::List);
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
        let mut execution = who.execution(&[]);
        // A test that runs alone is the check on those that did not.
        execution.warm.take_if(|warm| !(warm.forks() && (mode == Mode::Apart || self.forks_every_run)));
        add_files(&mut execution, self.suite, self.files, self.machine.sandbox.level)?;
        let (job, limits) = (&mut execution.job, who.limits);
        if suite_driver(self.suite.kind).is_none() {
            command::aim(job, self.suite, mode, self.test_file, tests);
            return command::run(executor, self.suite, execution, mode, tests, report);
        } else if mode == Mode::Apart {
            // The start and a test, each within this, are together well within the limit.
            (job.cpu_cutoff, job.wall) = (limits.cpu.mul_f64(0.45), limits.wall().mul_f64(0.45));
            // Adding up the pages of a driver and its child is slow, and each test reports its own.
            job.reports_memory = false;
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
            executor.stream_warm_or_once(&execution, hear)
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

/// `None` where the tests need no build.
fn build_with_tests(
    machine: &Machine,
    worker: &mut Worker,
    suite: &Suite,
    program: &Program,
    (files, test_file): (&[SourceFile], &str),
    is_lenient: bool,
) -> Result<Option<Arc<Program>>, Failure> {
    let level = machine.sandbox.level;
    let read = |file: &SourceFile| match content(suite, file, level) {
        Ok(bytes) => Ok(BuildFile { name: file.name.clone(), bytes }),
        Err(cause) => Err(Failure::Judge(format!("{}: {cause}", file.path.display()))),
    };
    let compiled = files.iter().filter(|file| suite.build.is_some() || is_compiled(suite, file));
    let files = compiled.map(read).collect::<Result<Vec<_>, _>>()?;
    let (builder, executor) = (&machine.builder, &mut worker.executor);
    match (program.recipe.as_deref().filter(|_| !files.is_empty()), suite_driver(suite.kind), &suite.build) {
        (Some(recipe), Some(driver), _) => {
            builder.build_with_tests(recipe, driver, (files, test_file), is_lenient, executor).map(Some)
        }
        (Some(recipe), None, Some(line)) => {
            builder.build_by_command(recipe, line, (files, test_file), executor).map(Some)
        }
        _ => Ok(None),
    }
}

fn is_compiled(suite: &Suite, file: &SourceFile) -> bool {
    suite_driver(suite.kind).is_some_and(|driver| driver.compiles(&file.name))
}

/// Without mounts, `/autograder` cannot be made to lead to the working folder, so a source is told where that is.
fn content(suite: &Suite, file: &SourceFile, level: Level) -> io::Result<Vec<u8>> {
    let is_changed =
        suite.names_autograder && level != Level::Namespaces && lang::of_file(&file.name).is_some();
    let bytes = std::fs::read(&file.path)?;
    Ok(match str::from_utf8(&bytes).ok().filter(|_| is_changed) {
        Some(text) => text.replace("/autograder", &format!("/proc/self/cwd/{AUTOGRADER}")).into(),
        None => bytes,
    })
}

/// Lays the suite's files over the solution's, but for those that were built with it.
fn add_files<'a>(
    execution: &mut Execution<'a>,
    suite: &Suite,
    files: &'a [SourceFile],
    level: Level,
) -> io::Result<()> {
    let files = Vec::from_iter(files.iter().filter(|file| !is_compiled(suite, file)));
    let staged = files
        .iter()
        .map(|file| Ok(Staged::new(&file.name, StagedContent::Bytes(content(suite, file, level)?))));
    execution.lay_over(staged.collect::<io::Result<_>>()?);
    // A report that came with the solution is not this run's.
    let is_stale =
        |file: &Staged| suite.report.iter().any(|report| Path::new(&*file.name).starts_with(report));
    execution.files.retain(|file| file.data().is_none() || !is_stale(file));
    if suite.names_autograder {
        // Gradescope's `source` holds the tests or their folder, and a copy of the submission.
        let depth = |name: &str, parts| name.split('/').take(parts).collect::<Vec<_>>().join("/");
        let own = Vec::from_iter(
            execution.files.iter().filter(|file| file.data().is_some()).map(|file| depth(&file.name, 1)),
        );
        let link = |name: &str, target: String| {
            Staged::new(format!("{AUTOGRADER}/{name}"), StagedContent::Link(target))
        };
        let mut linked = BTreeSet::new();
        for target in files.iter().map(|file| depth(&file.name, 2)).chain(own) {
            let name = target.rsplit('/').next().unwrap_or_default();
            if linked.insert(name.to_owned()) {
                execution.files.push(link(&format!("source/{name}"), format!("../../{target}")));
            }
        }
        execution.files.push(link("submission", "..".into()));
        execution.files.push(Staged::new(format!("{AUTOGRADER}/results"), StagedContent::Folder));
    }
    Ok(())
}
