//! What is shown of a call that failed, and the slip that evidently caused it.

use super::protocol::{CallReport, Reply};
use super::question::Question;
use super::values::{contrasted, shown};
use crate::judging::attempt::input_excerpt;
use crate::model::call::{Ending, Value};
use crate::model::judging::Comparison;
use crate::results::document::Detail;
use crate::run::Observation;
use crate::text::{excerpt, suggestion};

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
