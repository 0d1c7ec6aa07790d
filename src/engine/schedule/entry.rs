//! A solution, and its results while they come in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::prepared::PreparedProblem;
use crate::build::{OwnName, Program};
use crate::engine::counting::Judged;
use crate::judging::Candidate;
use crate::model::problem::{Problem, Solution};
use crate::model::suite::ChosenTest;
use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, SolutionResult};
use crate::scoring::legacy;
use crate::store::stamps::Stamps;

/// One solution of one problem.
pub struct Entry<'a> {
    pub prepared: &'a PreparedProblem<'a>,
    pub solution: &'a Solution,
    /// A student's files when judging began.
    pub handed_in: Stamps,
    pub built: OnceLock<Arc<Program>>,
    /// Its key in the history.
    pub key: OnceLock<String>,
    pub own_name: OnceLock<OwnName>,
    /// The version of its compiler or runtime.
    pub toolchain: OnceLock<String>,
    pub cases: Mutex<CaseResults>,
    /// For a case in the schedule, the later ones that are run with it.
    pub followers: OnceLock<HashMap<usize, Vec<usize>>>,
    pub result: OnceLock<SolutionResult>,
}

impl<'a> Entry<'a> {
    pub fn new(prepared: &'a PreparedProblem<'a>, solution: &'a Solution) -> Self {
        let (built, key, own_name, toolchain, cases, followers, result) = Default::default();
        let files = solution.source.files.iter().filter(|_| solution.student.is_some());
        let handed_in = Stamps::of(files.map(|file| file.path.as_path()));
        Self { prepared, solution, handed_in, built, key, own_name, toolchain, cases, followers, result }
    }

    pub fn judged(&mut self) -> Option<Judged<'_>> {
        let limits = self.prepared.problem.limits_for(&self.solution.source);
        let who = Candidate::new(self.built.get()?, limits);
        Some(Judged { prepared: self.prepared, who, result: self.result.get_mut()? })
    }
}

/// Later failures keep their message, and lose their excerpts.
const DETAILED_FAILURES: usize = 2000;
/// The same for each of a class.
const DETAILED_IN_A_CLASS: usize = 100;

#[derive(Default)]
pub struct CaseResults {
    cases: Vec<Option<CaseResult>>,
    /// Cases that an earlier failure has made pointless.
    skipped: Vec<Range<usize>>,
    detailed: BTreeSet<usize>,
    /// Cases that have been scheduled and not yet recorded or skipped.
    pub outstanding: usize,
    /// Failures in a shared process, which are stored only once cold runs have borne them out.
    pub unconfirmed: BTreeMap<usize, CaseResult>,
}

/// The cases after a failed one that need not run.
fn made_pointless(problem: &Problem, failed: usize, fail_fast: bool) -> Range<usize> {
    failed + 1..if fail_fast { problem.cases.len() } else { legacy::resumes_at(problem, failed) }
}

impl CaseResults {
    pub fn open(&mut self, problem: &Problem) {
        self.cases.resize(problem.cases.len(), None);
    }

    pub fn wants(&self, case: usize) -> bool {
        self.cases[case].is_none() && !self.skipped.iter().any(|range| range.contains(&case))
    }

    pub fn record(&mut self, problem: &Problem, case: usize, result: CaseResult, fail_fast: bool) {
        if result.verdict.is_failure() {
            self.skipped
                .extend(Some(made_pointless(problem, case, fail_fast)).filter(|range| !range.is_empty()));
            self.detailed.insert(case);
        }
        self.cases[case] = Some(result);
        let is_class = problem.solutions.first().is_some_and(|solution| solution.student.is_some());
        if self.detailed.len() > if is_class { DETAILED_IN_A_CLASS } else { DETAILED_FAILURES }
            && let Some(Some(last)) = self.detailed.pop_last().map(|last| &mut self.cases[last])
        {
            last.detail = None;
        }
    }

    /// Every case in order. One that happened to run before a failure made it pointless is shown as
    /// skipped too, so that the result does not depend on timing.
    pub fn close(&mut self, problem: &Problem, fail_fast: bool) -> Vec<CaseResult> {
        self.open(problem);
        let mut skipping = 0..0;
        let finish = |(index, result): (usize, Option<CaseResult>)| {
            let result = result.filter(|result| !skipping.contains(&index) || result.verdict == Verdict::Je);
            let mut result = result.unwrap_or_else(|| CaseResult::not_run(Verdict::Skip, String::new()));
            if result.verdict.is_failure() {
                skipping = made_pointless(problem, index, fail_fast);
            }
            let (case, group) = (&problem.cases[index], &problem.groups[problem.cases[index].group]);
            if let Some(ChosenTest { test, .. }) = case.options.unit_test() {
                let visibility = test.visibility.clone().filter(|it| it != "visible");
                result.rare.change(|it| (it.title, it.visibility) = (test.title.clone(), visibility));
            }
            CaseResult {
                case: case.name.clone(),
                group: group.name.clone(),
                hidden: problem.hides(case),
                ..result
            }
        };
        std::mem::take(&mut self.cases).into_iter().enumerate().map(finish).collect()
    }
}
