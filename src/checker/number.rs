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
        let allowed = tolerance.absolute.max(tolerance.relative * expected.abs());
        // Binary rounding can move the two sides this far, so only decimals can settle a closer call.
        let rounding = 4.0 * f64::EPSILON * actual.abs().max(expected.abs()).max(allowed);
        if error == 0.0 || allowed.is_infinite() || (error - allowed).abs() > rounding {
            return error <= allowed;
        }
        is_within_exactly(answer, output, tolerance).unwrap_or(true)
    };
    Some(parse(output).is_some_and(is_close))
}

/// `digits` times ten to the `power`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: i128,
    power: i32,
}

impl Decimal {
    fn parse(token: &[u8]) -> Option<Self> {
        let text = str::from_utf8(token).ok()?;
        let (number, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.trim_end_matches('0');
        let power = power.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        Some(Self { digits: format!("{whole}{fraction}").parse().ok()?, power })
    }

    /// Both as multiples of one power of ten, and that power.
    fn aligned(self, other: Self) -> Option<(i128, i128, i32)> {
        let power = self.power.min(other.power);
        let scaled =
            |number: Self| number.digits.checked_mul(10i128.checked_pow(number.power.abs_diff(power))?);
        Some((scaled(self)?, scaled(other)?, power))
    }
}

/// `None` where that would take more than 38 digits.
fn is_within_exactly(answer: &[u8], output: &[u8], tolerance: &Tolerance) -> Option<bool> {
    // The shortest form of a tolerance is the one that was typed.
    let typed = |bound: f64| Decimal::parse(format!("{bound:e}").as_bytes());
    let (expected, relative) = (Decimal::parse(answer)?, typed(tolerance.relative)?);
    let (one, other, power) = expected.aligned(Decimal::parse(output)?)?;
    let error = Decimal { digits: one.checked_sub(other)?.checked_abs()?, power };
    let share = Decimal {
        digits: relative.digits.checked_mul(expected.digits)?.checked_abs()?,
        power: relative.power.checked_add(expected.power)?,
    };
    let is_within = |bound| error.aligned(bound).map(|(error, bound, _)| error <= bound);
    Some(is_within(typed(tolerance.absolute)?)? || is_within(share)?)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Every number is a whole count of 1e-18, so the right verdict is a comparison of integers.
    #[test]
    fn the_edge_of_a_tolerance_is_where_decimal_arithmetic_puts_it() {
        const ONE: i128 = 10i128.pow(18);
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for trial in 0..20_000 {
            let show = |units: i128| match trial % 3 {
                0 => format!("{units}e-18"),
                _ => format!(
                    "{}{}.{:018}",
                    if units < 0 { "-" } else { "" },
                    units.abs() / ONE,
                    units.abs() % ONE
                ),
            };
            let bound = random.random_range(1..100) * 10i128.pow(random.random_range(9..17));
            let expected = random.random_range(-999_999..=999_999) * 10i128.pow(random.random_range(9..17));
            let typed: f64 = show(bound).parse().unwrap();
            let (absolute, relative, allowed) = if trial % 2 == 0 {
                (typed, 0.0, bound)
            } else {
                (0.0, typed, bound / ONE.isqrt() * (expected.abs() / ONE.isqrt()))
            };
            let tolerance = Tolerance { absolute, relative, exact_integers: false, reject_nan: true };
            for error in [allowed, allowed - 1, allowed + 1, allowed + 1000, allowed * 2]
                .into_iter()
                .filter(|error| *error > 0)
            {
                for (answer, output) in [error, -error].map(|error| (show(expected), show(expected + error)))
                {
                    let verdict = matches(answer.as_bytes(), output.as_bytes(), &tolerance);
                    assert_eq!(verdict, Some(error <= allowed), "{answer} {output} {tolerance:?}");
                }
            }
        }
    }
}
