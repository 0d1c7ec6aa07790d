//! Judging every solution of some problems.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::document::{blank_document, describe_problem, describe_shard, set_unanswered_apart};
use super::entry::Entry;
use super::prepared::PreparedProblem;
use super::session::{Schedule, Session};
use super::{objective, rivals};
use crate::engine::counter::Counter;
use crate::engine::counting::count_instructions;
use crate::engine::plan::{Event, Plan};
use crate::engine::pool::Engine;
use crate::lang;
use crate::model::error::Result;
use crate::model::problem::{Problem, Solution};
use crate::results::document::Document;
use crate::store::history::History;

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

        let standards = all_prepared.iter().map(|prepared| objective::values_of_reference(self, prepared));
        let standards = standards.collect::<Result<Vec<_>>>()?;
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
        rivals::settle(self, &mut entries, &|others| self.run_all(others, plan, &|_| {}))?;
        document.interrupted = self.interrupt().is_raised();
        if let Some(counter) = plan.counter.as_ref().filter(|_| !document.interrupted) {
            let judged = entries.iter_mut().filter_map(Entry::judged).collect();
            count_instructions(self, counter, plan.repeats, judged, events);
            document.interrupted = self.interrupt().is_raised();
        }
        document.count_method = plan.counter.as_ref().and_then(Counter::method);
        for (entry, version) in entries.iter().filter_map(|entry| Some((entry, entry.toolchain.get()?))) {
            document.toolchains.add(entry.solution.source.language().map_or("", |it| &it.name), version);
        }
        let finished =
            |entry: Entry| Some(set_unanswered_apart(entry.prepared.problem, entry.result.into_inner()?));
        document.results = entries.into_iter().filter_map(finished).collect();
        for (prepared, standard) in all_prepared.iter().zip(standards) {
            let Some(aim) = prepared.problem.objective else { continue };
            let own = document.results.iter_mut().filter(|result| result.problem == prepared.problem.name);
            objective::rescore(prepared, (aim, standard), &mut Vec::from_iter(own), plan.partial);
        }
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
        plan.history.map_or(Ok(()), History::save)?;
        if let Some(error) = session.fatal.get().filter(|_| !self.interrupt().is_raised()) {
            return Err(error.clone());
        }
        entries
            .iter()
            .filter(|entry| entry.result.get().is_none())
            .for_each(|entry| session.conclude(entry, None, None));
        Ok(())
    }
}

/// A rough rank of how long a solution will take.
fn expected_cost(solution: &Solution) -> (bool, u8) {
    let to_build = solution.source.language().map_or(0, |language| lang::of(language).cost);
    (solution.expect.timing == crate::model::expect::Timing::MustExceed, to_build)
}
