//! Holding the reference to the problem's cases and rules.

use std::collections::BTreeMap;

use crate::engine::{Engine, Plan};
use crate::lang;
use crate::model::error::Result;
use crate::model::problem::Problem;
use crate::model::rule::{Construct, Demand};
use crate::model::verdict::Verdict;
use crate::results::check::ProblemCheck;
use crate::text::listed;

impl Engine {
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
