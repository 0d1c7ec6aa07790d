//! Holding how a call ended, and what it did to its arguments, against what is expected.

use std::fmt::Display;

use crate::checker::is_same_value;
use crate::judging::judgment::Judgment;
use crate::model::call::{Ending, Sequence, Value};
use crate::model::judging::{CallRules, Comparison};
use crate::text::{excerpt, excerpt_around, where_texts_differ};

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
