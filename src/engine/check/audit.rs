//! The steps of `judge check`, in order.

use super::cases::{examine, find_duplicates};
use super::guessing::try_guessing;
use super::reference::idle_items;
use super::solutions::{caught_by_one_case, solution_check};
use crate::engine::{Engine, Event, Plan, TestData};
use crate::model::error::{Error, Result};
use crate::model::problem::Problem;
use crate::model::verdict::Verdict;
use crate::results::check::ProblemCheck;
use crate::scoring::Scorer;

impl Engine {
    pub fn check(&self, problem: &Problem, events: &(dyn Fn(Event) + Sync)) -> Result<ProblemCheck> {
        let data = TestData::new(self, problem);
        let runner = self.case_runner(problem)?;
        let mut check = ProblemCheck {
            problem: problem.name.clone(),
            cases: problem.cases.len(),
            validated: data.can_validate(),
            ..ProblemCheck::default()
        };
        let prepared =
            self.map(&problem.cases, |worker, case| match examine(&data, &runner, worker, case) {
                Err(Error::Usage(fault)) => Ok(Err(fault)),
                other => other.map(Ok),
            })?;
        check.errors.extend(prepared.iter().filter_map(|case| case.as_ref().err().cloned()));
        check.errors.dedup();
        let answers: Option<Vec<_>> = prepared.into_iter().map(Result::ok).collect();
        check.errors.extend(
            answers
                .iter()
                .filter_map(|answers| data.refuse_idle_reference(answers).err())
                .map(|error| error.to_string()),
        );
        find_duplicates(&data, &mut check)?;
        if let Some(suite) = problem.judging.suite() {
            check.warnings.extend(suite.warnings());
            match self.repeat_reference(problem) {
                Err(Error::Usage(why)) => check.errors.push(why),
                other => other?,
            }
        } else if !check.validated && !problem.cases.iter().any(|case| case.options.call().is_some()) {
            check.warnings.push("there is no validator, so the inputs were not checked".into());
        }
        let scorer = Scorer::new(problem);
        let worthless =
            scorer.pooled_groups().filter(|group| group.1 == 0.0 && !group.0.starts_with("sample"));
        check.warnings.extend(worthless.map(|(name, _)| {
            format!("the cases in {name} earn nothing, since other groups have all the points")
        }));
        let Some(answers) = answers else { return Ok(check) };
        if !problem.judging.is_interactive() && problem.judging.suite().is_none() && problem.passes == 1 {
            try_guessing(&data, &runner, &answers, &mut check)?;
        }
        let document = self.judge(std::slice::from_ref(problem), &Plan::default(), events)?;
        self.interrupt().check()?;
        self.hold_reference_to_rules(problem, &mut check)?;
        check.warnings.extend(idle_items(problem));
        check.timing = self.time_margins(problem, &document.results, &mut check.warnings)?;
        check.solutions = document.results.into_iter().map(solution_check).collect();
        check.warnings.extend(caught_by_one_case(&check));
        if !check.solutions.iter().any(|solution| solution.verdict == Verdict::Ac) {
            check.warnings.push(
                "no solution is accepted, so nothing shows that the problem can be solved within its limits"
                    .into(),
            );
        }
        Ok(check)
    }
}
