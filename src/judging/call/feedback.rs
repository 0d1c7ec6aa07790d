//! Holding how a call ended against what is expected, and what is shown when it differs.

use std::fmt::Display;

use super::protocol::{CallReport, Question, Reply};
use crate::checker::is_same_value;
use crate::judging::attempt::{Judgment, hint_on_missing_module, input_excerpt};
use crate::model::call::{Ending, Sequence, Value};
use crate::model::judging::{CallRules, Comparison};
use crate::results::document::Detail;
use crate::run::Observation;
use crate::text::{excerpt, excerpt_around, suggestion, where_texts_differ};

const LONGEST_SHOWN: usize = 600;

pub fn explain(
    detail: &mut Detail,
    question: &Question,
    expected: Option<&Ending>,
    (report, seen): (&CallReport, &Observation),
    how: &Comparison,
) {
    let setup = excerpt(question.options.setup.as_deref().unwrap_or_default().trim().as_bytes(), 2000, 30);
    detail.call = format!("{setup}\n{}", shown(&question.text, LONGEST_SHOWN)).trim_start().into();
    detail.input = input_excerpt(question.options.stdin.as_deref().unwrap_or_default().as_bytes());
    detail.expected = expected.map(|ending| shown(ending, LONGEST_SHOWN)).unwrap_or_default();
    detail.printed = excerpt(&seen.stdout.start, 400, 8);
    if let Some(Ending::Returns(value)) = &seen.value {
        detail.returned = shown(value, LONGEST_SHOWN);
        if let Some(Ending::Returns(wanted)) = expected {
            [detail.expected, detail.returned] = contrasted([wanted, value], how, LONGEST_SHOWN);
        }
    }
    if let Some(hint) = hint(question, expected, report, &seen.stdout.start) {
        detail.hint = hint;
    }
}

fn hint(
    question: &Question,
    expected: Option<&Ending>,
    report: &CallReport,
    printed: &[u8],
) -> Option<String> {
    let name = question.function();
    let outside = |what: &str| {
        format!(
            "the code outside the functions {what}; remove it, or move it where only running the program as a whole starts it"
        )
    };
    if let Some(hint) = report.first_error.as_deref().and_then(hint_on_missing_module) {
        return Some(hint);
    }
    Some(match (&report.reply, expected) {
        (None, _) if !report.was_loaded => {
            outside("did not come to an end, so the function was never called")
        }
        (Some(Reply::Missing(names)), _) => match suggestion(name, names.iter().map(String::as_str)) {
            close if !close.is_empty() => format!(
                "the function must be named exactly `{name}`{}",
                shown(close.replace("did you mean", "is that your"), 100)
            ),
            _ if report.load_stumbled => outside(&format!("stopped before `{name}` was defined")),
            _ => format!("define `{name}` at the top level, outside any class or other function"),
        },
        (Some(Reply::Mismatch(why)), _) => shown(why, 300),
        (Some(Reply::Raised(names)), _) if names.iter().any(|name| name == "EOFError") => {
            match question.options.stdin {
                Some(_) => "it asked for more input than this case gives".into(),
                None => "a function gets its data from its parameters; there is no input to read".into(),
            }
        }
        (Some(Reply::Raised(..) | Reply::SetupFailed(_)), _) if report.load_stumbled => {
            outside("failed or asked for input, so it may have left something unset")
        }
        (Some(Reply::Returned(value)), Some(Ending::Returns(wanted))) => of_value(wanted, value, printed)?,
        _ => return None,
    })
}

fn of_value(wanted: &Value, value: &Value, printed: &[u8]) -> Option<String> {
    Some(match (wanted, value) {
        (Value::None, Value::None) | (Value::Float(_), Value::Int(_)) => return None,
        (_, Value::None) if !printed.trim_ascii().is_empty() => {
            "the function prints and returns nothing; return the value instead of printing it".into()
        }
        (_, Value::None) => {
            "the function returned nothing; check that every path through it ends in `return`".into()
        }
        (Value::Items(_, wanted), Value::Items(_, items)) if wanted.len().max(items.len()) > 10 => {
            let at = wanted.iter().zip(items).position(|(a, b)| a.to_string() != b.to_string());
            match at.filter(|&at| !matches!(wanted[at], Value::Float(_))) {
                Some(at) => {
                    let [wanted, item] = contrasted([&wanted[at], &items[at]], &Comparison::default(), 60);
                    format!("at index {at} it has {item}, where {wanted} is expected")
                }
                None if wanted.len() != items.len() => {
                    format!("its length is {}, and should be {}", items.len(), wanted.len())
                }
                None => return None,
            }
        }
        _ if wanted.kind() != value.kind() => {
            format!("it returned {}, and {} is expected", value.kind(), wanted.kind())
        }
        _ => return None,
    })
}

/// An error that every name fits, from a language whose errors have none.
const NAMELESS: &str = "*";

pub fn wrong_ending(
    rules: &CallRules,
    expected: Option<&Ending>,
    ending: Option<&Ending>,
) -> Option<Judgment> {
    let class = |names: &[String]| shown(names.first().map_or("an error", String::as_str), 60);
    let message = match (expected, ending) {
        (_, None) => "it is no value".into(),
        (None, Some(Ending::Returns(_))) => return None,
        (None, Some(Ending::Raises(names))) => format!("raised {}", class(names)),
        (Some(Ending::Returns(wanted)), Some(Ending::Returns(value))) => {
            let fits = rules.signature.as_ref().is_none_or(|signature| signature.returns.fit(value).is_ok());
            if fits && is_same_value(wanted, value, &rules.comparison) {
                return None;
            }
            let [wanted, value] = contrasted([wanted, value], &rules.comparison, 60);
            format!("returned {value}, expected {wanted}")
        }
        (Some(Ending::Returns(wanted)), Some(Ending::Raises(names))) => {
            format!("raised {}, expected {}", class(names), shown(wanted, 60))
        }
        (Some(Ending::Raises(wanted)), Some(Ending::Returns(value))) => {
            format!("returned {}, expected it to raise {}", shown(value, 60), class(wanted))
        }
        (Some(Ending::Raises(wanted)), Some(Ending::Raises(names))) => {
            if names.iter().any(|name| name == NAMELESS || Some(name) == wanted.first()) {
                return None;
            }
            format!("raised {}, expected it to raise {}", class(names), class(wanted))
        }
    };
    Some(Judgment::wrong(message))
}

pub fn wrong_arguments(wanted: &[Value], after: &[Value], how: &Comparison) -> Option<Judgment> {
    let is_wrong = |&at: &usize| after.get(at).is_none_or(|own| !is_same_value(&wanted[at], own, how));
    let at = (0..wanted.len()).find(is_wrong)?;
    let Some(own) = after.get(at) else {
        return Some(Judgment::wrong(format!("argument {} could not be read after the call", at + 1)));
    };
    let [wanted, own] = contrasted([&wanted[at], own], how, 60);
    let mut judgment =
        Judgment::wrong(format!("after the call, argument {} is {own}, expected {wanted}", at + 1));
    judgment.detail.hint = "the function must leave the caller's own object so; giving the parameter's name a new value does not change that object".into();
    Some(judgment)
}

pub fn shown(value: impl Display, most: usize) -> String {
    excerpt(value.to_string().as_bytes(), most, 1)
}

/// The expected value and the returned one, each cut around the first difference.
pub fn contrasted(values: [&Value; 2], how: &Comparison, most: usize) -> [String; 2] {
    let at = where_values_differ(values, how);
    [0, 1].map(|side| excerpt_around(&values[side].to_string(), at[side], most, 1))
}

/// An offset in the text of each, past any items that differ only within the tolerance.
fn where_values_differ([wanted, got]: [&Value; 2], how: &Comparison) -> [usize; 2] {
    if let (Value::Items(kind, left), Value::Items(own, right)) = (wanted, got)
        && *kind != Sequence::Set
        && (kind == own || *own == Sequence::Array)
    {
        let same = left.iter().zip(right).take_while(|(a, b)| is_same_value(a, b, how)).count();
        let within =
            left.get(same).zip(right.get(same)).map_or([0; 2], |(a, b)| where_values_differ([a, b], how));
        let width = |items: &[Value]| {
            items[..same].iter().map(|item| item.to_string().len() + ", ".len()).sum::<usize>()
        };
        return [1 + width(left) + within[0], 1 + width(right) + within[1]];
    }
    where_texts_differ(&wanted.to_string(), &got.to_string())
}
