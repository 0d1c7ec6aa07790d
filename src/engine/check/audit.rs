//! The steps of `judge check`, starting with the reference.

use std::collections::BTreeMap;

use super::cases::{caught_by_one_case, examine, find_duplicates, solution_check, try_guessing};
use crate::engine::{Engine, Event, Plan, TestData};
use crate::lang;
use crate::model::error::{Error, Result};
use crate::model::problem::Problem;
use crate::model::rule::{Construct, Demand};
use crate::model::verdict::Verdict;
use crate::results::check::ProblemCheck;
use crate::scoring::Scorer;
use crate::text::listed;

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

    /// A warning of the cases whose stated answers the reference does not give.
    pub fn cases_failed_by_reference(&self, problem: &Problem, plan: &Plan) -> Result<Option<String>> {
        let Some(mut alone) = problem.for_its_reference().filter(|_| problem.judging.suite().is_none())
        else {
            return Ok(None);
        };
        // It may be slower than the students must be.
        (alone.rules, alone.limits) = (Vec::new(), problem.jury.limits);
        alone.cases.retain(|case| {
            case.answer.is_some() || case.options.table().is_some() || problem.judging.is_interactive()
        });
        if alone.cases.is_empty() {
            return Ok(None);
        }
        let results = self.judge(&[alone], plan, &|_| {})?.results;
        let failed = results
            .iter()
            .flat_map(|result| &result.cases)
            .filter(|case| matches!(case.verdict, Verdict::Wa | Verdict::Re));
        let failed = Vec::from_iter(failed.map(|case| &case.case));
        Ok((!failed.is_empty()).then(|| {
            format!(
                "{}: the reference fails {}, which may cost everyone points; see `judge check`",
                problem.name,
                listed(failed.iter())
            )
        }))
    }

    pub(super) fn hold_reference_to_rules(&self, problem: &Problem, check: &mut ProblemCheck) -> Result<()> {
        let Some(alone) = problem.for_its_reference().filter(|_| !problem.rules.is_empty()) else {
            return Ok(());
        };
        for result in self.judge(&[alone], &Plan::default(), &|_| {})?.results {
            check.errors.extend(result.deductions.iter().map(|taken| {
                let place = taken
                    .file
                    .as_ref()
                    .zip(taken.line)
                    .map(|(file, line)| format!("{file}:{line}: "))
                    .unwrap_or_default();
                format!("the reference breaks the rule `{}`: {place}{}", taken.rule, taken.message)
            }));
            check
                .errors
                .extend(result.score.is_none().then(|| format!("for the reference, {}", result.message)));
            check.warnings.extend(result.rule_notes.iter().map(|note| format!("for the reference, {note}")));
        }
        self.interrupt().check()
    }
}

pub(super) fn idle_items(problem: &Problem) -> Vec<String> {
    let sources = problem.reference_source().into_iter().chain(problem.solutions.iter().map(|it| &it.source));
    let languages = BTreeMap::from_iter(
        sources.filter_map(|source| source.language()).map(|it| (&it.name, lang::of(it))),
    );
    let has = |word: &str| {
        languages
            .values()
            .filter_map(|it| crate::rules::support_for(it).vocabulary)
            .any(|it| it.keywords.split(' ').any(|own| own == word))
    };
    let items = problem.rules.iter().flat_map(|rule| match &rule.demand {
        Demand::Forbid(all) | Demand::Require(all) => &all[..],
        _ => &[],
    });
    let idle =
        items.filter(|item| matches!(item, Construct::Keyword(word) if !languages.is_empty() && !has(word)));
    idle.map(|item| format!("a rule names `{item}`, which can never match in {}", listed(languages.keys())))
        .collect()
}
