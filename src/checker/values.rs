//! Whether a function returned the value expected.

use std::collections::VecDeque;

use crate::model::call::{Sequence, Value};
use crate::model::judging::Comparison;

const DEFAULT_TOLERANCE: f64 = 1e-9;

pub fn is_same_value(expected: &Value, returned: &Value, how: &Comparison) -> bool {
    let all = |a: Vec<&Value>, b: Vec<&Value>| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_value(a, b, how))
    };
    match (expected, returned) {
        (Value::Other(_), _) => false,
        (Value::Float(wanted), _) => number(returned).is_some_and(|got| is_close(*wanted, got, how)),
        (Value::Int(digits), Value::Float(got))
            if how.tolerance.is_some_and(|tolerance| !tolerance.exact_integers) =>
        {
            digits.parse().is_ok_and(|wanted| is_close(wanted, *got, how))
        }
        (Value::Int(digits), Value::Float(got)) => {
            got.fract() == 0.0 && format!("{:.0}", got + 0.0) == *digits
        }
        (Value::Str(wanted), Value::Str(got)) if how.ignore_case => {
            wanted.to_lowercase() == got.to_lowercase()
        }
        (Value::Items(Sequence::Set, wanted), Value::Items(Sequence::Set, got)) => {
            can_pair([wanted, got], |item| item, |a, b| is_same_value(a, b, how))
        }
        (Value::Items(kind, wanted), Value::Items(own, got)) => {
            (kind == own || (*own == Sequence::Array && *kind != Sequence::Set))
                && all(wanted.iter().collect(), got.iter().collect())
        }
        (Value::Dict(wanted), Value::Dict(got)) => {
            can_pair([wanted, got], |pair| &pair.0, |a, b| all(vec![&a.0, &a.1], vec![&b.0, &b.1]))
        }
        _ => expected == returned,
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(digits) => digits.parse().ok(),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

fn is_close(wanted: f64, got: f64, how: &Comparison) -> bool {
    let (absolute, relative) = how
        .tolerance
        .map_or((DEFAULT_TOLERANCE, DEFAULT_TOLERANCE), |bounds| (bounds.absolute, bounds.relative));
    match wanted.is_finite() {
        true => (wanted - got).abs() <= absolute.max(relative * wanted.abs()),
        false => wanted == got || (wanted.is_nan() && got.is_nan()),
    }
}

/// In an order that brings values which count as the same near each other.
fn sorted<T>(items: &[T], key: fn(&T) -> &Value) -> Vec<&T> {
    let mut keyed = Vec::from_iter(
        items.iter().map(|item| (number(key(item)).unwrap_or(f64::NAN), key(item).to_string(), item)),
    );
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
    keyed.into_iter().map(|entry| entry.2).collect()
}

/// Rounding may change the order, so an item's partner is only likely to be the next one.
fn can_pair<T>([wanted, got]: [&[T]; 2], key: fn(&T) -> &Value, is_same: impl Fn(&T, &T) -> bool) -> bool {
    let mut left = VecDeque::from(sorted(got, key));
    wanted.len() == got.len()
        && sorted(wanted, key).into_iter().all(|item| {
            left.iter().position(|other| is_same(item, other)).and_then(|at| left.remove(at)).is_some()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_order_and_rounding_are_forgiven() {
        let is_same = |(a, b): (&str, &str)| {
            is_same_value(&a.parse().unwrap(), &b.parse().unwrap(), &Comparison::default())
        };
        let same = [
            ("{1, 'a', 10}", "{10, 1, 'a'}"),
            ("{1: 2, 3: 4}", "{3: 4, 1: 2}"),
            ("0.3", "0.30000000000000004"),
            ("2.0", "2"),
            ("0", "-0.0"),
            ("nan", "nan"),
        ];
        let different = [
            ("1", "True"),
            ("1.0", "True"),
            ("[1]", "(1,)"),
            ("[1]", "[1, 1]"),
            ("1", "1.0000000000001"),
            ("inf", "1e308"),
            ("1.0", "nan"),
            ("9007199254740993", "9007199254740992.0"),
            ("{1: 2}", "{2: 1}"),
            ("'1'", "1"),
        ];
        same.into_iter().for_each(|pair| assert!(is_same(pair), "{pair:?}"));
        different.into_iter().for_each(|pair| assert!(!is_same(pair), "{pair:?}"));
    }
}
