//! Judging one test, with a verdict that is true in spite of a busy machine or a lost helper.

use std::io;
use std::time::Duration;

use serde::Serialize;

use super::attempt::{Attempt, Candidate, Start, Test, input_excerpt, refused_socket, shows_load_failure};
use super::call::run::{check_answer, run_call};
use super::custom_checker::{CustomChecker, PassFiles};
use super::expected::only_printing;
use super::interactive::interaction::interact;
use super::machine::{Machine, Worker};
use super::program::ProgramCase;
use super::steps;
use super::suite::run::SuiteRun;
use super::suite::student_tests::StudentTests;
use super::suite::verdict::{Tested, source_of};
use crate::builtin;
use crate::model::case::{CaseKind, Streams};
use crate::model::error::Result;
use crate::model::judging::Judging;
use crate::model::limits::{Exit, Limits, Stop, View};
use crate::model::problem::Problem;
use crate::model::suite::{Isolate, Suite};
use crate::model::verdict::{Cause, Ruling, Verdict};
use crate::results::document::{CaseResult, Detail};
use crate::run::{Data, Instrument, Observation, Output, Servers};
use crate::sandbox::{InheritedLimit, Level};
use crate::text::units::Bytes;

/// From this share of the time limit up to the cutoff, a run is a close call.
const NEAR: f64 = 0.95;
/// A rerun that still misses by less than this gets one more.
const VERY_NEAR: f64 = 1.1;

/// Lines of an optimal plan that are still worth reading.
const SHORT_PLAN: usize = 24;

/// All that a run depends on, apart from its candidate and its test. A stored result's key is a digest of
/// those three, and this cannot see the problem, so no setting can be used and left out of the key.
#[derive(Serialize)]
pub struct CaseRunner<'a> {
    #[serde(skip)]
    pub machine: &'a Machine,
    judging: Judging<CustomChecker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    student_tests: Option<StudentTests>,
    streams: &'a Streams,
    passes: u32,
    builtin: Option<&'a str>,
    level: Level,
    runs_cold: bool,
    /// These only say whether a warm start is worth its cost.
    #[serde(skip)]
    case_count: usize,
    #[serde(skip)]
    solution_count: usize,
    /// A program may go wrong under one of these without failing outright.
    inherited: Vec<InheritedLimit>,
}

impl<'a> CaseRunner<'a> {
    pub fn new(machine: &'a Machine, worker: &mut Worker, problem: &'a Problem) -> Result<Self> {
        let judging = problem
            .judging
            .try_map(&mut |checker| CustomChecker::build(machine, worker, problem, checker))?;
        let (level, inherited) = (machine.sandbox.level, machine.sandbox.inherited.clone());
        let tested = problem.reference_source().filter(|_| problem.takes_tests());
        let tested =
            tested.map(|source| machine.build_helper(worker, source, problem.compile_limits)).transpose()?;
        Ok(Self {
            machine,
            student_tests: tested.map(|reference| StudentTests::new(reference, problem.compile_limits)),
            runs_cold: machine.runs_cold,
            case_count: problem.cases.len(),
            solution_count: problem.solutions.len(),
            judging,
            streams: &problem.streams,
            passes: problem.passes,
            builtin: problem.builtin(),
            level,
            inherited,
        })
    }

    fn program_case<'b>(&'b self, test: &'b Test) -> ProgramCase<'b> {
        ProgramCase { judging: &self.judging, streams: self.streams, test }
    }

    /// The ruling on a program's run that has already been made, and has ended well.
    pub fn check_observed(&self, worker: &mut Worker, test: &Test, seen: &Observation) -> io::Result<Ruling> {
        Ok(self.program_case(test).judge_observed(worker, seen)?.ruling)
    }

    /// The ruling on a solution that would give this output and do nothing else.
    pub fn check_output(&self, worker: &mut Worker, test: &Test, output: Data) -> io::Result<Ruling> {
        match &self.judging {
            Judging::Calls(rules) => check_answer(&mut worker.comparer, rules, test, output),
            Judging::Suite(_) | Judging::Interactive { .. } => {
                Err(io::Error::other("there is no output to check"))
            }
            _ if !test.options.steps().is_empty() => {
                Ok(Ruling::new(Verdict::Wa, "one output is not every step's"))
            }
            _ => {
                self.check_observed(worker, test, &only_printing(Output::read(output.open()?)?, self.streams))
            }
        }
    }

    /// An optimal plan, where there is one of at most `lines` lines.
    pub fn plan(&self, input: Data, lines: usize) -> Option<String> {
        let builtin = builtin::find(self.builtin?)?;
        let input = input.head(lines as u64 * 64 + 1).ok().filter(|input| input.len() <= lines * 64)?;
        builtin.explain(&input).ok().filter(|plan| plan.lines().count() <= lines)
    }

    /// Judges one test again under an instrument, which may take `cpu`. No verdict of the solution's rests on it.
    pub fn run_under(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        (instrument, cpu): (Instrument, Duration),
    ) -> io::Result<Attempt> {
        let memory = match instrument {
            Instrument::Tool { .. } => Bytes(who.limits.memory.0 * 4 + Bytes::mib(512).0),
            _ => who.limits.memory,
        };
        let limits = Limits { cpu, memory, ..who.limits };
        self.judge(
            worker,
            Candidate { limits, instrument: Some(instrument), ..who.ignoring_cpu_waits() },
            test,
        )
    }

    /// Judges one test. An error is the judge's own, after retries.
    pub fn judge(&self, worker: &mut Worker, who: Candidate, test: &Test) -> io::Result<Attempt> {
        let servers = (!self.runs_cold && who.start != Start::Cold)
            .then_some((&self.machine.builder as &dyn Servers, self.case_count));
        let mut best =
            self.machine.among_others(|| self.audited_attempt(worker, Candidate { servers, ..who }, test))?;
        if who.start == Start::Warm && who.may_be_wronged(best.warm, best.ruling.verdict) {
            return self.judge(worker, who.starting(Start::Cold), test);
        }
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
        self.machine.alone(|| {
            for reruns in 1..=2 {
                let again = self.audited_attempt(worker, who.ignoring_cpu_waits(), test)?;
                // The time of a starved run says nothing, since it never finished.
                if (starved && reruns == 1)
                    || again.ruling.verdict == Verdict::Je
                    || share(&again) < share(&best)
                {
                    best = again;
                }
                best.reruns = reruns;
                if best.ruling.verdict != Verdict::Tle || !is_close(&best) || share(&best) > VERY_NEAR {
                    break;
                }
            }
            Ok(best)
        })
    }

    /// Whether these two are best judged in one run.
    pub fn go_together(&self, a: &Test, b: &Test) -> bool {
        let shares = |suite: &Suite| suite.isolate == Isolate::File || !self.runs_cold;
        let place = |test: &Test| {
            test.options.unit_test().map(|chosen| (chosen.test.file.clone(), chosen.test.hidden))
        };
        self.judging.suite().is_some_and(shares) && place(a).is_some() && place(a) == place(b)
    }

    /// Tests that [go together](Self::go_together). `None` is for one that has to be judged by itself.
    pub fn judge_together(
        &self,
        worker: &mut Worker,
        who: Candidate,
        tests: &[Test],
    ) -> io::Result<Vec<Option<io::Result<Attempt>>>> {
        let (Some(suite), [first, ..]) = (self.judging.suite(), tests) else { return Ok(Vec::new()) };
        let Some(all) = tests.iter().map(|test| test.options.unit_test()).collect::<Option<Vec<_>>>() else {
            return Ok(Vec::new());
        };
        let run = SuiteRun::new(self.machine, suite, who, &first.options.files, &all[0].test.file);
        let results = match suite.isolate {
            Isolate::Test => {
                let servers = (!self.runs_cold)
                    .then_some((&self.machine.builder as &dyn Servers, self.solution_count / 2));
                self.machine.among_others(|| {
                    SuiteRun { who: Candidate { servers, ..who }, ..run }.apart(worker, &all)
                })
            }
            Isolate::File => {
                let is_late = |results: &Vec<Tested>| {
                    results.iter().any(|one| one.attempt.ruling.verdict == Verdict::Tle)
                };
                let results = self.machine.among_others(|| run.whole_file(worker, &all));
                // Only a run that had the machine to itself may find a test too slow.
                let again = || {
                    self.machine
                        .alone(|| SuiteRun { who: who.ignoring_cpu_waits(), ..run }.whole_file(worker, &all))
                };
                match results.ok().filter(|results| !is_late(results)).map_or_else(again, Ok) {
                    // Each test by itself would only run the whole file again, to the same end.
                    Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                        let failed = |_| Some(Err(io::Error::other(error.to_string())));
                        return Ok(tests.iter().map(failed).collect());
                    }
                    results => results?.into_iter().map(Some).collect(),
                }
            }
        };
        let completed = |(one, test): (Option<Tested>, &Test)| {
            let attempt = one
                .map(|one| one.attempt)
                .filter(|one| one.outcome.usage.refusal.is_none() || suite.isolate == Isolate::File)?;
            Some(self.complete(attempt, test))
        };
        Ok(results.into_iter().zip(tests).map(completed).collect())
    }

    /// Where a run may have passed the memory limit unseen, or failed for seeing the host's files, a second one settles it.
    fn audited_attempt(&self, worker: &mut Worker, who: Candidate, test: &Test) -> io::Result<Attempt> {
        let mut attempt = self.attempt(worker, who, test)?;
        // The second run counts only if it met something else, so that no program gets two chances.
        if attempt.outcome.usage.view == View::Hosts
            && !matches!(attempt.ruling.verdict, Verdict::Ac | Verdict::Je)
        {
            let again = self.attempt(worker, Candidate { is_redirected: true, ..who }, test)?;
            attempt = if again.outcome.usage.view == View::Corrected { again } else { attempt };
        }
        if !attempt.outcome.usage.memory_in_doubt || attempt.ruling.verdict == Verdict::Mle {
            return Ok(attempt);
        }
        let audit =
            self.attempt(worker, Candidate { instrument: Some(Instrument::MemoryAudit), ..who }, test)?;
        let measured = std::mem::take(&mut attempt.measured);
        Ok(Attempt {
            reruns: 1,
            measured,
            ..if audit.ruling.verdict == Verdict::Mle { audit } else { attempt }
        })
    }

    /// Every pass of one test, run once. An error is the judge's own.
    fn attempt(&self, worker: &mut Worker, who: Candidate, test: &Test) -> io::Result<Attempt> {
        if !test.options.steps().is_empty() {
            return steps::run(test, |step| self.attempt(worker, who, step));
        }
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
            attempt.outcome.usage = attempt.outcome.usage.after(earlier);
        }
        self.complete(attempt, test)
    }

    /// Adds to a failure what it is a failure of, unless the sandbox may be its cause.
    fn complete(&self, mut attempt: Attempt, test: &Test) -> io::Result<Attempt> {
        let Attempt { ruling, detail, outcome, output, .. } = &mut attempt;
        if !ruling.verdict.is_failure() {
            return Ok(attempt);
        } else if let Some(refusal) = outcome.usage.refusal {
            return Err(refusal.as_error());
        }
        // A program or its framework may catch an error, and say so anywhere.
        let Detail { stderr, failure, checker, printed, diff, .. } = &*detail;
        let said =
            format!("{stderr}\n{failure}\n{checker}\n{printed}\n{diff}\n{}", String::from_utf8_lossy(output));
        if [stderr, failure, &ruling.message].into_iter().any(|said| shows_load_failure(said)) {
            ruling.cause = Some(Cause::NotLoaded);
        }
        if let Some(hint) = refused_socket(&said) {
            detail.hint = hint.into();
        }
        match &test.options.kind {
            CaseKind::UnitTest(chosen) => detail.test_source = source_of(&chosen.test, &test.options.files),
            CaseKind::Program(_) if self.judging.is_interactive() => {
                detail.interactor_input = input_excerpt(&test.input.head(2048)?)
            }
            CaseKind::Program(_) if detail.session.is_empty() => {
                detail.input = input_excerpt(&test.input.head(2048)?);
                detail.plan = self.plan(test.input, SHORT_PLAN).unwrap_or_default();
            }
            _ => {}
        }
        Ok(attempt)
    }

    fn pass(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        carried: &mut PassFiles,
    ) -> io::Result<Attempt> {
        match (&self.judging, &test.options.kind) {
            (Judging::Calls(rules), _) => run_call(worker, who, test, rules),
            (Judging::Suite(suite), CaseKind::UnitTest(chosen)) => {
                let run = SuiteRun::new(self.machine, suite, who, &test.options.files, &chosen.test.file);
                match suite.isolate {
                    Isolate::Test => Ok(run.alone(worker, chosen)?.attempt),
                    Isolate::File => Ok(run.whole_file(worker, &[chosen])?.swap_remove(0).attempt),
                }
            }
            (Judging::Suite(suite), _) => match self.student_tests.as_ref().zip(test.options.stand_in()) {
                Some((tests, stand_in)) => tests.judge((self.machine, suite), worker, who, stand_in),
                None => Err(io::Error::other("the case is no unit test")),
            },
            (Judging::Interactive { interactor, checker }, _) => {
                interact(self.machine, (interactor, checker.as_deref()), worker, who, test, carried)
            }
            (Judging::Diff(_) | Judging::Programs(_), _) => self.program_case(test).run(worker, who, carried),
        }
    }
}

/// Up to `most` of the cases with one of these verdicts, evenly spread.
pub fn sample_of_cases(results: &[CaseResult], verdicts: &[Verdict], most: usize) -> Vec<usize> {
    let cases = Vec::from_iter((0..results.len()).filter(|&case| verdicts.contains(&results[case].verdict)));
    let count = cases.len().min(most);
    (0..count).map(|index| cases[index * cases.len() / count]).collect()
}
