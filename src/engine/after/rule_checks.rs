//! Holding a judged solution to its problem's rules.

use std::cell::LazyCell;

use super::linter::lint;
use super::memcheck::memcheck;
use crate::engine::pool::{Engine, Worker};
use crate::engine::schedule::prepared::PreparedProblem;
use crate::model::rule::Demand;
use crate::model::source::Source;
use crate::model::verdict::Verdict;
use crate::results::document::{Deduction, SolutionResult};
use crate::rules::{Code, Finding};
use crate::scoring::tidy;

/// Takes the penalties off the score. Where a rule cannot be checked there is no score.
pub fn apply_rules(
    engine: &Engine,
    worker: &mut Worker,
    prepared: &PreparedProblem,
    source: &Source,
    result: &mut SolutionResult,
) {
    let Some(score) = result.score.filter(|_| result.verdict != Verdict::Ce) else { return };
    let (problem, mut unknown) = (prepared.problem, Vec::new());
    let code = LazyCell::new(|| Code::of(source, &problem.submissions));
    let read = |check: &dyn Fn(&Code) -> Finding| {
        code.as_ref().map_or_else(|why| Finding::Unknown(why.clone()), check)
    };
    for rule in &problem.rules {
        let finding = match &rule.demand {
            Demand::Forbid(all) => read(&|code| code.forbid(all)),
            Demand::Require(all) => read(&|code| code.require(all)),
            Demand::Memcheck => {
                memcheck(engine, worker, prepared, source, &result.cases).unwrap_or_else(Finding::Unknown)
            }
            Demand::Command(linter) => {
                lint(engine, worker, problem, source, linter).unwrap_or_else(Finding::Unknown)
            }
        };
        let name = rule.demand.to_string();
        match finding {
            Finding::Kept => {}
            Finding::Inapplicable(why) => {
                result.rule_notes.push(format!("the rule `{name}` was not applied: {why}"))
            }
            Finding::Unknown(why) => unknown.push(format!("the rule `{name}` cannot be checked: {why}")),
            Finding::Broken(breach) => {
                let (file, line) = breach.place.unzip();
                let points = tidy(rule.penalty.points(prepared.scorer.points(0).unwrap_or(0.0)));
                result.deductions.push(Deduction { rule: name, points, file, line, message: breach.message });
            }
        }
    }
    if !unknown.is_empty() {
        (result.verdict, result.score, result.message) = (Verdict::Je, None, unknown.join("\n"));
    } else if !result.deductions.is_empty() {
        result.score =
            Some(tidy(score - result.deductions.iter().map(|taken| taken.points).sum::<f64>()).max(0.0));
    }
}
