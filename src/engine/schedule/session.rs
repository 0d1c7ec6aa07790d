//! Judging every solution of some problems.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::case_results::CaseResults;
use super::document::{blank_document, case_result, describe_problem, result_of};
use super::doubt;
use super::prepared::PreparedProblem;
use super::queue::{Schedule, Task};
use super::shard::describe_shard;
use crate::build::{Failure, OwnName, Program, are_too_large_to_link};
use crate::engine::after::counter::Counter;
use crate::engine::after::counting::{Judged, count_instructions};
use crate::engine::after::rule_checks::apply_rules;
use crate::engine::after::stability::unstable_cases;
use crate::engine::event::Event;
use crate::engine::judging::attempt::Attempt;
use crate::engine::judging::attempt::{Candidate, Test};
use crate::engine::judging::case_runner::CaseRunner;
use crate::engine::judging::diagnosis::failed_to_link;
use crate::engine::plan::Plan;
use crate::engine::pool::{Engine, Worker, lock};
use crate::lang;
use crate::model::error::{Blame, Error, Result};
use crate::model::problem::{Problem, Solution};
use crate::model::source::SourceKind;
use crate::model::unit_test::Isolate;
use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, Document, SolutionResult};
use crate::scoring::{expectations, known_failures};
use crate::store::digest::key_of;
use crate::store::stamps::Stamps;

/// Fewer tests than this do not repay another start of their runtime.
const SMALLEST_BATCH: usize = 32;

/// One solution of one problem.
struct Entry<'a> {
    prepared: &'a PreparedProblem<'a>,
    solution: &'a Solution,
    /// A student's files when judging began.
    handed_in: Stamps,
    built: OnceLock<Arc<Program>>,
    /// Its key in the history.
    key: OnceLock<String>,
    own_name: OnceLock<OwnName>,
    cases: Mutex<CaseResults>,
    /// For a case in the schedule, the later ones that are run with it.
    followers: OnceLock<HashMap<usize, Vec<usize>>>,
    result: OnceLock<SolutionResult>,
}

impl<'a> Entry<'a> {
    fn new(prepared: &'a PreparedProblem<'a>, solution: &'a Solution) -> Self {
        let (built, key, own_name, cases, followers, result) = Default::default();
        Self {
            prepared,
            solution,
            handed_in: stamps_of_student(solution),
            built,
            key,
            own_name,
            cases,
            followers,
            result,
        }
    }

    fn judged(&mut self) -> Option<Judged<'_>> {
        let limits = self.prepared.problem.limits_for(&self.solution.source);
        let who = Candidate::new(&**self.built.get()?, limits);
        Some(Judged { prepared: self.prepared, who, result: self.result.get_mut()? })
    }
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
        let all_prepared = problems
            .iter()
            .map(|problem| PreparedProblem::new(self, problem, plan))
            .collect::<Result<Vec<_>>>()?;

        let mut entries: Vec<Entry> = all_prepared
            .iter()
            .flat_map(|prepared| {
                prepared.problem.solutions.iter().map(move |solution| Entry::new(prepared, solution))
            })
            .collect();
        let mut document = blank_document(self);
        document.problems = problems.iter().map(describe_problem).collect();
        if let Some(shard) = plan.shard {
            document.shard = Some(describe_shard(self, shard, plan, &all_prepared)?);
            entries = entries.into_iter().skip(shard.index - 1).step_by(shard.count).collect();
        }
        events(Event::Planned { cases: entries.iter().map(|entry| entry.prepared.order.len()).sum() });
        self.run_all(&entries, plan, events)?;
        self.settle_doubts(&mut entries, plan)?;
        document.interrupted = self.interrupt().is_raised();
        if let Some(counter) = plan.counter.as_ref().filter(|_| !document.interrupted) {
            let judged = entries.iter_mut().filter_map(Entry::judged).collect();
            count_instructions(self, counter, plan.repeats, judged, events);
            document.interrupted = self.interrupt().is_raised();
        }
        document.count_method = plan.counter.as_ref().and_then(Counter::method);
        document.results = entries.into_iter().filter_map(|entry| entry.result.into_inner()).collect();
        Ok(document)
    }

    /// Gives each entry its result.
    fn run_all(&self, entries: &[Entry], plan: &Plan, events: &(dyn Fn(Event) + Sync)) -> Result<()> {
        self.builder.expect(
            entries.iter().map(|entry| (&entry.solution.source, entry.prepared.problem.compile_limits)),
        );
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_cached_key(|&index| {
            let Entry { prepared, solution, .. } = entries[index];
            let is_urgent = plan.urgent.contains(&(prepared.problem.name.clone(), solution.name.clone()));
            Reverse((is_urgent, expected_cost(solution)))
        });
        let (schedule, session) =
            (Schedule::new(order), Session { engine: self, plan, events, fatal: OnceLock::new() });
        self.on_all(|worker| session.work(worker, &schedule, entries));
        if let Some(error) = session.fatal.get().filter(|_| !self.interrupt().is_raised()) {
            return Err(error.clone());
        }
        entries
            .iter()
            .filter(|entry| entry.result.get().is_none())
            .for_each(|entry| session.conclude(entry, None, None));
        Ok(())
    }

    /// Where a student's files could be read in another way, judges that too.
    fn settle_doubts(&self, entries: &mut [Entry], plan: &Plan) -> Result<()> {
        let mut rivals = Vec::new();
        for (index, Entry { prepared, solution, result, .. }) in entries.iter().enumerate() {
            for rival in solution
                .rivals
                .iter()
                .filter(|rival| result.get().is_some_and(|first| doubt::must_run(rival, first)))
            {
                let name = rival.source.path.to_string_lossy().into_owned();
                let solution = Solution {
                    student: solution.student.clone(),
                    ..Solution::new(name, rival.source.clone())
                };
                rivals.push((index, rival.standing, *prepared, solution));
            }
        }
        let others =
            Vec::from_iter(rivals.iter().map(|(_, _, prepared, solution)| Entry::new(prepared, solution)));
        if !others.is_empty() {
            self.run_all(&others, plan, &|_| {})?;
        }
        let mut results = rivals.iter().zip(others).peekable();
        for (index, entry) in
            entries.iter_mut().enumerate().filter(|found| found.1.solution.student.is_some())
        {
            let own = std::iter::from_fn(|| results.next_if(|(rival, _)| rival.0 == index));
            let own =
                Vec::from_iter(own.filter_map(|(rival, other)| Some((rival.1, other.result.into_inner()?))));
            if let Some(first) = entry.result.take() {
                entry.result = doubt::settle(&entry.solution.source, first, own).into();
            }
        }
        Ok(())
    }
}

fn stamps_of_student(solution: &Solution) -> Stamps {
    Stamps::of(
        solution.source.files.iter().filter(|_| solution.student.is_some()).map(|file| file.path.as_path()),
    )
}

/// A rough rank of how long a solution will take.
fn expected_cost(solution: &Solution) -> (bool, u8) {
    let to_build = solution.source.language().map_or(0, |language| lang::of(language).cost());
    (solution.expect.timing == crate::model::expect::Timing::MustExceed, to_build)
}

impl Session<'_> {
    fn is_stopping(&self) -> bool {
        self.engine.interrupt().is_raised() || self.fatal.get().is_some()
    }

    /// A known failure must not hide the cases after it.
    fn fails_fast(&self, entry: &Entry) -> bool {
        self.plan.fail_fast && entry.solution.known_failures.is_empty()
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
        let (prepared, builder) = (entry.prepared, &self.engine.builder);
        let problem = prepared.problem;
        let not_run = |failure, hint: &str| {
            self.engine.interrupt().check()?;
            (self.events)(Event::Advanced { cases: problem.cases.len(), ran: false });
            self.conclude(entry, Some((failure, hint)), None);
            Ok(VecDeque::new())
        };
        let recipe = builder.recipe(&entry.solution.source, problem.compile_limits);
        let recipe = match entry.handed_in.check().map_err(Failure::Judge).and(recipe) {
            Ok(recipe) => recipe,
            Err(failure) => return not_run(failure, ""),
        };
        entry.own_name.get_or_init(|| recipe.own_name());
        let who = Candidate::new(&recipe.key, problem.limits_for(&entry.solution.source));
        let key = key_of("result", &(&prepared.runner, who)).or_judge("naming a result")?;
        let key = entry.key.get_or_init(|| key);
        let mut results = lock(&entry.cases);
        results.open(problem);
        if let Some(history) = self.plan.history.filter(|_| !self.plan.rerun) {
            let stored = history.recall(key)?;
            for (case, result) in
                prepared.test_keys.iter().enumerate().filter_map(|(case, key)| Some((case, stored.get(key)?)))
            {
                results.record(problem, case, result.clone(), self.fails_fast(entry));
            }
        }
        let cases: VecDeque<usize> =
            prepared.order.iter().copied().filter(|&case| results.wants(case)).collect();
        results.outstanding = cases.len();
        drop(results);
        if cases.is_empty() {
            self.conclude(entry, None, Some(worker));
        } else {
            let _shared = self.engine.exclusive.read().unwrap_or_else(PoisonError::into_inner);
            match builder.build(&recipe, &mut worker.sandbox) {
                Ok(program) => drop(entry.built.set(program)),
                Err(Failure::Compile(message)) if are_too_large_to_link(&message) => {
                    for case in cases {
                        lock(&entry.cases).record(problem, case, failed_to_link(), self.fails_fast(entry));
                    }
                    (self.events)(Event::Advanced { cases: problem.cases.len(), ran: false });
                    self.conclude(entry, None, None);
                    return Ok(VecDeque::new());
                }
                Err(Failure::Compile(message)) => {
                    let hint = recipe.hint(&message);
                    return not_run(Failure::Compile(message), &hint);
                }
                Err(failure) => return not_run(failure, ""),
            }
        }
        (self.events)(Event::Advanced { cases: problem.cases.len() - cases.len(), ran: false });
        Ok(self.first_of_batches(entry, cases))
    }

    /// Tests that go together wait in the schedule as one.
    fn first_of_batches(&self, entry: &Entry, mut cases: VecDeque<usize>) -> VecDeque<usize> {
        let (prepared, mut followers, mut firsts) =
            (entry.prepared, HashMap::<_, Vec<_>>::new(), VecDeque::new());
        let Some(suite) = prepared.problem.judging.suite() else { return cases };
        cases.make_contiguous().sort_by_key(|&case| {
            (prepared.problem.cases[case].group, prepared.problem.hides(&prepared.problem.cases[case]), case)
        });
        // With few solutions, a file is divided so that no worker is left idle.
        let parts = self.engine.jobs().div_ceil(prepared.problem.solutions.len().max(1));
        let most = if suite.isolate == Isolate::File {
            usize::MAX
        } else {
            cases.len().div_ceil(parts).max(SMALLEST_BATCH)
        };
        for case in cases {
            match firsts.back().map(|first| (prepared.test(*first), followers.entry(*first).or_default())) {
                Some((first, others))
                    if others.len() + 1 < most
                        && prepared.runner.go_together(&first, &prepared.test(case)) =>
                {
                    others.push(case)
                }
                _ => firsts.push_back(case),
            }
        }
        entry.followers.get_or_init(|| followers);
        firsts
    }

    fn run(&self, worker: &mut Worker, entry: &Entry, first: usize) -> Result<()> {
        let (prepared, others) = (entry.prepared, entry.followers.get().and_then(|all| all.get(&first)));
        let Some((program, others)) = entry.built.get().zip(others.filter(|others| !others.is_empty()))
        else {
            return self.run_case(worker, entry, first, None);
        };
        let cases = [&[first], &others[..]].concat();
        let who = Candidate::new(&**program, prepared.problem.limits_for(&entry.solution.source));
        let tests = Vec::from_iter(cases.iter().map(|&case| prepared.test(case)));
        let is_wanted = self.plan.repeats == 0 && cases.iter().any(|&case| lock(&entry.cases).wants(case));
        // They have the same files.
        let together = is_wanted.then(|| {
            prepared.on_unchanged_test(first, |_| prepared.runner.judge_together(worker, who, &tests))
        });
        let mut results = together.and_then(|results| results.ok()?.ok()).unwrap_or_default().into_iter();
        cases.into_iter().try_for_each(|case| self.run_case(worker, entry, case, results.next().flatten()))
    }

    /// Unless it has been run with others already.
    fn run_case(
        &self,
        worker: &mut Worker,
        entry: &Entry,
        case: usize,
        mut known: Option<io::Result<Attempt>>,
    ) -> Result<()> {
        let (prepared, problem) = (entry.prepared, entry.prepared.problem);
        let ready = entry.built.get().zip(entry.key.get()).filter(|_| lock(&entry.cases).wants(case));
        if let Some((program, key)) = ready {
            let who = Candidate::new(&**program, problem.limits_for(&entry.solution.source));
            known = known
                .or_else(|| prepared.run_as_reference(case, who).filter(|_| self.plan.repeats == 0).map(Ok));
            let result = prepared
                .on_unchanged_test(case, |test| match known.take() {
                    Some(Ok(attempt)) => Ok(case_result(vec![attempt])),
                    Some(Err(cause)) => Ok(CaseResult::not_run(Verdict::Je, cause.to_string())),
                    None => self.measure(worker, &prepared.runner, who, test),
                })
                .unwrap_or_else(|changed| Ok(CaseResult::not_run(Verdict::Je, changed)))?;
            if let Some(history) = self.plan.history.filter(|_| result.verdict != Verdict::Je) {
                history.record(key, &prepared.test_keys[case], &result)?;
            }
            lock(&entry.cases).record(problem, case, result, self.fails_fast(entry));
        }
        (self.events)(Event::Advanced { cases: 1, ran: ready.is_some() });
        let mut results = lock(&entry.cases);
        results.outstanding -= 1;
        if results.outstanding == 0 {
            drop(results);
            self.conclude(entry, None, Some(worker));
        }
        Ok(())
    }

    fn measure(
        &self,
        worker: &mut Worker,
        runner: &CaseRunner,
        who: Candidate<&Program>,
        test: &Test,
    ) -> Result<CaseResult> {
        let mut attempts = Vec::with_capacity(1);
        while attempts.len() <= self.plan.repeats
            && attempts.iter().all(|attempt: &crate::engine::Attempt| attempt.ruling.verdict == Verdict::Ac)
        {
            match runner.judge(worker, who, test) {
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

    fn unstable(&self, worker: &mut Worker, entry: &Entry, cases: &[CaseResult]) -> Result<Vec<String>> {
        let Some(key) = entry.key.get().filter(|_| self.plan.seeks_unstable) else { return Ok(Vec::new()) };
        let (problem, source, builder) =
            (entry.prepared.problem, &entry.solution.source, &self.engine.builder);
        let program = |worker: &mut Worker| {
            entry.built.get().cloned().or_else(|| {
                let recipe = builder.recipe(source, problem.compile_limits).ok()?;
                entry.handed_in.check().ok()?;
                let _shared = self.engine.exclusive.read().unwrap_or_else(PoisonError::into_inner);
                builder.build(&recipe, &mut worker.sandbox).ok()
            })
        };
        unstable_cases(worker, entry.prepared, self.plan, (key, problem.limits_for(source)), cases, program)
    }

    /// Without a worker, no rule is checked: the solution did not run to its end.
    fn conclude(&self, entry: &Entry, unbuilt: Option<(Failure, &str)>, mut worker: Option<&mut Worker>) {
        let (problem, expect) = (entry.prepared.problem, &entry.solution.expect);
        let mut result = result_of(problem, entry.solution);
        if unbuilt.is_some() {
            // Whatever was recalled from an earlier build no longer stands.
            *lock(&entry.cases) = CaseResults::default();
        }
        result.cases = lock(&entry.cases).close(problem, self.fails_fast(entry));
        if let Some(own_name) = entry.own_name.get() {
            for detail in result.cases.iter_mut().filter_map(|case| case.detail.as_mut()) {
                own_name.restore_in(detail);
            }
        }
        let is_whole =
            unbuilt.is_some() || entry.built.get().is_none_or(|_| lock(&entry.cases).outstanding == 0);
        // A package's submission in a language that is not set up is no failure; a broken program is.
        let is_broken = matches!(unbuilt, Some((Failure::Unsupported(_), _)))
            && !matches!(entry.solution.source.kind, SourceKind::Unsupported(_));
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
        entry.prepared.scorer.score(&mut result);
        match worker.as_deref_mut().map(|worker| self.unstable(worker, entry, &result.cases)).transpose() {
            Ok(cases) => result.unstable = cases.unwrap_or_default(),
            Err(error) => drop(self.fatal.set(error)),
        }
        let is_ruled = worker.filter(|_| !problem.rules.is_empty()).is_none_or(|worker| {
            apply_rules(self.engine, worker, entry.prepared, &entry.solution.source, &mut result);
            !self.engine.interrupt().is_raised()
        });
        if !is_whole || !is_ruled || (result.verdict == Verdict::Skip && result.message.is_empty()) {
            (result.verdict, result.score, result.message) = (Verdict::Skip, None, "interrupted".into());
            entry.result.get_or_init(|| result);
            return;
        }
        if result.student.is_none() {
            result.expected = expect.label.clone();
            if is_broken {
                result.unexpected = Some(format!("expected {}", expect.label));
            } else if !matches!(result.verdict, Verdict::Skip | Verdict::Je) {
                let stopped_early = self.fails_fast(entry) && result.verdict != Verdict::Ac;
                let all_cases = !self.plan.partial && !stopped_early;
                result.unexpected = match &entry.solution.known_failures {
                    known if known.is_empty() => expectations::unmet(expect, &result, all_cases),
                    known => known_failures::settle(known, &mut result),
                };
            }
        }
        (self.events)(Event::Finished(entry.result.get_or_init(|| result)));
    }
}
