//! What each worker does: builds solutions and runs their cases.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};

use super::document::case_result;
use super::entry::Entry;
use crate::build::{Failure, are_too_large_to_link};
use crate::engine::plan::{Event, Plan};
use crate::engine::pool::Engine;
use crate::judging::{
    Attempt, Candidate, CaseRunner, MissingAnswer, Start, Test, Worker, blame, failed_to_link,
};
use crate::model::case::Case;
use crate::model::error::{Blame, Error, Result, lock};
use crate::model::suite::Isolate;
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::store::digest::key_of;

/// Fewer tests than this do not repay another start of their runtime.
const SMALLEST_BATCH: usize = 32;

pub struct Session<'a> {
    pub engine: &'a Engine,
    pub plan: &'a Plan<'a>,
    pub events: &'a (dyn Fn(Event) + Sync),
    /// A failure of the judge's that ends the whole session.
    pub fatal: OnceLock<Error>,
}

impl Session<'_> {
    fn is_stopping(&self) -> bool {
        self.engine.interrupt().is_raised() || self.fatal.get().is_some()
    }

    /// A known failure must not hide the cases after it.
    pub fn fails_fast(&self, entry: &Entry) -> bool {
        self.plan.fail_fast && entry.solution.known_failures.is_empty()
    }

    pub fn work(&self, worker: &mut Worker, schedule: &Schedule, entries: &[Entry]) {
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
        entry.toolchain.get_or_init(|| recipe.toolchain_version());
        let limits = problem.limits_for(&entry.solution.source);
        let key = key_of("result", &(&prepared.runner, &recipe.key, limits)).or_judge("naming a result")?;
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
            match self.engine.among_others(|| builder.build(&recipe, &mut worker.executor)) {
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
        let who = Candidate::new(program, prepared.problem.limits_for(&entry.solution.source));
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
        known: Option<io::Result<Attempt>>,
    ) -> Result<()> {
        let (prepared, problem) = (entry.prepared, entry.prepared.problem);
        let ready = entry.built.get().filter(|_| lock(&entry.cases).wants(case));
        if let Some(program) = ready {
            let who = Candidate::new(program, problem.limits_for(&entry.solution.source));
            let known = known
                .or_else(|| prepared.run_as_reference(case, who).filter(|_| self.plan.repeats == 0).map(Ok));
            let result = self.result_of(worker, entry, who.starting(Start::WarmUnconfirmed), case, known)?;
            if result.verdict.is_failure() {
                (self.events)(Event::Failed);
            }
            if who.may_be_wronged(result.warm, result.verdict) {
                lock(&entry.cases).unconfirmed.insert(case, result.clone());
            } else {
                self.store(entry, case, &result)?;
            }
            lock(&entry.cases).record(problem, case, result, self.fails_fast(entry));
        }
        (self.events)(Event::Advanced { cases: 1, ran: ready.is_some() });
        let mut results = lock(&entry.cases);
        if results.outstanding == 1 {
            drop(results);
            self.confirm_warm_failures(worker, entry)?;
            lock(&entry.cases).outstanding = 0;
            self.conclude(entry, None, Some(worker));
        } else {
            results.outstanding -= 1;
        }
        Ok(())
    }

    pub(super) fn result_of(
        &self,
        worker: &mut Worker,
        Entry { prepared, .. }: &Entry,
        who: Candidate,
        case: usize,
        mut known: Option<io::Result<Attempt>>,
    ) -> Result<CaseResult> {
        let result = prepared.on_unchanged_test(case, |test| match known.take() {
            Some(Ok(attempt)) => Ok(case_result(vec![attempt])),
            Some(Err(cause)) => Ok(CaseResult::not_run(Verdict::Je, cause.to_string())),
            None => self.measure(worker, &prepared.runner, who, (&prepared.problem.cases[case], test)),
        });
        result.unwrap_or_else(|changed| Ok(CaseResult::not_run(Verdict::Je, changed)))
    }

    pub(super) fn store(&self, entry: &Entry, case: usize, result: &CaseResult) -> Result<()> {
        match self.plan.history.zip(entry.key.get()).filter(|_| result.verdict != Verdict::Je) {
            Some((history, key)) => history.record(key, &entry.prepared.test_keys[case], result),
            None => Ok(()),
        }
    }

    fn measure(
        &self,
        worker: &mut Worker,
        runner: &CaseRunner,
        who: Candidate,
        (case, test): (&Case, &Test),
    ) -> Result<CaseResult> {
        let mut attempts = Vec::with_capacity(1);
        while attempts.len() <= self.plan.repeats
            && attempts.iter().all(|attempt: &Attempt| attempt.ruling.verdict == Verdict::Ac)
        {
            match runner.judge(worker, who, test) {
                Ok(attempt) => attempts.push(attempt),
                Err(cause) if MissingAnswer::caused(&cause) => return Err(blame(case.place(), cause)),
                Err(cause) => {
                    self.engine.interrupt().check()?;
                    return Ok(CaseResult::not_run(Verdict::Je, cause.to_string()));
                }
            }
        }
        Ok(case_result(attempts))
    }
}

pub enum Task {
    Build(usize),
    Run { entry: usize, case: usize },
}

struct State {
    unbuilt: VecDeque<usize>,
    building: usize,
    /// Built entries that have cases left.
    ready: Vec<(usize, VecDeque<usize>)>,
}

pub struct Schedule {
    state: Mutex<State>,
    changed: Condvar,
}

impl Schedule {
    pub fn new(order: Vec<usize>) -> Self {
        Self {
            state: Mutex::new(State { unbuilt: order.into(), building: 0, ready: Vec::new() }),
            changed: Condvar::new(),
        }
    }

    /// `current` is the entry that the worker last worked on. `None` means that all is done.
    pub fn next(&self, current: Option<usize>) -> Option<Task> {
        let mut state = lock(&self.state);
        loop {
            let own = state.ready.iter().position(|ready| Some(ready.0) == current);
            if own.is_none()
                && let Some(entry) = state.unbuilt.pop_front()
            {
                state.building += 1;
                return Some(Task::Build(entry));
            }
            if let Some(index) =
                own.or_else(|| (0..state.ready.len()).max_by_key(|&index| state.ready[index].1.len()))
            {
                let (entry, case) = (state.ready[index].0, state.ready[index].1.pop_front()?);
                if state.ready[index].1.is_empty() {
                    state.ready.swap_remove(index);
                }
                return Some(Task::Run { entry, case });
            }
            if state.building == 0 {
                return None;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Ends a [`Task::Build`], with the cases that are now to be run. The first stays with the caller,
    /// whose sandbox is warm.
    pub fn built(&self, entry: usize, mut cases: VecDeque<usize>) -> Option<Task> {
        let (mut state, first) = (lock(&self.state), cases.pop_front());
        state.building -= 1;
        if !cases.is_empty() {
            state.ready.push((entry, cases));
        }
        self.changed.notify_all();
        first.map(|case| Task::Run { entry, case })
    }
}
