//! A problem of calls: its `signature`, and the cases that have a `call`.

use std::collections::BTreeSet;
use std::sync::Arc;

use toml::Value as Toml;

use super::cases_file::{CasesFile, Parts};
use super::written::WrittenCase;
use crate::model::call::{
    Call, CallAnswer, CallOptions, Ending, Functions, LONGEST_LITERAL, Sequence, Signature, Value,
};
use crate::model::case::{CaseKind, CaseOptions, Content};
use crate::model::error::{Result, refuse};
use crate::model::judging::{CallRules, Judging};
use crate::model::problem::Problem;
use crate::model::source::Purpose;
use crate::workspace::config::schema::{Config, ProblemConfig};
use crate::workspace::config::values::At;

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
pub fn called(problem: &Problem) -> Result<Functions> {
    let first = problem.cases.iter().find(|case| case.options.call().is_some());
    let cause = match (first, &problem.judging) {
        (Some(first), _) => format!("{} is one", first.place()),
        (None, Judging::Calls(_)) => format!("{} has a `signature`", problem.name),
        _ => return Ok(Functions::default()),
    };
    let (mut names, mut methods) = (BTreeSet::new(), BTreeSet::new());
    for case in &problem.cases {
        let setup = case.options.call().and_then(|call| call.setup.as_ref());
        match &case.input {
            Content::Text(call) if setup.is_some() => {
                let code = || setup.into_iter().chain([call]);
                let bound =
                    BTreeSet::from_iter(code().flat_map(|code| code.split(['\n', ';'])).flat_map(bound_by));
                for chain in code().flat_map(|code| code.split(|c| c != '.' && !is_in_name(c))) {
                    let mut parts = chain.split('.');
                    names.extend(parts.next().filter(|name| !name.is_empty() && !bound.contains(name)));
                    methods.extend(parts);
                }
            }
            Content::Text(call) if case.options.call().is_some() => names.extend(call.split('(').next()),
            _ => refuse!(
                "{}: this case is not a call, and {cause}; make it a `call` in a cases.toml, or move it to another problem",
                case.place()
            ),
        }
    }
    let [names, methods] = [names, methods].map(|all| all.into_iter().map(str::to_owned).collect());
    Ok(Functions { names, methods, signature: None })
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The case's own variables that a statement of its `setup` makes.
fn bound_by(statement: &str) -> impl Iterator<Item = &str> {
    let looped = statement.split_once("for ").and_then(|rest| rest.1.split_once(" in ")).map(|it| it.0);
    let assigned = statement.split_once('=').filter(|it| !it.0.contains(['.', '(', '['])).map(|it| it.0);
    assigned.into_iter().chain(looped).flat_map(|names| names.split(|c| !is_in_name(c)))
}

/// Makes a problem one of calls.
pub fn adopt(problem: &mut Problem, functions: Functions) -> Result<()> {
    let commands = &problem.submissions.commands;
    let comparison = problem.judging.comparison();
    let conflicts = [
        (
            !matches!(problem.judging, Judging::Diff(_)) || comparison.allows_prompts() || comparison.is_json,
            "`interactor`, and any `checker` but \"tokens\" or \"float\"",
        ),
        (commands.build.is_some() || commands.run.is_some(), "`build` and `run`"),
        (problem.streams.are_files(), "`input_file` and `output_file`"),
        (problem.streams.ignore_prompts.is_some(), "`ignore_prompts`"),
        (!problem.streams.setting.is_empty(), "`env` and `masks`"),
        (problem.builtin().is_some(), "the built-in `reference`"),
    ];
    if let Some((_, keys)) = conflicts.iter().find(|conflict| conflict.0) {
        refuse!("judge.toml: {} calls a function and compares what it returns; remove {keys}", problem.name);
    }
    problem.judging =
        Judging::Calls(CallRules { comparison, signature: functions.signature.clone(), case_count: 0 });
    problem.submissions.purpose = Purpose::Calls(Arc::new(functions));
    Ok(())
}

pub fn call_case(file: &CasesFile, written: &At<WrittenCase>) -> Result<Parts> {
    let Some(given) = &written.call else {
        return Err(
            file.error(written, "`returns`, `raises`, `setup`, `arguments_after` and `seed` need a call; add one, such as call = \"add(1, 2)\"")
        );
    };
    if written.has_keys_of_a_program() {
        return Err(file.error(written, "a call is no run of a program; beside `call`, use only `name`, `files`, `setup`, `stdin`, `seed`, `returns`, `raises`, `arguments_after`, `stdout` and `matches`"));
    }
    let signature = match &file.problem.judging {
        Judging::Calls(rules) => rules.signature.as_ref(),
        _ => None,
    };
    let (text, mut options) = (file.text_of(given)?, options(file, written)?);
    if signature.is_none() && text.parse::<Call>().is_err() && crate::lang::python::is_expression(&text) {
        options.setup.get_or_insert_default();
    }
    let mut call = match (&written.setup, signature) {
        (None, None) if options.setup.is_some() && text.len() as u64 <= LONGEST_LITERAL.0 => None,
        (Some(setup), Some(_)) => {
            return Err(
                file.error(setup, "`setup` is Python code, which no `signature` can describe; remove one")
            );
        }
        (Some(_), None) if !text.contains(is_in_name) || text.len() as u64 > LONGEST_LITERAL.0 => {
            return Err(
                file.error(given, format!("write an expression of up to {LONGEST_LITERAL}, such as s.pop()"))
            );
        }
        (Some(_), None) => None,
        (None, _) => Some(text.parse::<Call>().map_err(|why| file.error(given, why))?),
    };
    let misfit = |at: &At<Toml>, why: String| {
        let signature = signature.map(Signature::to_string).unwrap_or_default();
        file.error(at, format!("{why}; correct this, or the signature `{signature}` in judge.toml"))
    };
    if let Some((signature, call)) = signature.zip(call.as_mut()) {
        *call = signature.fit(call).map_err(|why| misfit(given, why))?;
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
        (None, None) => None,
    };
    let expected = CallAnswer {
        ending,
        arguments_after: arguments_after(file, written, call.as_ref())?,
        stdout: limited(file, &written.stdout)?,
    };
    let states_result = expected != CallAnswer::default() || !options.patterns.is_empty();
    if !states_result && file.problem.reference.is_none() {
        let name = &file.problem.name;
        return Err(file.error(written, format!("this case would check nothing; add `returns` or `raises`, or `stdout`, `matches` or `arguments_after`, or set `reference` in [problems.{name}]")));
    }
    let (call, answer) = (call.map(|call| call.to_string()), states_result.then(|| expected.to_string()));
    // Written out in full, either may pass the limit on length.
    call.as_deref().map(str::parse::<Call>).transpose().map_err(|why| file.error(given, why))?;
    answer.as_deref().map(str::parse::<CallAnswer>).transpose().map_err(|why| file.error(written, why))?;
    let options = CaseOptions { kind: CaseKind::Call(options), ..file.files(written)? };
    Ok((call.unwrap_or_else(|| text.trim().into()), answer, options))
}

fn limited(file: &CasesFile, value: &Option<At<Toml>>) -> Result<Option<String>> {
    let Some(value) = value else { return Ok(None) };
    match file.text_of(value)? {
        text if text.len() as u64 > LONGEST_LITERAL.0 => {
            Err(file.error(value, format!("this may be {LONGEST_LITERAL} long; shorten it")))
        }
        text => Ok(Some(text)),
    }
}

fn options(file: &CasesFile, written: &WrittenCase) -> Result<CallOptions> {
    let seed = |value| {
        let seed = file.text_of(value).ok().and_then(|text| text.replace('_', "").parse().ok());
        seed.ok_or_else(|| file.error(value, format!("`seed` is a whole number from 0 to {}", u32::MAX)))
    };
    Ok(CallOptions {
        setup: limited(file, &written.setup)?,
        stdin: limited(file, &written.stdin)?,
        seed: written.seed.as_ref().map(seed).transpose()?,
        patterns: written.matches.as_ref().map_or(Ok(Vec::new()), |list| file.patterns(list))?,
    })
}

fn arguments_after(file: &CasesFile, written: &WrittenCase, call: Option<&Call>) -> Result<Option<Value>> {
    let Some(given) = &written.arguments_after else { return Ok(None) };
    let value = file.text_of(given)?.parse().map_err(|why| file.error(given, why))?;
    match &value {
        _ if written.raises.is_some() => Err(file.error(given, "`arguments_after` is for a call that returns; remove it or `raises`")),
        Value::Items(Sequence::List, items) if call.is_none_or(|call| call.arguments.len() == items.len()) => Ok(Some(value)),
        _ => Err(file.error(given, "`arguments_after` is a list with an item for each positional argument; for flip([1, 2]), write \"[[2, 1]]\"")),
    }
}
