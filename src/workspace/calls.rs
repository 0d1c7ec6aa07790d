//! A problem of calls: its `signature`, and the cases that have a `call`.

use std::collections::BTreeSet;
use std::sync::Arc;

use toml::Value as Toml;

use super::cases_file::{CasesFile, Parts, WrittenCase};
use super::config::{Config, ProblemConfig};
use super::values::At;
use crate::model::call::{Call, Ending, Functions, Signature, Value};
use crate::model::case::{CaseOptions, Content};
use crate::model::error::{Result, refuse};
use crate::model::judging::{CallRules, Judging};
use crate::model::problem::Problem;
use crate::model::source::Purpose;

pub fn signature(config: &Config, settings: &ProblemConfig) -> Result<Option<Signature>> {
    let read = |text: &At<String>| {
        text.parse().map_err(|why| {
            config.error(
                text,
                format!("{why}; a signature looks like \"scale(xs: list[int], k: int) -> list[int]\""),
            )
        })
    };
    settings.signature.as_ref().map(read).transpose()
}

/// The functions that a problem's cases call. There are none, or every case is a call.
pub fn called(problem: &Problem) -> Result<Vec<String>> {
    let first = problem.cases.iter().find(|case| case.options.is_call);
    let cause = match (first, &problem.judging) {
        (Some(first), _) => format!("{} is one", first.place()),
        (None, Judging::Calls(_)) => format!("{} has a `signature`", problem.name),
        _ => return Ok(Vec::new()),
    };
    let mut names = BTreeSet::new();
    for case in &problem.cases {
        match &case.input {
            Content::Text(call) if case.options.is_call => names.extend(call.split('(').next()),
            _ => refuse!(
                "{}: this case is not a call, and {cause}; make it a `call` in a cases.toml, or move it to another problem",
                case.place()
            ),
        }
    }
    Ok(names.into_iter().map(str::to_owned).collect())
}

/// Makes a problem one of calls.
pub fn adopt(problem: &mut Problem, functions: Functions) -> Result<()> {
    let commands = &problem.submissions.commands;
    let comparison = problem.judging.comparison();
    let conflicts = [
        (
            !matches!(problem.judging, Judging::Diff(_)) || comparison.allows_prompts(),
            "`interactor`, and any `checker` but \"tokens\" or \"float\"",
        ),
        (commands.build.is_some() || commands.run.is_some(), "`build` and `run`"),
        (problem.named_files.are_used(), "`input_file` and `output_file`"),
        (problem.named_files.ignore_prompts.is_some(), "`ignore_prompts`"),
        (problem.builtin().is_some(), "the built-in `reference`"),
    ];
    if let Some((_, keys)) = conflicts.iter().find(|conflict| conflict.0) {
        refuse!("judge.toml: {} calls a function and compares what it returns; remove {keys}", problem.name);
    }
    problem.judging = Judging::Calls(CallRules { comparison, signature: functions.signature.clone() });
    problem.submissions.purpose = Purpose::Calls(Arc::new(functions));
    Ok(())
}

pub(super) fn call_case(file: &CasesFile, written: &At<WrittenCase>) -> Result<Parts> {
    let Some(given) = &written.call else {
        return Err(
            file.error(written, "`returns` and `raises` need a call; add one, such as call = \"add(1, 2)\"")
        );
    };
    if written.has_keys_of_a_program() {
        return Err(file.error(written, "a call is judged by what it returns; beside `call`, use only `name`, `files`, and `returns` or `raises`"));
    }
    let signature = match &file.problem.judging {
        Judging::Calls(rules) => rules.signature.as_ref(),
        _ => None,
    };
    let mut call: Call = file.text_of(given)?.parse().map_err(|why| file.error(given, why))?;
    let misfit = |at: &At<Toml>, why: String| {
        let signature = signature.map(Signature::to_string).unwrap_or_default();
        file.error(at, format!("{why}; correct this, or the signature `{signature}` in judge.toml"))
    };
    if let Some(signature) = signature {
        call = signature.fit(&call).map_err(|why| misfit(given, why))?;
    }
    let ending = match (&written.returns, &written.raises) {
        (Some(_), Some(raises)) => {
            return Err(file.error(raises, "a call either returns or raises; remove one"));
        }
        (Some(returns), None) => {
            let value = match &**returns {
                Toml::Boolean(is_so) => Value::Bool(*is_so),
                _ => file.text_of(returns)?.parse().map_err(|why| file.error(returns, why))?,
            };
            let fitted = signature.map(|signature| signature.returns.fit(&value)).transpose();
            Some(Ending::Returns(fitted.map_err(|why| misfit(returns, why))?.unwrap_or(value)))
        }
        (None, Some(raises)) => {
            let text = file.text_of(raises)?;
            let class = text.trim().rsplit(['.', ':']).next().unwrap_or_default();
            if class.is_empty() || !class.chars().all(|c| c.is_alphanumeric() || c == '_') {
                return Err(
                    file.error(raises, "`raises` is the name of an error's class, such as \"ValueError\"")
                );
            }
            Some(Ending::Raises(vec![class.into()]))
        }
        (None, None) if file.problem.reference.is_none() => {
            let name = &file.problem.name;
            return Err(file.error(written, format!("this case would check nothing; add `returns` or `raises`, or set `reference` in [problems.{name}]")));
        }
        (None, None) => None,
    };
    let (call, ending) = (call.to_string(), ending.map(|ending| ending.to_string()));
    // Written out in full, either may pass the limit on length.
    call.parse::<Call>().map_err(|why| file.error(given, why))?;
    ending.as_deref().map(str::parse::<Ending>).transpose().map_err(|why| file.error(written, why))?;
    Ok((call, ending, CaseOptions { files: file.files(written)?, is_call: true, ..CaseOptions::default() }))
}
