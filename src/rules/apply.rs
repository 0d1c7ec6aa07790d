//! Holding a judged solution to its problem's rules.

use std::mem::discriminant;

use super::code::Code;
use super::constructs::Scope;
use super::facts::{Link, Part};
use super::finding::{Finding, Inspection};
use super::linter::lint;
use super::memcheck::memcheck;
use crate::judging::Worker;
use crate::model::rule::{CodeRule, Demand};
use crate::model::verdict::Verdict;
use crate::results::document::{Deduction, SolutionResult};
use crate::scoring::{Scorer, take_deductions, tidy};

fn in_code(code: &Code, rule: &CodeRule) -> Finding {
    let is_open = |part: &Part| part.may_start || part.links.iter().any(|link| link.1 == Link::MayOverride);
    let plain = in_scope(&Scope::new(code, &rule.within, false), rule);
    let assumed =
        code.facts.parts.iter().any(is_open).then(|| in_scope(&Scope::new(code, &rule.within, true), rule));
    match assumed.is_none_or(|assumed| discriminant(&assumed) == discriminant(&plain)) {
        true => plain,
        false => Finding::Unknown(
            "it depends on code that may or may not run; look at it, and give an `override` in the marks"
                .into(),
        ),
    }
}

fn in_scope(scope: &Scope, rule: &CodeRule) -> Finding {
    match &rule.demand {
        Demand::Forbid(all) => scope.forbid(all),
        Demand::Require(all) => scope.require(all),
        Demand::AllowImports(all) => scope.allow_imports(all),
        _ => Finding::Kept,
    }
}

/// Takes the penalties off the score. Where a rule cannot be checked there is no score.
pub fn apply_rules(
    inspection: &Inspection,
    worker: &mut Worker,
    scorer: &Scorer,
    result: &mut SolutionResult,
) {
    if result.score.is_none() || result.verdict == Verdict::Ce {
        return;
    }
    let (problem, mut unknown) = (inspection.problem, Vec::new());
    let reads_code = problem.rules.iter().any(|rule| rule.demand.reads_code());
    let code = reads_code.then(|| {
        let mut code = inspection.read(worker)?;
        let is_in_doubt =
            |code: &Code| problem.rules.iter().any(|rule| matches!(in_code(code, rule), Finding::Unknown(_)));
        if is_in_doubt(&code) {
            inspection.ask_what_overrides(worker, &mut code);
        }
        inspection.trace(worker, &mut code, &result.cases, is_in_doubt)?;
        Ok::<_, String>(code)
    });
    for rule in &problem.rules {
        let finding = match &rule.demand {
            Demand::Forbid(_) | Demand::Require(_) | Demand::AllowImports(_) => match &code {
                Some(Ok(code)) => in_code(code, rule),
                Some(Err(why)) => Finding::Unknown(why.clone()),
                None => continue,
            },

            Demand::Memcheck { strict } => {
                memcheck(inspection, worker, &result.cases, *strict).unwrap_or_else(Finding::Unknown)
            }
            Demand::Command(linter) => lint(inspection, worker, linter).unwrap_or_else(Finding::Unknown),
        };
        let name = rule.name.clone().unwrap_or_else(|| rule.to_string());
        match finding {
            Finding::Kept => {}
            Finding::Inapplicable(why) => {
                result.rule_notes.push(format!("the rule `{name}` was not applied: {why}"))
            }
            // It could cost nothing.
            Finding::Unknown(why) if result.score == Some(0.0) => {
                result.rule_notes.push(format!("the rule `{name}` was not checked: {why}"))
            }
            Finding::Unknown(why) => unknown.push(format!("the rule `{name}` cannot be checked: {why}")),
            Finding::Broken(breach) => {
                let (file, line) = breach.place.unzip();
                let points =
                    tidy(rule.penalty.points(scorer.points(0).unwrap_or(0.0), scorer.bonus_points()));
                result.deductions.push(Deduction { rule: name, points, file, line, message: breach.message });
            }
        }
    }
    take_deductions(result);
    if !unknown.is_empty() {
        (result.verdict, result.score, result.message) = (Verdict::Je, None, unknown.join("\n"));
    }
}
