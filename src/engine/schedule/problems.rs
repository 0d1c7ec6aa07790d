//! Judging every solution of some problems, and settling by their scores which of a student's files are the work.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::document::{blank_document, describe_problem, describe_shard};
use super::entry::Entry;
use super::prepared::PreparedProblem;
use super::session::{Schedule, Session};
use crate::engine::counter::Counter;
use crate::engine::counting::count_instructions;
use crate::engine::plan::{Event, Plan};
use crate::engine::pool::Engine;
use crate::lang;
use crate::model::error::Result;
use crate::model::problem::{Problem, Solution};
use crate::model::source::{Rival, RivalKind, Source, SourceKind};
use crate::model::verdict::{Cause, Verdict};
use crate::results::document::{CaseResult, Document, SolutionResult};
use crate::text::{listed, show_points};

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
                .filter(|rival| result.get().is_some_and(|first| must_run(rival, first)))
            {
                let name = rival.source.path.to_string_lossy().into_owned();
                let solution = Solution {
                    student: solution.student.clone(),
                    ..Solution::new(name, rival.source.clone())
                };
                rivals.push((index, rival.kind, *prepared, solution));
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
                entry.result =
                    settle(&entry.solution.source, first, own, self.interrupt().is_raised()).into();
            }
        }
        Ok(())
    }
}

/// A rough rank of how long a solution will take.
fn expected_cost(solution: &Solution) -> (bool, u8) {
    let to_build = solution.source.language().map_or(0, |language| lang::of(language).cost);
    (solution.expect.timing == crate::model::expect::Timing::MustExceed, to_build)
}

/// Whether a rival's score could change what the student gets.
fn must_run(rival: &Rival, first: &SolutionResult) -> bool {
    first.score.is_some()
        && match rival.kind {
            RivalKind::Equal => true,
            RivalKind::Apart => first.verdict != Verdict::Ac,
            RivalKind::Inner | RivalKind::Lesser => first.score == Some(0.0) && first.passed() == 0,
        }
}

/// `rivals` are those that had to run, with their results.
fn settle(
    source: &Source,
    mut first: SolutionResult,
    mut rivals: Vec<(RivalKind, SolutionResult)>,
    is_interrupted: bool,
) -> SolutionResult {
    if let SourceKind::InDoubt(why) = &source.kind {
        return undecided(first, why);
    } else if let Some(at) = rivals.iter().position(|rival| {
        rival.1.verdict == Verdict::Je || (is_interrupted && rival.1.verdict == Verdict::Skip)
    }) {
        return rivals.swap_remove(at).1;
    }
    let all = Vec::from_iter([&first].into_iter().chain(rivals.iter().map(|rival| &rival.1)));
    let differs = |rival: &(RivalKind, SolutionResult)| {
        rival.1.score > first.score || (rival.0 == RivalKind::Equal && rival.1.score != first.score)
    };
    let scores = listed(
        all.iter()
            .map(|it| format!("{} scores {}", it.solution, it.score.map_or("nothing".into(), show_points))),
    );
    match Vec::from_iter((0..rivals.len()).filter(|&at| differs(&rivals[at])))[..] {
        [] => {}
        [only] if rivals[only].0 == RivalKind::Inner => return rivals.swap_remove(only).1,
        _ => {
            let others = rivals.into_iter().flat_map(|rival| rival.1.sources);
            let others = Vec::from_iter(
                others.filter(|other| !first.sources.iter().any(|own| own.name == other.name)),
            );
            first.sources.extend(others);
            return undecided(first, &scores);
        }
    }
    let was_tried =
        |name: &&String| rivals.iter().any(|rival| rival.1.solution == **name && !could_not_load(&rival.1));
    let unread = source.reading.unread().map(|file| &file.original.name);
    let is_tie =
        |name: &&String| rivals.iter().any(|rival| rival.0 == RivalKind::Equal && rival.1.solution == **name);
    let unread = listed(unread.filter(|name| !was_tried(name) && !is_tie(name)));
    let is_settled = source.reading.files.iter().any(|file| file.is_chosen);
    if !is_settled && first.score == Some(0.0) && could_not_load(&first) && !unread.is_empty() {
        let why = format!("{} could not be built or imported, and {unread} was passed over", first.solution);
        return undecided(first, &why);
    } else if rivals.iter().any(|rival| rival.0 == RivalKind::Equal) {
        first.choice += ", which scores the same";
    }
    first
}

fn could_not_load(result: &SolutionResult) -> bool {
    let shows_it = |case: &CaseResult| case.cause == Some(Cause::NotLoaded);
    result.verdict == Verdict::Ce || (result.passed() == 0 && result.deciding_case().is_some_and(shows_it))
}

/// With no verdict or score, so that nothing in it reads as a grade.
fn undecided(result: SolutionResult, why: &str) -> SolutionResult {
    let evidence = if result.verdict == Verdict::Ce { result.message.as_str() } else { "" };
    let message = format!(
        "{why}; hand in only what is meant, or have staff name it under `file` in the marks\n{evidence}"
    );
    let not_run = |case: CaseResult| CaseResult {
        case: case.case,
        group: case.group,
        hidden: case.hidden,
        ..CaseResult::default()
    };
    SolutionResult {
        verdict: Verdict::Skip,
        score: None,
        message: message.trim_end().into(),
        cases: result.cases.into_iter().map(not_run).collect(),
        groups: Vec::new(),
        deductions: Vec::new(),
        unstable: Vec::new(),
        hint: String::new(),
        choice: String::new(),
        ..result
    }
}
