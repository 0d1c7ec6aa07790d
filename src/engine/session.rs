//! Judging every solution of some problems.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::attempt::{Candidate, Test};
use super::bench::Bench;
use super::document::{blank_document, case_result, describe_problem, result_of};
use super::fingerprint;
use super::jury::Jury;
use super::plan::{Plan, Shard};
use super::pool::{Engine, Worker, lock};
use super::schedule::{Schedule, Task};
use super::sheet::Sheet;
use crate::build::{Failure, Program};
use crate::model::error::{Error, Result};
use crate::model::language::Family;
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, Document, ShardInfo, SolutionResult};
use crate::scoring::expectations;
use crate::store::digest::Digest;

pub enum Event<'a> {
    Planned {
        cases: usize,
    },
    /// Some cases have been run, recalled or skipped.
    Advanced {
        cases: usize,
        ran: bool,
    },
    Finished(&'a SolutionResult),
}

/// One solution of one problem.
struct Entry<'a> {
    bench: &'a Bench<'a>,
    solution: &'a Solution,
    /// The program, and its key in the history.
    built: OnceLock<(Arc<Program>, String)>,
    sheet: Mutex<Sheet>,
    result: OnceLock<SolutionResult>,
}

struct Session<'a> {
    engine: &'a Engine,
    plan: &'a Plan<'a>,
    events: &'a (dyn Fn(Event) + Sync),
    /// A failure of the judge's that ends the whole session.
    fatal: OnceLock<Error>,
}

impl Engine {
    /// Judges the problems' solutions. On Ctrl-C it returns what had finished.
    pub fn judge(
        &self,
        problems: &[Problem],
        plan: &Plan,
        events: &(dyn Fn(Event) + Sync),
    ) -> Result<Document> {
        let benches =
            problems.iter().map(|problem| Bench::new(self, problem, plan)).collect::<Result<Vec<_>>>()?;
        let entry = |bench, solution| Entry {
            bench,
            solution,
            built: OnceLock::new(),
            sheet: Mutex::default(),
            result: OnceLock::new(),
        };
        let mut entries: Vec<Entry> = benches
            .iter()
            .flat_map(|bench| bench.jury.problem.solutions.iter().map(move |solution| entry(bench, solution)))
            .collect();
        let mut document = blank_document(self);
        document.problems = problems.iter().map(describe_problem).collect();
        if let Some(shard) = plan.shard {
            document.shard = Some(describe_shard(shard, plan, &benches, &entries)?);
            entries = entries.into_iter().skip(shard.index - 1).step_by(shard.count).collect();
        }
        events(Event::Planned { cases: entries.iter().map(|entry| entry.bench.order.len()).sum() });

        self.builder.foresee(
            entries.iter().map(|entry| (&entry.solution.source, entry.bench.jury.problem.compile_limits)),
        );
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_cached_key(|&index| {
            let Entry { bench, solution, .. } = entries[index];
            let is_urgent = plan.urgent.contains(&(bench.jury.problem.name.clone(), solution.name.clone()));
            Reverse((is_urgent, expected_cost(solution)))
        });
        let (schedule, session) =
            (Schedule::new(order), Session { engine: self, plan, events, fatal: OnceLock::new() });
        self.on_all(|worker| session.work(worker, &schedule, &entries));
        document.interrupted = self.interrupt().is_raised();
        if let Some(error) = session.fatal.get().filter(|_| !document.interrupted) {
            return Err(error.clone());
        }
        for entry in entries.iter().filter(|entry| entry.result.get().is_none()) {
            session.conclude(entry, None);
        }
        document.results = entries.into_iter().filter_map(|entry| entry.result.into_inner()).collect();
        Ok(document)
    }
}

/// A rough rank of how long a solution will take.
fn expected_cost(solution: &Solution) -> (bool, u8) {
    let to_build = match solution.source.language().map(|language| language.family) {
        Some(Family::Kotlin | Family::Go) => 4,
        Some(Family::Java) => 3,
        Some(Family::Python | Family::JavaScript | Family::Other) => 2,
        Some(Family::Cpp | Family::Rust) => 1,
        Some(Family::C) | None => 0,
    };
    (solution.expect.timing == crate::model::expect::Timing::MustExceed, to_build)
}

fn describe_shard(shard: Shard, plan: &Plan, benches: &[Bench], all: &[Entry]) -> Result<ShardInfo> {
    let tests = benches.iter().fold(
        Digest::of("job").value(&(env!("CARGO_PKG_VERSION"), plan.fail_fast, plan.repeats)),
        |digest, bench| digest.value(&(fingerprint::of_rules(bench.jury.problem), &bench.keys)),
    );
    let solutions = all.iter().try_fold(Digest::of("solutions"), |digest, Entry { solution, .. }| {
        fingerprint::with_source(
            digest.value(&(&solution.name, &solution.student, &solution.expect.label)),
            &solution.source,
        )
    })?;
    let positions = (shard.index - 1..all.len()).step_by(shard.count).collect();
    Ok(ShardInfo {
        index: shard.index,
        count: shard.count,
        tests: tests.finish(),
        solutions: solutions.finish(),
        positions,
    })
}

impl Session<'_> {
    fn is_stopping(&self) -> bool {
        self.engine.interrupt().is_raised() || self.fatal.get().is_some()
    }

    fn work(&self, worker: &mut Worker, schedule: &Schedule, entries: &[Entry]) {
        let (mut current, mut kept) = (None, None);
        while !self.is_stopping()
            && let Some(task) = kept.take().or_else(|| schedule.next(current))
        {
            let done = match task {
                Task::Build(index) => {
                    let cases = self.begin(worker, &entries[*current.insert(index)]);
                    kept = schedule.built(index, cases.clone().unwrap_or_default());
                    cases.map(drop)
                }
                Task::Run { entry, case } => self.run(worker, &entries[*current.insert(entry)], case),
            };
            if let Err(error) = done {
                self.fatal.get_or_init(|| error);
            }
        }
    }

    /// Recalls what is stored and builds if anything is left. Returns the cases to run.
    fn begin(&self, worker: &mut Worker, entry: &Entry) -> Result<VecDeque<usize>> {
        let (bench, builder) = (entry.bench, &self.engine.builder);
        let problem = bench.jury.problem;
        let not_run = |failure, hint| {
            self.engine.interrupt().check()?;
            (self.events)(Event::Advanced { cases: problem.cases.len(), ran: false });
            self.conclude(entry, Some((failure, hint)));
            Ok(VecDeque::new())
        };
        let recipe = match builder.recipe(&entry.solution.source, problem.compile_limits) {
            Ok(recipe) => recipe,
            Err(failure) => return not_run(failure, ""),
        };
        let is_contained = self.engine.sandbox.level != crate::sandbox::Level::None;
        let key = Digest::of("result")
            .value(&(&recipe.key, problem.limits_for(&entry.solution.source), &bench.keys.0, is_contained))
            .finish();
        let mut sheet = lock(&entry.sheet);
        sheet.open(problem);
        if let Some(history) = self.plan.history.filter(|_| !self.plan.rerun) {
            let stored = history.recall(&key)?;
            for (case, result) in
                bench.keys.1.iter().enumerate().filter_map(|(case, key)| Some((case, stored.get(key)?)))
            {
                sheet.record(problem, case, result.clone(), self.plan.fail_fast);
            }
        }
        let cases: VecDeque<usize> = bench.order.iter().copied().filter(|&case| sheet.wants(case)).collect();
        sheet.outstanding = cases.len();
        drop(sheet);
        if cases.is_empty() {
            self.conclude(entry, None);
        } else {
            let _shared = self.engine.floor.read().unwrap_or_else(PoisonError::into_inner);
            match builder.build(&recipe, &mut worker.sandbox) {
                Ok(program) => drop(entry.built.set((program, key))),
                Err(failure) => return not_run(failure, recipe.hint()),
            }
        }
        (self.events)(Event::Advanced { cases: problem.cases.len() - cases.len(), ran: false });
        Ok(cases)
    }

    fn run(&self, worker: &mut Worker, entry: &Entry, case: usize) -> Result<()> {
        let (bench, problem) = (entry.bench, entry.bench.jury.problem);
        let ready = entry.built.get().filter(|_| lock(&entry.sheet).wants(case));
        if let Some((program, key)) = ready {
            let result = self.measure(
                worker,
                &bench.jury,
                Candidate { program, limits: problem.limits_for(&entry.solution.source) },
                &bench.test(case),
            )?;
            if let Some(history) = self.plan.history.filter(|_| result.verdict != Verdict::Je) {
                history.record(key, &bench.keys.1[case], &result)?;
            }
            lock(&entry.sheet).record(problem, case, result, self.plan.fail_fast);
        }
        (self.events)(Event::Advanced { cases: 1, ran: ready.is_some() });
        let mut sheet = lock(&entry.sheet);
        sheet.outstanding -= 1;
        if sheet.outstanding == 0 {
            drop(sheet);
            self.conclude(entry, None);
        }
        Ok(())
    }

    fn measure(&self, worker: &mut Worker, jury: &Jury, who: Candidate, test: &Test) -> Result<CaseResult> {
        let mut attempts = Vec::with_capacity(1);
        while attempts.len() <= self.plan.repeats
            && attempts.iter().all(|attempt: &super::Attempt| attempt.ruling.verdict == Verdict::Ac)
        {
            match jury.judge(worker, who, test) {
                Ok(attempt) => attempts.push(attempt),
                Err(cause) => {
                    return self
                        .engine
                        .interrupt()
                        .check()
                        .map(|()| CaseResult::not_run(Verdict::Je, cause.to_string()));
                }
            }
        }
        Ok(case_result(attempts))
    }

    fn conclude(&self, entry: &Entry, unbuilt: Option<(Failure, &str)>) {
        let (problem, expect) = (entry.bench.jury.problem, &entry.solution.expect);
        let mut result = result_of(problem, entry.solution);
        if unbuilt.is_some() {
            // Whatever was recalled from an earlier build no longer stands.
            *lock(&entry.sheet) = Sheet::default();
        }
        result.cases = lock(&entry.sheet).close(problem, self.plan.fail_fast);
        let is_whole =
            unbuilt.is_some() || entry.built.get().is_none_or(|_| lock(&entry.sheet).outstanding == 0);
        if let Some((failure, hint)) = unbuilt {
            (result.verdict, result.message) = match failure {
                Failure::Compile(message) => (Verdict::Ce, message),
                // A student's work is never skipped: the teacher must act, so it is JE.
                Failure::MissingToolchain(why)
                    if problem.skip_missing_toolchain && result.student.is_none() =>
                {
                    (Verdict::Skip, why)
                }
                Failure::Unsupported(why) => (Verdict::Skip, why),
                Failure::MissingToolchain(why) | Failure::Judge(why) => (Verdict::Je, why),
            };
            result.hint = hint.into();
        }
        entry.bench.scorer.score(&mut result);
        if !is_whole || (result.verdict == Verdict::Skip && result.message.is_empty()) {
            (result.verdict, result.score, result.message) = (Verdict::Skip, None, "interrupted".into());
            entry.result.get_or_init(|| result);
            return;
        }
        if result.student.is_none() {
            result.expected = expect.label.clone();
            if !matches!(result.verdict, Verdict::Skip | Verdict::Je) {
                let stopped_early = self.plan.fail_fast && result.verdict != Verdict::Ac;
                let all_cases = !self.plan.partial && !stopped_early;
                result.unexpected = expectations::unmet(expect, &result, all_cases);
            }
        }
        (self.events)(Event::Finished(entry.result.get_or_init(|| result)));
    }
}
