//! Holding a judged solution to its problem's rules.

use super::evidence::Inquiry;
use crate::model::rule::CodeRule;
use crate::rules::Scope;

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

fn in_code(code: &Code, rule: &CodeRule) -> Finding {
    let scope = Scope::new(code, &rule.within);
    match &rule.demand {
        Demand::Forbid(all) => scope.forbid(all),
        Demand::Require(all) => scope.require(all),
        Demand::AllowImports(all) => scope.allow_imports(all),
        _ => Finding::Kept,
    }
}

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
    let inquiry = Inquiry { engine, prepared, source };
    let reads_code = problem
        .rules
        .iter()
        .any(|rule| matches!(rule.demand, Demand::Forbid(_) | Demand::Require(_) | Demand::AllowImports(_)));
    let code = reads_code.then(|| {
        let mut code = inquiry.read(worker)?;
        let is_in_doubt =
            |code: &Code| problem.rules.iter().any(|rule| matches!(in_code(code, rule), Finding::Unknown(_)));
        inquiry.trace(worker, &mut code, &result.cases, is_in_doubt)?;
        Ok::<_, String>(code)
    });
    for rule in &problem.rules {
        let finding = match &rule.demand {
            Demand::Forbid(_) | Demand::Require(_) | Demand::AllowImports(_) => match &code {
                Some(Ok(code)) => in_code(code, rule),
                Some(Err(why)) => Finding::Unknown(why.clone()),
                None => continue,
            },
            Demand::Memcheck => {
                memcheck(engine, worker, prepared, source, &result.cases).unwrap_or_else(Finding::Unknown)
            }
            Demand::Command(linter) => {
                lint(engine, worker, problem, source, linter).unwrap_or_else(Finding::Unknown)
            }
        };
        let name = rule.name.clone().unwrap_or_else(|| rule.to_string());
        match finding {
            Finding::Kept => {}
            Finding::Inapplicable(why) => {
                result.rule_notes.push(format!("the rule `{name}` was not applied: {why}"))
            }
            // It could cost nothing.
            Finding::Unknown(why) if score == 0.0 => {
                result.rule_notes.push(format!("the rule `{name}` was not checked: {why}"))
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
