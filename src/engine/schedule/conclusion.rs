//! From a solution's cases to its result.

use super::document::result_of;
use super::entry::{CaseResults, Entry};
use super::session::Session;
use super::stability::unstable_cases;
use crate::build::Failure;
use crate::engine::plan::Event;
use crate::engine::pool::lock;
use crate::judging::Worker;
use crate::model::error::Result;
use crate::model::source::SourceKind;
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::rules::{Inspection, apply_rules};
use crate::scoring::expectations;

impl Session<'_> {
    fn unstable(&self, worker: &mut Worker, entry: &Entry, cases: &[CaseResult]) -> Result<Vec<String>> {
        let Some(key) = entry.key.get().filter(|_| self.plan.seeks_unstable) else { return Ok(Vec::new()) };
        let (problem, source, builder) =
            (entry.prepared.problem, &entry.solution.source, &self.engine.builder);
        let program = |worker: &mut Worker| {
            entry.built.get().cloned().or_else(|| {
                let recipe = builder.recipe(source, problem.compile_limits).ok()?;
                entry.handed_in.check().ok()?;
                self.engine.among_others(|| builder.build(&recipe, &mut worker.executor).ok())
            })
        };
        unstable_cases(worker, entry.prepared, self.plan, (key, problem.limits_for(source)), cases, program)
    }

    /// Without a worker, no rule is checked: the solution did not run to its end.
    pub fn conclude(&self, entry: &Entry, unbuilt: Option<(Failure, &str)>, mut worker: Option<&mut Worker>) {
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
        match worker.as_deref_mut().map(|worker| self.unstable(worker, entry, &result.cases)).transpose() {
            Ok(cases) => result.unstable = cases.unwrap_or_default(),
            Err(error) => drop(self.fatal.set(error)),
        }
        let is_ruled = worker.filter(|_| !problem.rules.is_empty()).is_none_or(|worker| {
            let (prepared, source) = (entry.prepared, &entry.solution.source);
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
