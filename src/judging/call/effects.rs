//! What a call does besides returning: it prints, and changes its arguments.

use std::io;

use super::feedback::contrasted;
use super::protocol::CallReport;
use crate::checker::is_same_value;
use crate::judging::machine::Worker;
use crate::model::call::{CallAnswer, Ending, LONGEST_LITERAL, Sequence, Value};
use crate::model::case::Pattern;
use crate::model::judging::Comparison;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;

/// The first effect that is not as the case states.
pub fn wrong_effect(
    worker: &mut Worker,
    how: &Comparison,
    (expected, patterns): (&CallAnswer, &[Pattern]),
    report: &CallReport,
) -> io::Result<Option<(Ruling, Detail)>> {
    let wrong = |message: String, detail| Ok(Some((Ruling::new(Verdict::Wa, message), detail)));
    if let Some(Value::Items(_, wanted)) = &expected.arguments_after {
        for (at, wanted) in wanted.iter().enumerate() {
            let Some(own) = report.arguments_after.get(at) else {
                return wrong(
                    format!("argument {} could not be read after the call", at + 1),
                    Detail::default(),
                );
            };
            if !is_same_value(wanted, own, how) {
                let [wanted, own] = contrasted([wanted, own], how, 60);
                let hint = "the function must leave the caller's own object so; giving the parameter's name a new value does not change that object".into();
                return wrong(
                    format!("after the call, argument {} is {own}, expected {wanted}", at + 1),
                    Detail { hint, ..Detail::default() },
                );
            }
        }
    }
    if report.printed_too_much() && (expected.stdout.is_some() || !patterns.is_empty()) {
        return wrong(format!("it printed more than {LONGEST_LITERAL}"), Detail::default());
    } else if let Some(pattern) = patterns.iter().find(|pattern| !pattern.is_found_in(&report.printed)) {
        return wrong(
            format!("nothing that it printed matches the pattern {}", pattern.text()),
            Detail::default(),
        );
    }
    let Some(wanted) = &expected.stdout else { return Ok(None) };
    match worker.comparer.first_difference(how, &mut wanted.as_bytes(), &mut &report.printed[..])? {
        Some(found) => wrong(
            format!("in what it printed, {}", found.message),
            Detail { diff: found.diff, hint: found.hint, ..Detail::default() },
        ),
        None => Ok(None),
    }
}

/// Of a reference that returns nothing, the effects are the result. `given` are the call's positional arguments.
pub fn answer_of(ending: Ending, given: &[Value], report: CallReport) -> Result<CallAnswer, String> {
    let mut answer = CallAnswer { ending: Some(ending), ..CallAnswer::default() };
    if !answer.is_nothing_visible() {
        return Ok(answer);
    } else if report.printed_too_much() {
        return Err(format!("it printed more than {LONGEST_LITERAL}"));
    }
    let (before, mut after) = (report.arguments_before.as_deref().unwrap_or(given), report.arguments_after);
    after.truncate(before.len());
    if before.iter().zip(&after).any(|(a, b)| a != b && !is_same_value(a, b, &Comparison::default())) {
        if after.iter().any(|value| value.holds(&|part| matches!(part, Value::Other(_)))) {
            return Err("it changed its arguments, and no literal can say them; state the result".into());
        }
        answer.arguments_after = Some(Value::Items(Sequence::List, after));
    }
    if !report.printed.trim_ascii().is_empty() {
        answer.stdout = Some(String::from_utf8(report.printed).map_err(|_| "it printed what is not UTF-8")?);
    }
    Ok(answer)
}
