//! Calling a solution's function in a process of its own, and comparing what it returns out here.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::str::FromStr;

use super::effects::{answer_of, wrong_effect};
use super::feedback::{contrasted, explain, shown};
use super::protocol::{CallReport, Reply, Request};
use super::question::{Code, Question};
use crate::build::{Program, own_words};
use crate::checker::is_same_value;
use crate::judging::attempt::{Attempt, Candidate, Test, stage_solution};
use crate::judging::machine::Worker;
use crate::model::call::{Call, CallAnswer, Ending, LONGEST_LITERAL, Value};
use crate::model::case::CaseOptions;
use crate::model::judging::CallRules;
use crate::model::limits::{Exit, Limits};
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::run::Data;
use crate::sandbox::{Finished, Job};
use crate::scoring::exit_code_or_fault;
use crate::text::excerpt;

/// An error that every name fits, from a language whose errors have none.
const NAMELESS: &str = "*";
/// A literal each for the ending, the arguments and what is printed.
const LONGEST_ANSWER: u64 = 3 * LONGEST_LITERAL.0 + 64;

pub fn run_call(
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    rules: &CallRules,
) -> io::Result<Attempt> {
    let unjudgeable = |why| io::Error::new(io::ErrorKind::Unsupported, why);
    let expected: CallAnswer = parsed(test.answer).map_err(unjudgeable)?;
    let code = read_code(test.input, test.options, rules).map_err(unjudgeable)?;
    let options = test.options.call.clone().unwrap_or_default();
    let question = Question::new(code, options, who.program, rules, Some(&expected)).map_err(unjudgeable)?;
    let (wanted, function) = (expected.ending.as_ref(), shown(question.function(), 60));
    let job = stage_solution(&mut worker.sandbox, who, test)?;
    let (report, mut finished) = exchange(worker, &job, &question, rules)?;
    let ruling = match &report.reply {
        Some(Reply::Returned(value)) => rule(rules, wanted, &Ending::Returns(value.clone())),
        Some(Reply::Raised(names)) => rule(rules, wanted, &Ending::Raises(names.clone())),
        Some(Reply::Missing(_)) => Ruling::new(Verdict::Wa, format!("there is no function `{function}`")),
        Some(Reply::Mismatch(_)) => Ruling::new(Verdict::Wa, format!("`{function}` has the wrong signature")),
        Some(Reply::SetupFailed(class)) => {
            Ruling::new(Verdict::Re, format!("raised {} in the lines before `{function}`", shown(class, 60)))
        }
        Some(Reply::Invalid(why)) => {
            return Err(unjudgeable(format!("{}; correct the case", shown(why, 300))));
        }
        None => Ruling::new(Verdict::Re, "the program exited before the function returned"),
    };
    let effect = match ruling.verdict {
        Verdict::Ac => {
            wrong_effect(worker, &rules.comparison, (&expected, &question.options.patterns), &report)?
        }
        _ => None,
    };
    // Where only an effect is wrong, the value is beside the point.
    let shown_ending = wanted.filter(|_| effect.is_none());
    let (ruling, detail) = effect.unwrap_or((ruling, Detail::default()));
    // A driver exits with 1 after an error, as the language would.
    let has_raised = matches!(report.reply, Some(Reply::Raised(..) | Reply::SetupFailed(_)))
        && finished.outcome.exit == Exit::Code(1);
    if has_raised && ruling.verdict != Verdict::Re && matches!(wanted, Some(Ending::Raises(_))) {
        finished.outcome.exit = Exit::Code(0);
    }
    let returned = match &report.reply {
        Some(Reply::Returned(value)) if ruling.verdict != Verdict::Ac => shown(value, test.keep).into(),
        _ => Vec::new(),
    };
    let mut attempt = Attempt::new(who, &finished, ruling.clone(), detail, returned);
    if has_raised && attempt.ruling.verdict == Verdict::Re {
        attempt.ruling.message = ruling.message;
    }
    if attempt.ruling.verdict.is_failure() {
        explain(&mut attempt.detail, &question, shown_ending, &report, &rules.comparison);
    }
    Ok(attempt)
}

/// How a call of the reference ends, written out as an answer. The inner error is the problem's fault.
pub fn ask_reference(
    worker: &mut Worker,
    (program, limits): (&Program, Limits),
    (input, options): (Data, &CaseOptions),
    rules: &CallRules,
) -> io::Result<Result<String, String>> {
    let asked = read_code(input, options, rules).and_then(|code| {
        let given = if let Code::Call(call) = &code { call.arguments.len() } else { 0 };
        Ok((Question::new(code, options.call.clone().unwrap_or_default(), program, rules, None)?, given))
    });
    let (question, given) = match asked {
        Ok(asked) => asked,
        Err(why) => return Ok(Err(why)),
    };
    let job = program.job(limits, &[]).ignoring_cpu_waits();
    program.stage_with(&mut worker.sandbox, &job, &options.files)?;
    let (mut report, finished) = exchange(worker, &job, &question, rules)?;
    let ending = exit_code_or_fault(&limits, &finished.outcome).and_then(|_| match report.reply.take() {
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
    let answer = ending.and_then(|ending| answer_of(ending, &question.arguments()[..given], report));
    let said = excerpt(own_words(program.language, &finished.stderr).as_bytes(), 2000, 20);
    let answer =
        answer.map(|answer| format!("{answer}\n")).and_then(|text| text.parse::<CallAnswer>().map(|_| text));
    Ok(answer.map_err(|why| format!("{why}\n{said}").trim_end().into()))
}

/// The ruling on an answer that is already written out.
pub fn check_answer(
    worker: &mut Worker,
    rules: &CallRules,
    test: &Test,
    output: &mut dyn Read,
) -> io::Result<Ruling> {
    let expected: CallAnswer = parsed(test.answer).map_err(io::Error::other)?;
    let mut text = Vec::new();
    output.take(LONGEST_ANSWER).read_to_end(&mut text)?;
    let (ending, arguments, stdout) = match parsed(Data::Memory(&text)) {
        Ok(CallAnswer { ending: Some(ending), arguments_after, stdout }) => (ending, arguments_after, stdout),
        Ok(_) => return Ok(Ruling::new(Verdict::Wa, "it is no value")),
        Err(why) => return Ok(Ruling::new(Verdict::Wa, why)),
    };
    let arguments_after = if let Some(Value::Items(_, items)) = arguments { items } else { Vec::new() };
    let report =
        CallReport { printed: stdout.unwrap_or_default().into(), arguments_after, ..CallReport::default() };
    let patterns = test.options.call.as_ref().map_or(&[][..], |call| &call.patterns);
    let effect = wrong_effect(worker, &rules.comparison, (&expected, patterns), &report)?;
    Ok(effect.map_or_else(|| rule(rules, expected.ending.as_ref(), &ending), |effect| effect.0))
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

fn exchange(
    worker: &mut Worker,
    job: &Job,
    question: &Question,
    rules: &CallRules,
) -> io::Result<(CallReport, Finished)> {
    let request = Request::new(question, rules.signature.is_some());
    let input = Data::Memory(request.text.as_bytes()).sealed(worker.comparer.spare())?;
    let mut run = worker.sandbox.start(job, input.as_fd())?;
    let report = request.hear(&mut run)?;
    Ok((report, run.finish()?))
}

fn text_of(data: Data) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&data.head(LONGEST_ANSWER).map_err(|cause| cause.to_string())?)
        .trim_end()
        .into())
}

fn parsed<T: FromStr<Err = String>>(data: Data) -> Result<T, String> {
    text_of(data)?.parse()
}

fn read_code(input: Data, options: &CaseOptions, rules: &CallRules) -> Result<Code, String> {
    match options.call.as_ref().and_then(|call| call.setup.as_ref()) {
        Some(_) => text_of(input).map(Code::Expression),
        None => read_call(input, rules).map(Code::Call),
    }
}

pub fn read_call(input: Data, rules: &CallRules) -> Result<Call, String> {
    let call = parsed(input).and_then(|call| match &rules.signature {
        Some(signature) => signature.fit(&call),
        None => Ok(call),
    });
    call.map_err(|why| format!("the call cannot be made: {why}"))
}

fn rule(rules: &CallRules, expected: Option<&Ending>, ending: &Ending) -> Ruling {
    let class = |names: &[String]| shown(names.first().map_or("an error", String::as_str), 60);
    let expected = match (expected, ending) {
        (Some(expected), _) => expected,
        (None, Ending::Returns(_)) => return Ruling::accepted(),
        (None, Ending::Raises(names)) => return Ruling::new(Verdict::Wa, format!("raised {}", class(names))),
    };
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
