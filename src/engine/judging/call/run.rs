//! Calling a solution's function in a process of its own, and comparing what it returns out here.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::str::FromStr;

use super::feedback::{contrasted, explain, shown};
use super::protocol::{Heard, Reply, Request};
use crate::build::{Program, own_words};
use crate::checker::{Data, is_same_value};
use crate::engine::judging::attempt::{Attempt, Candidate, Test, stage_solution};
use crate::engine::pool::Worker;
use crate::model::call::{Call, Ending, LONGEST_LITERAL, Value};
use crate::model::judging::CallRules;
use crate::model::limits::{Exit, Limits};
use crate::model::source::SourceFile;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{Finished, Job};
use crate::scoring::exit_code_or_fault;
use crate::text::excerpt;

/// An error that every name fits, from a language whose errors have none.
const NAMELESS: &str = "*";

pub fn run_call(
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    rules: &CallRules,
) -> io::Result<Attempt> {
    let unjudgeable = |why| io::Error::new(io::ErrorKind::Unsupported, why);
    let call = read_call(test.input, rules).map_err(unjudgeable)?;
    let expected: Ending = parsed(test.answer).map_err(unjudgeable)?;
    check_language(who.program, &call, Some(&expected)).map_err(unjudgeable)?;
    let job = stage_solution(&mut worker.sandbox, who, test)?;
    let (heard, mut finished) = exchange(worker, &job, &call, rules)?;
    let ruling = match &heard.reply {
        Some(Reply::Returned(value)) => rule(rules, &expected, &Ending::Returns(value.clone())),
        Some(Reply::Raised(names)) => rule(rules, &expected, &Ending::Raises(names.clone())),
        Some(Reply::Missing(_)) => {
            Ruling::new(Verdict::Wa, format!("there is no function `{}`", call.function))
        }
        Some(Reply::Mismatch(_)) => {
            Ruling::new(Verdict::Wa, format!("`{}` has the wrong signature", call.function))
        }
        None => Ruling::new(Verdict::Re, "the program exited before the function returned"),
    };
    // A driver exits with 1 after an error, as the language would.
    let has_raised = matches!(heard.reply, Some(Reply::Raised(..))) && finished.outcome.exit == Exit::Code(1);
    if has_raised && matches!(expected, Ending::Raises(_)) {
        finished.outcome.exit = Exit::Code(0);
    }
    let returned = match &heard.reply {
        Some(Reply::Returned(value)) if ruling.verdict != Verdict::Ac => shown(value, test.keep).into(),
        _ => Vec::new(),
    };
    let mut attempt = Attempt::new(who, &finished, ruling.clone(), Detail::default(), returned);
    if has_raised && attempt.ruling.verdict == Verdict::Re {
        attempt.ruling.message = ruling.message;
    }
    if attempt.ruling.verdict.is_failure() {
        explain(&mut attempt.detail, &call, &expected, &heard, &rules.comparison);
    }
    Ok(attempt)
}

/// How a call of the reference ends, written out as an answer. The inner error is the problem's fault.
pub fn ask_reference(
    worker: &mut Worker,
    (program, limits): (&Program, Limits),
    (input, files): (Data, &[SourceFile]),
    rules: &CallRules,
) -> io::Result<Result<String, String>> {
    let call =
        match read_call(input, rules).and_then(|call| check_language(program, &call, None).map(|()| call)) {
            Ok(call) => call,
            Err(why) => return Ok(Err(why)),
        };
    let job = program.job(limits, &[]).patient();
    program.stage_with(&mut worker.sandbox, &job, files)?;
    let (heard, finished) = exchange(worker, &job, &call, rules)?;
    let ending = exit_code_or_fault(&limits, &finished.outcome).and_then(|_| match heard.reply {
        Some(Reply::Returned(value)) if value.holds(&|part| matches!(part, Value::Other(_))) => {
            Err(format!("it returned {}, which no literal can say", shown(&value, 100)))
        }
        Some(Reply::Returned(value)) => match &rules.signature {
            Some(signature) => {
                signature.returns.fit(&value).map_err(|why| format!("in what it returned, {why}"))
            }
            None => Ok(value),
        }
        .map(|value| Ending::Returns(value).to_string()),
        Some(Reply::Raised(names)) => Ok(Ending::Raises(names).to_string()),
        Some(Reply::Missing(_)) => Err(format!("it has no function `{}`", call.function)),
        Some(Reply::Mismatch(why)) => Err(why),
        None => Err("it exited before the function returned".into()),
    });
    let said = excerpt(own_words(program.language, &finished.stderr).as_bytes(), 2000, 20);
    let ending = ending.and_then(|text| text.parse::<Ending>().map(|_| text + "\n"));
    Ok(ending.map_err(|why| format!("{why}\n{said}").trim_end().into()))
}

/// The ruling on an ending that is already written out.
pub fn check_ending(rules: &CallRules, test: &Test, output: &mut dyn Read) -> io::Result<Ruling> {
    let expected = parsed(test.answer).map_err(io::Error::other)?;
    let mut text = Vec::new();
    output.take(LONGEST_LITERAL.0 + 2).read_to_end(&mut text)?;
    Ok(parsed(Data::Memory(&text))
        .map_or_else(|why| Ruling::new(Verdict::Wa, why), |ending| rule(rules, &expected, &ending)))
}

/// The class of the error, where an answer is one.
pub fn raised_in(answer: Data) -> Option<String> {
    match parsed(answer) {
        Ok(Ending::Raises(names)) => names.into_iter().next(),
        _ => None,
    }
}

fn exchange(worker: &mut Worker, job: &Job, call: &Call, rules: &CallRules) -> io::Result<(Heard, Finished)> {
    let request = Request::new(call, rules.signature.is_some());
    let input = Data::Memory(request.text.as_bytes()).sealed(worker.comparer.spare())?;
    let mut run = worker.sandbox.start(job, input.as_fd())?;
    let heard = request.hear(&mut run)?;
    Ok((heard, run.finish()?))
}

fn parsed<T: FromStr<Err = String>>(data: Data) -> Result<T, String> {
    String::from_utf8_lossy(&data.head(LONGEST_LITERAL.0 + 2).map_err(|cause| cause.to_string())?)
        .trim_end()
        .parse()
}

pub fn read_call(input: Data, rules: &CallRules) -> Result<Call, String> {
    let call = parsed(input).and_then(|call| match &rules.signature {
        Some(signature) => signature.fit(&call),
        None => Ok(call),
    });
    call.map_err(|why| format!("the call cannot be made: {why}"))
}

/// What a language cannot hold is no fault of a solution.
fn check_language(program: &Program, call: &Call, expected: Option<&Ending>) -> Result<(), String> {
    let driver = program
        .language
        .call_driver()
        .ok_or("a function can be called only in source code; give that instead")?;
    let is_long = |part: &Value| matches!(part, Value::Int(digits) if digits.parse::<i64>().is_err());
    let has_long = || {
        call.arguments.iter().any(|value| value.holds(&is_long))
            || matches!(expected, Some(Ending::Returns(value)) if value.holds(&is_long))
    };
    match driver.is_typed() && has_long() {
        true => {
            Err("this case has an integer beyond 64 bits, which this language's `int` cannot hold".into())
        }
        false => Ok(()),
    }
}

fn rule(rules: &CallRules, expected: &Ending, ending: &Ending) -> Ruling {
    let is_right = match (expected, ending) {
        (Ending::Returns(wanted), Ending::Returns(value)) => {
            rules.signature.as_ref().is_none_or(|signature| signature.returns.fit(value).is_ok())
                && is_same_value(wanted, value, &rules.comparison)
        }
        (Ending::Raises(wanted), Ending::Raises(names)) => {
            names.iter().any(|name| name == NAMELESS || Some(name) == wanted.first())
        }
        _ => false,
    };
    let class = |names: &[String]| shown(names.first().map_or("an error", String::as_str), 60);
    let wanted = match expected {
        Ending::Returns(value) => shown(value, 60),
        Ending::Raises(names) => format!("it to raise {}", class(names)),
    };
    match ending {
        _ if is_right => Ruling::accepted(),
        Ending::Returns(value) => {
            let [wanted, value] = match expected {
                Ending::Returns(wanted) => contrasted([wanted, value], &rules.comparison, 60),
                Ending::Raises(_) => [wanted, shown(value, 60)],
            };
            Ruling::new(Verdict::Wa, format!("returned {value}, expected {wanted}"))
        }
        Ending::Raises(names) => {
            Ruling::new(Verdict::Wa, format!("raised {}, expected {wanted}", class(names)))
        }
    }
}
