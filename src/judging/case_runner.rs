//! Judging one test, with a verdict that is true in spite of a busy machine or a lost helper.

use std::io;
use std::io::Read;
use std::sync::PoisonError;
use std::time::Instant;

use serde::Serialize;

use super::attempt::{Attempt, Candidate, Test, input_excerpt};
use super::call::run::run_call;
use super::diagnosis::refused_socket;
use super::interactive::interaction::interact;
use super::program::case_checks::CaseChecks;
use super::program::custom_checker::{CustomChecker, PassFiles};
use super::program::output_check::{check_output, run_and_check, run_and_compare};
use super::suite::run::{SuiteRun, chosen};
use super::suite::source::source_of;
use super::suite::verdict::Tested;
use super::warm::{learn_from_cold, try_warm};
use crate::build::Program;
use crate::builtin;
use crate::checker::Data;
use crate::judging::machine::{Machine, Worker};
use crate::model::case::Streams;
use crate::model::error::Result;
use crate::model::judging::Judging;
use crate::model::limits::{Exit, Stop};
use crate::model::problem::Problem;
use crate::model::suite::Suite;
use crate::model::unit_test::Isolate;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{INTERRUPTED_SYSCALL, InheritedLimit, Level, Paused};

/// From this share of the time limit up to the cutoff, a run is a close call.
const NEAR: f64 = 0.95;
/// A rerun that still misses by less than this gets one more.
const VERY_NEAR: f64 = 1.1;
const TRIES: usize = 3;
/// Tries that a pause or a lost call spoils are counted apart.
const MOST_SPOILED: usize = 20;

/// Lines of an optimal plan that are still worth reading.
const SHORT_PLAN: usize = 24;

/// All that a run depends on, apart from its candidate and its test. A stored result's key is a digest of
/// those three, and this cannot see the problem, so no setting can be used and left out of the key.
#[derive(Serialize)]
pub struct CaseRunner<'a> {
    #[serde(skip)]
    machine: &'a Machine,
    judging: Judging<CustomChecker>,
    streams: &'a Streams,
    passes: u32,
    builtin: Option<&'a str>,
    level: Level,
    may_run_warm: bool,
    runs_cold: bool,
    /// Only says whether a warm start is worth its cost.
    #[serde(skip)]
    case_count: usize,
    /// A program may go wrong under one of these without failing outright.
    inherited: Vec<InheritedLimit>,
}

impl<'a> CaseRunner<'a> {
    pub fn new(machine: &'a Machine, worker: &mut Worker, problem: &'a Problem) -> Result<Self> {
        let judging = problem
            .judging
            .try_map(&mut |checker| CustomChecker::build(machine, worker, problem, checker))?;
        let (level, inherited) = (machine.sandbox.level, machine.sandbox.inherited.clone());
        // An interactor waits on a pipe.
        let may_run_warm = !machine.runs_cold
            && !judging.is_interactive()
            && problem.streams.ignore_prompts.is_none()
            && judging.suite().is_none();
        Ok(Self {
            machine,
            may_run_warm,
            runs_cold: machine.runs_cold,
            case_count: problem.cases.len(),
            judging,
            streams: &problem.streams,
            passes: problem.passes,
            builtin: problem.builtin(),
            level,
            inherited,
        })
    }

    /// The ruling on an output that is already there.
    pub fn check_output(
        &self,
        worker: &mut Worker,
        test: &Test,
        output: &mut dyn Read,
    ) -> io::Result<Ruling> {
        match self.case_checks(test) {
            Some(checks) => checks.check_printed(worker, output),
            None => Ok(check_output(worker, &self.judging, test, output)?.0),
        }
    }

    fn case_checks<'b>(&'b self, test: &'b Test) -> Option<CaseChecks<'b>> {
        let is_plain = test.options.checks.is_none() && self.streams.are_plain();
        (!is_plain).then_some(CaseChecks { judging: &self.judging, named: self.streams, test })
    }

    /// An optimal plan, where there is one of at most `lines` lines.
    pub fn plan(&self, input: Data, lines: usize) -> Option<String> {
        let builtin = builtin::find(self.builtin?)?;
        let input = input.head(lines as u64 * 64 + 1).ok().filter(|input| input.len() <= lines * 64)?;
        builtin.explain(&input).ok().filter(|plan| plan.lines().count() <= lines)
    }

    /// Judges one test. An error is the judge's own, after retries.
    pub fn judge(&self, worker: &mut Worker, who: Candidate<&Program>, test: &Test) -> io::Result<Attempt> {
        let exclusive = &self.machine.exclusive;
        let mut best = {
            let _shared = exclusive.read().unwrap_or_else(PoisonError::into_inner);
            if self.may_run_warm
                && test.options.dialog().is_empty()
                && let Some(warm) =
                    try_warm(&self.machine.builder, worker, who, test, self.case_count, |worker| {
                        self.attempt(worker, who, test)
                    })
            {
                return Ok(warm);
            }
            self.audited_attempt(worker, who, test)?
        };
        learn_from_cold(who, &best);
        let share = |attempt: &Attempt| attempt.outcome.usage.cpu.div_duration_f64(who.limits.cpu);
        let is_close = |attempt: &Attempt| {
            matches!(attempt.ruling.verdict, Verdict::Ac | Verdict::Tle)
                && attempt.outcome.exit != Exit::Stopped(Stop::Cpu)
                && share(attempt) >= NEAR
        };
        let starved = best.hit_wall_limit() && best.outcome.was_starved();
        if !starved && !is_close(&best) {
            return Ok(best);
        }
        let _alone = exclusive.write().unwrap_or_else(PoisonError::into_inner);
        for reruns in 1..=2 {
            let again = self.audited_attempt(worker, who.ignoring_cpu_waits(), test)?;
            // The time of a starved run says nothing, since it never finished.
            if (starved && reruns == 1) || again.ruling.verdict == Verdict::Je || share(&again) < share(&best)
            {
                best = again;
            }
            best.reruns = reruns;
            if best.ruling.verdict != Verdict::Tle || !is_close(&best) || share(&best) > VERY_NEAR {
                break;
            }
        }
        Ok(best)
    }

    /// Whether these two are best judged in one run.
    pub fn go_together(&self, a: &Test, b: &Test) -> bool {
        let shares = |suite: &Suite| suite.isolate == Isolate::File || !self.runs_cold;
        let place = |test: &Test| {
            test.options.unit_test.as_ref().map(|chosen| (chosen.test.file.clone(), chosen.test.hidden))
        };
        self.judging.suite().is_some_and(shares) && place(a) == place(b)
    }

    /// Tests that [go together](Self::go_together). `None` is for one that has to be judged by itself.
    pub fn judge_together(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        tests: &[Test],
    ) -> io::Result<Vec<Option<io::Result<Attempt>>>> {
        let (Some(suite), [first, ..]) = (self.judging.suite(), tests) else { return Ok(Vec::new()) };
        let (run, exclusive) =
            (SuiteRun::of_case(self.machine, suite, who, first.options)?, &self.machine.exclusive);
        let all = tests.iter().map(|test| chosen(test.options)).collect::<io::Result<Vec<_>>>()?;
        let shared = exclusive.read().unwrap_or_else(PoisonError::into_inner);
        let results = match suite.isolate {
            Isolate::Test => run.apart(worker, &all),
            Isolate::File => {
                let is_late = |results: &Vec<Tested>| {
                    results.iter().any(|one| {
                        one.attempt.ruling.verdict == Verdict::Tle
                            || one.attempt.outcome.exit.may_be_from_outside()
                    })
                };
                let results = run.whole_file(worker, &all).ok().filter(|results| !is_late(results));
                drop(shared);
                // Only a run that had the machine to itself may find a test too slow.
                let again = || {
                    let _alone = exclusive.write().unwrap_or_else(PoisonError::into_inner);
                    SuiteRun { who: who.ignoring_cpu_waits(), ..run }.whole_file(worker, &all)
                };
                match results.map_or_else(again, Ok) {
                    // Each test by itself would only run the whole file again, to the same end.
                    Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                        let failed = |_| Some(Err(io::Error::other(error.to_string())));
                        return Ok(tests.iter().map(failed).collect());
                    }
                    results => results?.into_iter().map(Some).collect(),
                }
            }
        };
        Ok(results
            .into_iter()
            .zip(tests)
            .map(|(one, test)| {
                let attempt =
                    one.map(|one| one.attempt).filter(|one| !one.outcome.usage.syscall_was_interrupted)?;
                Some(self.complete(attempt, test))
            })
            .collect())
    }

    /// Where a run may have passed the memory limit unseen, a second one settles it.
    fn audited_attempt(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        test: &Test,
    ) -> io::Result<Attempt> {
        let attempt = self.attempt_with_retries(worker, who, test)?;
        if !attempt.outcome.usage.memory_in_doubt || attempt.ruling.verdict == Verdict::Mle {
            return Ok(attempt);
        }
        worker.sandbox.audits_memory = true;
        let audit = self.attempt_with_retries(worker, who, test);
        worker.sandbox.audits_memory = false;
        let audit = audit?;
        Ok(Attempt { reruns: 1, ..if audit.ruling.verdict == Verdict::Mle { audit } else { attempt } })
    }

    /// A sandbox replaces a helper that has failed, so trying again is all it takes.
    fn attempt_with_retries(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        test: &Test,
    ) -> io::Result<Attempt> {
        let (mut failures, mut spoiled, mut was_excused) = (0, 0, false);
        let (started, mut has_failed) = (Instant::now(), false);
        while !self.machine.interrupt().is_raised() {
            match self.attempt(worker, who, test) {
                // To stop at the first pass would favour a program that passes by chance.
                Ok(attempt) if attempt.outcome.usage.syscall_was_interrupted => {
                    (spoiled, has_failed) =
                        (spoiled + 1, has_failed || attempt.ruling.verdict != Verdict::Ac);
                    if spoiled > MOST_SPOILED || (spoiled >= TRIES && started.elapsed() > who.limits.wall()) {
                        return if has_failed {
                            Err(io::Error::other(INTERRUPTED_SYSCALL))
                        } else {
                            Ok(attempt)
                        };
                    }
                }
                // Nothing tells who sent a signal, but a program that kills itself does so again.
                Ok(attempt)
                    if matches!(attempt.ruling.verdict, Verdict::Re | Verdict::Wa)
                        && attempt.outcome.exit.may_be_from_outside()
                        && !was_excused =>
                {
                    was_excused = true
                }
                Err(error) if Paused::caused(&error) && spoiled < MOST_SPOILED => spoiled += 1,
                // What the judge's surroundings do not allow would only fail again.
                Err(error) if error.kind() != io::ErrorKind::Unsupported && failures + 1 < TRIES => {
                    failures += 1
                }
                result => return result,
            }
        }
        Err(io::Error::other("interrupted"))
    }

    /// Every pass of one test, run once. An error is the judge's own.
    pub fn attempt(&self, worker: &mut Worker, who: Candidate<&Program>, test: &Test) -> io::Result<Attempt> {
        let mut carried = PassFiles::default();
        let mut attempt = self.pass(worker, who, test, &mut carried)?;
        for pass in 2.. {
            let Some(input) = carried.next_input.take().filter(|_| attempt.ruling.verdict == Verdict::Ac)
            else {
                break;
            };
            if pass > self.passes {
                attempt.ruling = Ruling::new(
                    Verdict::Je,
                    format!("the validator asked for pass {pass}, and the problem allows {}", self.passes),
                );
                break;
            }
            let earlier = attempt.outcome.usage;
            attempt = self.pass(worker, who, &Test { input: Data::Memory(&input), ..*test }, &mut carried)?;
            let usage = &mut attempt.outcome.usage;
            (usage.cpu, usage.memory) = (usage.cpu.max(earlier.cpu), usage.memory.max(earlier.memory));
            usage.memory_in_doubt |= earlier.memory_in_doubt;
            usage.syscall_was_interrupted |= earlier.syscall_was_interrupted;
        }
        self.complete(attempt, test)
    }

    /// Adds to a failure what it is a failure of.
    fn complete(&self, mut attempt: Attempt, test: &Test) -> io::Result<Attempt> {
        if attempt.ruling.verdict.is_failure() {
            // A program or its framework may catch the refusal, and say so anywhere.
            let Detail { stderr, failure, checker, printed, diff, .. } = &attempt.detail;
            let said = format!(
                "{stderr}\n{failure}\n{checker}\n{printed}\n{diff}\n{}",
                String::from_utf8_lossy(&attempt.output)
            );
            self.machine.sandbox.rule_out_level(said.as_bytes())?;
            attempt.detail.hint = refused_socket(&said).map_or(attempt.detail.hint, String::from);
            attempt.detail.test_source = test
                .options
                .unit_test
                .as_ref()
                .map(|chosen| source_of(&chosen.test, &test.options.files))
                .unwrap_or_default();
        }
        if attempt.ruling.verdict.is_failure() && self.judging.is_interactive() {
            attempt.detail.interactor_input = input_excerpt(&test.input.head(2048)?);
        } else if attempt.ruling.verdict.is_failure()
            && !test.options.is_call
            && attempt.detail.session.is_empty()
        {
            attempt.detail.input = input_excerpt(&test.input.head(2048)?);
            attempt.detail.plan = self.plan(test.input, SHORT_PLAN).unwrap_or_default();
        }
        Ok(attempt)
    }

    fn pass(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        test: &Test,
        carried: &mut PassFiles,
    ) -> io::Result<Attempt> {
        if let Some(checks) = self.case_checks(test) {
            return checks.run(worker, who);
        }
        match &self.judging {
            Judging::Calls(rules) => run_call(worker, who, test, rules),
            Judging::Diff(how) => run_and_compare(worker, who, test, *how),
            Judging::Suite(suite) => {
                let (run, chosen) =
                    (SuiteRun::of_case(self.machine, suite, who, test.options)?, chosen(test.options)?);
                match suite.isolate {
                    Isolate::Test => Ok(run.alone(worker, chosen)?.attempt),
                    Isolate::File => Ok(run.whole_file(worker, &[chosen])?.swap_remove(0).attempt),
                }
            }
            Judging::Programs(checkers) => run_and_check(worker, who, test, checkers, carried),
            Judging::Interactive { interactor, checker } => {
                interact(self.machine, (interactor, checker.as_deref()), worker, who, test, carried)
            }
        }
    }
}
