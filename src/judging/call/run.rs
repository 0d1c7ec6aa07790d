//! Calling a solution's function in a process of its own, and comparing what it returns out here.

use std::io;
use std::str::FromStr;

use super::feedback::{explain, shown};
use super::protocol::{CallReport, Code, Question, Reply, Request};
use crate::build::{Program, own_words};
use crate::checker::{Comparer, is_same_value};
use crate::judging::attempt::{Attempt, Candidate, Judgment, Test};
use crate::judging::expected::{Channel, Expected, content_of};
use crate::judging::machine::Worker;
use crate::model::call::{Call, CallAnswer, Ending, LONGEST_LITERAL, Sequence, Value};
use crate::model::judging::{CallRules, Comparison};
use crate::model::limits::{Exit, Limits};
use crate::model::verdict::{Cause, Ruling, Verdict};
use crate::run::{Data, Execution, Executor, Observation};
use crate::text::excerpt;

/// A literal each for the ending, the arguments and what is printed.
const LONGEST_ANSWER: u64 = 3 * LONGEST_LITERAL.0 + 64;

/// The reference is asked with nothing `expected`.
fn question(
    test: &Test,
    program: &Program,
    rules: &CallRules,
    expected: Option<&CallAnswer>,
) -> Result<Question, String> {
    let options = test.options.call().cloned().unwrap_or_default();
    let code = match options.setup {
        Some(_) => Code::Expression(text_of(test.input)?),
        None => Code::Call(read_call(test.input, rules)?),
    };
    Question::new(code, options, program, rules, expected)
}

/// The observation has what the call itself printed, and the report has the rest of what its driver said.
fn observe_call(
    executor: &mut Executor,
    execution: Execution,
    (test, question): (&Test, &Question),
    rules: &CallRules,
) -> io::Result<(CallReport, Observation)> {
    let request = Request::new(question, rules.signature.is_some());
    let mut execution = Execution { input: Data::Memory(request.text.as_bytes()), ..execution };
    execution.lay_over(test.files());
    let (mut report, seen) = executor.stream(&execution, |run| request.hear(run))?;
    let value = match &report.reply {
        Some(Reply::Returned(value)) => Some(Ending::Returns(value.clone())),
        Some(Reply::Raised(names)) => Some(Ending::Raises(names.clone())),
        _ => None,
    };
    let (stdout, arguments) =
        (std::mem::take(&mut report.printed).into(), std::mem::take(&mut report.arguments_after));
    Ok((report, Observation { value, stdout, arguments, ..seen }))
}

pub fn run_call(worker: &mut Worker, who: Candidate, test: &Test, rules: &CallRules) -> io::Result<Attempt> {
    let unjudgeable = |why| io::Error::new(io::ErrorKind::Unsupported, why);
    let answer: CallAnswer = parsed(test.answer_or_empty()).map_err(unjudgeable)?;
    let question = question(test, who.program, rules, Some(&answer)).map_err(unjudgeable)?;
    let (report, mut seen) =
        observe_call(&mut worker.executor, who.execution(&[]), (test, &question), rules)?;
    let (mut wanted, function) = (answer.ending.as_ref(), shown(question.function(), 60));
    let expects_an_error = matches!(wanted, Some(Ending::Raises(_)));
    let judgment = match &report.reply {
        Some(Reply::Returned(_) | Reply::Raised(_)) => {
            let Expected(mut effects) = Expected::of_call(&answer, &question.options.patterns, rules);
            match effects.remove(0).mismatch(&seen, &mut worker.comparer)? {
                Some(wrong_ending) => wrong_ending,
                None => {
                    let effect = Expected(effects).first_mismatch(&seen, &mut worker.comparer)?;
                    // Where only an effect is wrong, the value is beside the point.
                    wanted = wanted.filter(|_| effect.is_none());
                    effect.unwrap_or(Ruling::accepted().into())
                }
            }
        }
        Some(Reply::Missing(_)) => {
            let message = format!("there is no function `{function}`");
            Ruling { cause: Some(Cause::NotLoaded), ..Ruling::new(Verdict::Wa, message) }.into()
        }
        Some(Reply::Mismatch(_)) => Judgment::wrong(format!("`{function}` has the wrong signature")),
        Some(Reply::SetupFailed(class)) => {
            Ruling::new(Verdict::Re, format!("raised {} in the lines before `{function}`", shown(class, 60)))
                .into()
        }
        Some(Reply::Invalid(why)) => {
            return Err(unjudgeable(format!("{}; correct the case", shown(why, 300))));
        }
        None => Ruling::new(Verdict::Re, "the program exited before the function returned").into(),
    };
    // A driver exits with 1 after an error, as the language would.
    let has_raised = matches!(report.reply, Some(Reply::Raised(..) | Reply::SetupFailed(_)))
        && seen.outcome.exit == Exit::Code(1);
    if has_raised && judgment.ruling.verdict != Verdict::Re && expects_an_error {
        seen.outcome.exit = Exit::Code(0);
    }
    let ruling = judgment.ruling.clone();
    let returned = match &seen.value {
        Some(Ending::Returns(value)) if ruling.verdict != Verdict::Ac => shown(value, test.keep).into(),
        _ => Vec::new(),
    };
    let mut attempt = Attempt { output: returned, ..Attempt::new(who, &mut seen, judgment) };
    if has_raised && attempt.ruling.verdict == Verdict::Re {
        attempt.ruling.message = ruling.message;
    }
    if attempt.ruling.verdict.is_failure() {
        explain(&mut attempt.detail, &question, wanted, (&report, &seen), &rules.comparison);
        attempt.ruling.message += &after_first_error(&report.first_error);
    }
    Ok(attempt)
}

fn after_first_error(error: &Option<String>) -> String {
    error.iter().map(|error| format!("; before that, the top-level code raised {error}")).collect()
}

/// How a call of the reference ends, written out as an answer. The inner error is the problem's fault.
pub fn ask_reference(
    executor: &mut Executor,
    (program, limits): (&Program, Limits),
    test: &Test,
    rules: &CallRules,
) -> io::Result<Result<String, String>> {
    let question = match question(test, program, rules, None) {
        Ok(question) => question,
        Err(why) => return Ok(Err(why)),
    };
    let execution = program.execution(program.job(limits, &[]));
    let (report, seen) = observe_call(executor, execution, (test, &question), rules)?;
    let ending = seen.exit_code(&limits).and_then(|_| match report.reply {
        Some(Reply::Raised(names)) if report.first_error.is_some() => {
            Err(format!("it raised {}", names.first().map_or("an error", String::as_str)))
        }
        Some(Reply::Returned(value)) if value.holds(&|part| matches!(part, Value::Other(_))) => {
            Err(format!("it returned {}, which no literal can say", shown(&value, 100)))
        }
        Some(Reply::Returned(value)) => match &rules.signature {
            Some(signature) => {
                signature.returns.fit(&value).map_err(|why| format!("in what it returned, {why}"))
            }
            None => Ok(value),
        }
        .map(Ending::Returns),
        Some(Reply::Raised(names)) => Ok(Ending::Raises(names)),
        Some(Reply::Missing(_)) => Err(format!("it has no function `{}`", question.function())),
        Some(Reply::Mismatch(why) | Reply::Invalid(why)) => Err(why),
        Some(Reply::SetupFailed(class)) => Err(format!("`setup` raised {class}")),
        None => Err("it exited before the function returned".into()),
    });
    let before = report.arguments_before.as_deref().unwrap_or(&question.arguments()[..question.positional]);
    let answer = ending.and_then(|ending| answer_of(ending, before, &seen));
    let said = excerpt(own_words(program.language, &seen.stderr).as_bytes(), 2000, 20);
    let answer =
        answer.map(|answer| format!("{answer}\n")).and_then(|text| text.parse::<CallAnswer>().map(|_| text));
    let earlier = after_first_error(&report.first_error);
    Ok(answer.map_err(|why| format!("{why}{earlier}\n{said}").trim_end().into()))
}

/// Of a reference that returns nothing, the effects are the result. `before` are the call's positional arguments.
fn answer_of(ending: Ending, before: &[Value], seen: &Observation) -> Result<CallAnswer, String> {
    let mut answer = CallAnswer { ending: Some(ending), ..CallAnswer::default() };
    if !answer.is_nothing_visible() {
        return Ok(answer);
    }
    content_of(seen, Channel::Printed).map_err(|too_much| too_much.ruling.message)?;
    let (printed, after) = (&seen.stdout.start, &seen.arguments[..seen.arguments.len().min(before.len())]);
    if before.iter().zip(after).any(|(a, b)| a != b && !is_same_value(a, b, &Comparison::default())) {
        if after.iter().any(|value| value.holds(&|part| matches!(part, Value::Other(_)))) {
            return Err("it changed its arguments, and no literal can say them; state the result".into());
        }
        answer.arguments_after = Some(Value::Items(Sequence::List, after.into()));
    }
    if !printed.trim_ascii().is_empty() {
        answer.stdout = Some(str::from_utf8(printed).map_err(|_| "it printed what is not UTF-8")?.into());
    }
    Ok(answer)
}

/// The ruling on an answer that is already written out.
pub fn check_answer(
    comparer: &mut Comparer,
    rules: &CallRules,
    test: &Test,
    written: Data,
) -> io::Result<Ruling> {
    let answer: CallAnswer = parsed(test.answer_or_empty()).map_err(io::Error::other)?;
    let CallAnswer { ending, arguments_after, stdout } = parsed(written).unwrap_or_default();
    let arguments = if let Some(Value::Items(_, items)) = arguments_after { items } else { Vec::new() };
    let seen = Observation {
        value: ending,
        arguments,
        stdout: stdout.unwrap_or_default().into_bytes().into(),
        ..Observation::default()
    };
    let patterns = test.options.call().map_or(&[][..], |call| &call.patterns);
    let mismatch = Expected::of_call(&answer, patterns, rules).first_mismatch(&seen, comparer)?;
    Ok(mismatch.map_or(Ruling::accepted(), |mismatch| mismatch.ruling))
}

/// The class of the error, where an answer is one.
pub fn raised_in(answer: Data) -> Option<String> {
    match parsed::<CallAnswer>(answer).ok()?.ending {
        Some(Ending::Raises(names)) => names.into_iter().next(),
        _ => None,
    }
}

pub fn shows_nothing(answer: Data) -> bool {
    parsed(answer).is_ok_and(|answer: CallAnswer| answer.is_nothing_visible())
}

fn text_of(data: Data) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&data.head(LONGEST_ANSWER).map_err(|cause| cause.to_string())?)
        .trim_end()
        .into())
}

fn parsed<T: FromStr<Err = String>>(data: Data) -> Result<T, String> {
    text_of(data)?.parse()
}

pub fn read_call(input: Data, rules: &CallRules) -> Result<Call, String> {
    let call = parsed(input).and_then(|call| match &rules.signature {
        Some(signature) => signature.fit(&call),
        None => Ok(call),
    });
    call.map_err(|why| format!("the call cannot be made: {why}"))
}
