//! From a solution's cases to its result.

use std::sync::Arc;

use super::document::result_of;
use super::entry::{CaseResults, Entry};
use super::session::Session;
use crate::build::{Failure, Program};
use crate::engine::plan::Event;
use crate::judging::{Candidate, Start, Worker, sample_of_cases};
use crate::model::error::{Result, lock};
use crate::model::source::SourceKind;
use crate::model::suite::Isolate;
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::rules::{Inspection, apply_rules};
use crate::scoring::expectations;
use crate::submission::{as_built, has_build_command};

/// Of the passed cases, and again of the failed.
const MOST_CASES: usize = 5;

impl Session<'_> {
    /// A solution whose results were all stored has not been built yet.
    fn program(&self, worker: &mut Worker, entry: &Entry) -> Option<Arc<Program>> {
        let (builder, limits) = (&self.engine.builder, entry.prepared.problem.compile_limits);
        entry.built.get().cloned().or_else(|| {
            let recipe = builder.recipe(&entry.solution.source, limits).ok()?;
            entry.handed_in.check().ok()?;
            self.engine.among_others(|| builder.build(&recipe, &mut worker.executor).ok())
        })
    }

    /// The cases whose second verdict is not their first. The solution is built only where one is not stored.
    fn unstable_cases(
        &self,
        worker: &mut Worker,
        entry: &Entry,
        results: &[CaseResult],
    ) -> Result<Vec<String>> {
        let (prepared, plan, source) = (entry.prepared, self.plan, &entry.solution.source);
        let Some(key) = entry.key.get().filter(|_| plan.seeks_unstable) else { return Ok(Vec::new()) };
        let passed = sample_of_cases(results, &[Verdict::Ac], MOST_CASES);
        let failed = sample_of_cases(results, &[Verdict::Wa, Verdict::Re], MOST_CASES);
        // Tests that share a process may rightly end otherwise when one is run alone.
        let share_state =
            prepared.problem.judging.suite().is_some_and(|suite| suite.isolate == Isolate::File);
        let Some(history) = plan.history.filter(|_| !passed.is_empty() && !failed.is_empty() && !share_state)
        else {
            return Ok(Vec::new());
        };
        let key = format!("{key} again");
        let mut second = history.recall(&key)?;
        let sample = passed.into_iter().chain(failed);
        let wanted = Vec::from_iter(
            sample.filter(|&case| plan.rerun || !second.contains_key(&prepared.test_keys[case])),
        );
        if !wanted.is_empty()
            && let Some(program) = self.program(worker, entry)
        {
            for case in wanted {
                // A second run shows nothing of the solution unless it starts as the first did.
                let start = if results[case].warm { Start::WarmUnconfirmed } else { Start::Cold };
                let who = Candidate::new(&program, prepared.problem.limits_for(source)).starting(start);
                let attempt =
                    prepared.on_unchanged_test(case, |test| prepared.runner.judge(worker, who, test));
                // A run that the judge could not make shows nothing, and the grade does not rest on it.
                let Ok(Ok(attempt)) = attempt else { break };
                let result = CaseResult::not_run(attempt.ruling.verdict, String::new());
                history.record(&key, &prepared.test_keys[case], &result)?;
                second.insert(prepared.test_keys[case].clone(), result);
            }
        }
        let changed = |&case: &usize| {
            let again = second.get(&prepared.test_keys[case]);
            let verdicts = again.map(|again| [again.verdict, results[case].verdict]);
            verdicts.is_some_and(|both| {
                both[0] != both[1] && both.iter().all(|it| Verdict::OF_ENDED_RUNS.contains(it))
            })
        };
        Ok((0..results.len()).filter(changed).map(|case| results[case].case.clone()).collect())
    }

    /// Without a worker, no rule is checked: the solution did not run to its end.
    pub fn conclude(&self, entry: &Entry, unbuilt: Option<(Failure, &str)>, mut worker: Option<&mut Worker>) {
        let (problem, expect) = (entry.prepared.problem, &entry.solution.expect);
        let has_own_build = has_build_command(&entry.solution.source.kind);
        let built = worker.as_deref_mut().filter(|_| has_own_build).and_then(|it| self.program(it, entry));
        let built = built.map(|program| as_built(&entry.solution.source, &program.compiled));
        let source = built.as_ref().unwrap_or(&entry.solution.source);
        let mut result = result_of(problem, entry.solution, source);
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
                    if problem.submissions.skip_missing_toolchain && result.student.is_none() =>
                {
                    (Verdict::Skip, why)
                }
                Failure::Unsupported(why) => (Verdict::Skip, why),
                Failure::MissingToolchain(why) | Failure::Judge(why) => (Verdict::Je, why),
            };
            result.hint = hint.into();
        }
        entry.prepared.scorer.score(&mut result);
        let unstable = worker.as_deref_mut().map(|worker| self.unstable_cases(worker, entry, &result.cases));
        match unstable.transpose() {
            Ok(cases) => result.unstable = cases.unwrap_or_default(),
            Err(error) => drop(self.fatal.set(error)),
        }
        let is_ruled = worker.filter(|_| !problem.rules.is_empty()).is_none_or(|worker| {
            let prepared = entry.prepared;
            let (runner, called) = (&prepared.runner, &prepared.called);
            let inspection =
                Inspection { problem, runner, called, test: &|case| prepared.test(case), source };
            apply_rules(&inspection, worker, &prepared.scorer, &mut result);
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
                    known => expectations::settle_known_failures(known, &mut result),
                };
            }
        }
        (self.events)(Event::Finished(entry.result.get_or_init(|| result)));
    }
}
