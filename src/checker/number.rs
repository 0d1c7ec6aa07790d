//! Comparing two tokens as numbers.

use crate::model::judging::Tolerance;

/// Decimal notation only: not `inf`, `nan` or hexadecimal, and nothing that overflows.
pub fn parse(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_integer(token: &[u8]) -> bool {
    token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token).iter().all(u8::is_ascii_digit)
}

/// `None` where the answer's token is to be compared as text.
pub fn matches(answer: &[u8], output: &[u8], tolerance: &Tolerance) -> Option<bool> {
    if tolerance.reject_nan && answer.strip_prefix(b"-").unwrap_or(answer).eq_ignore_ascii_case(b"nan") {
        return Some(false);
    }
    if answer == output || (tolerance.exact_integers && is_integer(answer)) {
        return None;
    }
    let expected = parse(answer)?;
    let is_close = |actual: f64| {
        let error = (actual - expected).abs();
        error <= tolerance.absolute || error <= tolerance.relative * expected.abs()
    };
    Some(parse(output).is_some_and(is_close))
}
