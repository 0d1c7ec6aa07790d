//! Calls that are made up from a signature, and simpler versions of a call.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Call, Sequence, Signature, Type, Value};

/// Of one value, so that it stays within the limits of a literal.
const MOST_ITEMS: u64 = 100_000;

impl Signature {
    /// With lists and strings of up to `size` items, and numbers about as large. The error is a type that it cannot make.
    pub fn made_up(&self, seed: u64, size: u64) -> Result<Call, String> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // Of four numbers, so many are negative.
        let negative = [0, 0, 2, 4][random.random_range(0..4)];
        let arguments = self
            .parameters
            .iter()
            .map(|(_, kind)| made_up(kind, size.min(MOST_ITEMS), negative, &mut random));
        Ok(Call {
            function: self.name.clone(),
            arguments: arguments.collect::<Result<_, _>>()?,
            keywords: Vec::new(),
        })
    }
}

fn made_up(kind: &Type, size: u64, negative: u32, random: &mut ChaCha8Rng) -> Result<Value, String> {
    let length = if random.random_ratio(1, 4) { random.random_range(0..=size) } else { size };
    let number =
        random.random_range(0..=size as i64 + 1) * if random.random_ratio(negative, 4) { -1 } else { 1 };
    Ok(match kind {
        Type::Int | Type::Int32 => Value::Int(number.to_string()),
        Type::Float => Value::Float(number as f64 + f64::from(random.random_range(0..4)) / 4.0),
        Type::Bool => Value::Bool(random.random()),
        // Few letters, so that they repeat.
        Type::Str => {
            Value::Str((0..length).map(|_| char::from(b"aaabbcAB z1"[random.random_range(0..11)])).collect())
        }
        Type::List(item) => {
            let is_nested = matches!(**item, Type::List(_) | Type::Str);
            let (length, size) =
                if is_nested { (length.min(size.isqrt() + 1), size.isqrt()) } else { (length, size) };
            Value::Items(
                Sequence::List,
                (0..length).map(|_| made_up(item, size, negative, random)).collect::<Result<_, _>>()?,
            )
        }
        Type::Untyped(written) => return Err(written.clone()),
    })
}

type Versions<T> = Box<dyn Iterator<Item = T> + Send>;

impl Call {
    /// Each has the same types, and is strictly simpler.
    pub fn simpler(self) -> impl Iterator<Item = Self> + Send {
        with_one_simpler(self.arguments).map(move |arguments| Self {
            function: self.function.clone(),
            arguments,
            keywords: self.keywords.clone(),
        })
    }
}

fn with_one_simpler(items: Vec<Value>) -> Versions<Vec<Value>> {
    let items = std::sync::Arc::new(items);
    Box::new((0..items.len()).flat_map(move |at| {
        let items = items.clone();
        simpler(items[at].clone()).map(move |item| [&items[..at], &[item], &items[at + 1..]].concat())
    }))
}

/// Without each half, then each quarter, and so on.
fn shorter<T: Clone + Send + 'static>(items: Vec<T>) -> impl Iterator<Item = Vec<T>> + Send {
    let length = items.len();
    let sizes = std::iter::successors(Some(length), |size| Some(size / 2)).take_while(|&size| size > 0);
    let cuts = sizes
        .flat_map(move |size| (0..length).step_by(size).map(move |start| (start, length.min(start + size))));
    cuts.map(move |(start, end)| [&items[..start], &items[end..]].concat())
}

fn simpler(value: Value) -> Versions<Value> {
    match value {
        Value::Bool(true) => Box::new([Value::Bool(false)].into_iter()),
        Value::Int(digits) => {
            let nearer = digits
                .parse::<i128>()
                .map_or(vec![0], |n| vec![0, n.signum(), n / 2, n - n / 16, n - n.signum()]);
            let mut nearer = Vec::from_iter(nearer.iter().map(i128::to_string).filter(|it| *it != digits));
            nearer.dedup();
            Box::new(nearer.into_iter().map(Value::Int))
        }
        Value::Float(number) => Box::new(
            [0.0, (number / 2.0).trunc(), number.trunc()]
                .into_iter()
                .filter(move |it| it.abs() < number.abs())
                .map(Value::Float),
        ),
        Value::Str(text) => {
            Box::new(shorter(text.chars().collect()).map(|letters| Value::Str(letters.into_iter().collect())))
        }
        // The length of a tuple is part of its type, and a set's items must stay apart.
        Value::Items(Sequence::Tuple, items) => {
            Box::new(with_one_simpler(items).map(|items| Value::Items(Sequence::Tuple, items)))
        }
        Value::Items(Sequence::Set, items) => {
            Box::new(shorter(items).map(|items| Value::Items(Sequence::Set, items)))
        }
        Value::Items(kind, items) => Box::new(
            shorter(items.clone()).chain(with_one_simpler(items)).map(move |items| Value::Items(kind, items)),
        ),
        Value::Dict(pairs) => {
            let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
            let changed =
                with_one_simpler(values).map(move |values| keys.iter().cloned().zip(values).collect());
            Box::new(shorter(pairs).chain(changed).map(Value::Dict))
        }
        _ => Box::new(std::iter::empty()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_calls_fit_and_shrink_to_the_simplest() {
        let signature: Signature = "f(a: list[list[int]], b: str, c: float, d: bool) -> int".parse().unwrap();
        for seed in 0..200 {
            let mut call = signature.made_up(seed, seed % 30).unwrap();
            assert_eq!(call.to_string().parse(), signature.fit(&call));
            while let Some(next) = call.clone().simpler().take(5).last() {
                call = signature.fit(&next).unwrap();
            }
            assert_eq!(call.to_string().replace(['"', '\'', '-'], ""), "f([], , 0.0, False)");
        }
    }
}
