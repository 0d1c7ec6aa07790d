//! The `json` checker: equal values, whatever their spacing and the order of their keys.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt;
use std::io::{self, Read};

use serde::de::{self, Deserializer, IgnoredAny};
use serde_json::value::RawValue;

use super::difference::Difference;
use super::numbers;
use crate::model::judging::Comparison;
use crate::text::excerpt;
use crate::text::units::Bytes;

const LARGEST: Bytes = Bytes::mib(64);
const DEEPEST: usize = 512;

fn past_limit(what: impl fmt::Display) -> io::Error {
    let why =
        format!("the answer is {what}, which is the limit of the `json` checker; use kind = \"tokens\"");
    io::Error::new(io::ErrorKind::Unsupported, why)
}

pub fn read_answer(answer: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match answer.take(LARGEST.0 + 1).read_to_end(&mut bytes)? as u64 > LARGEST.0 {
        true => Err(past_limit(format_args!("larger than {LARGEST}"))),
        false => Ok(bytes),
    }
}

/// The first `most` of the values that follow each other in a text. Reading one takes no recursion.
pub fn values(text: &[u8], most: usize) -> serde_json::Result<Vec<&RawValue>> {
    serde_json::Deserializer::from_slice(text).into_iter().take(most).collect()
}

pub fn is_meant_as_json(answer: &[u8]) -> bool {
    matches!(answer.trim_ascii(), [b'{', .., b'}'] | [b'[', .., b']'])
}

/// Against a broken answer, only the same bytes are known to be right, and nothing is known to be wrong.
pub fn unless_identical(
    answer: &[u8],
    fault: &serde_json::Error,
    output: &mut dyn Read,
) -> io::Result<Option<Difference>> {
    if read_answer(output).is_ok_and(|printed| printed.trim_ascii() == answer.trim_ascii()) {
        return Ok(None);
    }
    let why = format!(
        "the answer is not JSON: {fault}; `NaN` and `Infinity` are not, and a mask must leave JSON, so put `0` in place of a number, not a word"
    );
    Err(io::Error::new(io::ErrorKind::Unsupported, why))
}

pub fn first_difference(
    how: &Comparison,
    wanted: &[&RawValue],
    output: &mut dyn Read,
) -> io::Result<Option<Difference>> {
    let mut printed = Vec::new();
    // Indentation can make a right output several times the size of its answer.
    if output.take(LARGEST.0 * 4 + 1).read_to_end(&mut printed)? as u64 > LARGEST.0 * 4 {
        return Ok(Some(Difference::plain(&format!("the output is larger than {}", Bytes(LARGEST.0 * 4)))));
    }
    let got = match values(&printed, wanted.len() + 1) {
        Ok(got) => got,
        Err(cause) => {
            let diff = super::as_added_lines(&printed, 400, 6);
            return Ok(Some(Difference {
                diff,
                ..Difference::plain(&format!("the output is not JSON: {cause}"))
            }));
        }
    };
    for at in 0..wanted.len().max(got.len()) {
        let mut path = Vec::from_iter((wanted.len() > 1 || at > 0).then(|| format!("value {} ", at + 1)));
        if let Some(why) = mismatch(how, [wanted.get(at).copied(), got.get(at).copied()], &mut path)? {
            let place = excerpt(path.concat().as_bytes(), 200, 1);
            return Ok(Some(Difference::plain(&if place.is_empty() {
                why
            } else {
                format!("at {place}: {why}")
            })));
        }
    }
    Ok(None)
}

/// Where there is one, `path` is left at it.
fn mismatch(
    how: &Comparison,
    pair: [Option<&RawValue>; 2],
    path: &mut Vec<String>,
) -> io::Result<Option<String>> {
    let shown = |value: Option<&RawValue>| {
        let start = |value: &RawValue| excerpt(value.get().as_bytes(), 400, 400);
        let line = value.map(|value| start(value).lines().map(str::trim).collect::<Vec<_>>().join(" "));
        line.map_or("nothing".into(), |line| format!("`{}`", excerpt(line.as_bytes(), 60, 1)))
    };
    let unlike = || Ok(Some(format!("expected {}, got {}", shown(pair[0]), shown(pair[1]))));
    let [Some(wanted), Some(got)] = pair else { return unlike() };
    let [a, b] = [wanted, got].map(|value| value.get().as_bytes());
    match (a[0], b[0]) {
        _ if a == b || without_spacing(a).eq(without_spacing(b)) => return Ok(None),
        (b'[', b'[') | (b'{', b'{') if path.len() >= DEEPEST => {
            return Err(past_limit(format_args!("nested more than {DEEPEST} deep")));
        }
        (b'[', b'[') | (b'{', b'{') => {}
        (b'"', b'"') if text_of(wanted) == text_of(got) => return Ok(None),
        (b'-' | b'0'..=b'9', b'-' | b'0'..=b'9') if numbers::is_same(a, b, how.tolerance.as_ref()) => {
            return Ok(None);
        }
        _ => return unlike(),
    }
    let wanted = Members::of(wanted, usize::MAX)?;
    let got = Members::of(got, wanted.len() + 1)?;
    let extra = got.keys().filter(|place| !wanted.contains_key(place));
    // An output with too many members is only partly read, so one that seems to be missing may not be.
    let (first, then) =
        if got.len() > wanted.len() && a[0] == b'{' { (Some(extra), None) } else { (None, Some(extra)) };
    for place in first.into_iter().flatten().chain(wanted.keys()).chain(then.into_iter().flatten()) {
        path.push(match place {
            (None, index) => format!("[{index}]"),
            (Some(key), 0) => format!(".{key}"),
            (Some(key), _) => format!(".{key} (repeated)"),
        });
        if let Some(why) = mismatch(how, [wanted.get(place).copied(), got.get(place).copied()], path)? {
            return Ok(Some(why));
        }
        path.pop();
    }
    Ok(None)
}

fn without_spacing(json: &[u8]) -> impl Iterator<Item = &u8> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    json.iter().filter(move |&&byte| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    })
}

/// Half a surrogate pair is no text, so such a string is told by its bytes.
fn text_of(string: &RawValue) -> String {
    let as_bytes = |_| serde_json::from_str::<CString>(string.get()).map(|bytes| format!("{bytes:?}"));
    serde_json::from_str(string.get()).or_else(as_bytes).unwrap_or_else(|_| string.get().into())
}

/// An item's index, or a key with the number of times that it has come before.
type Place = (Option<String>, usize);

/// Reads at most this many members of an array or an object.
struct Members(usize);

impl Members {
    fn of(value: &RawValue, most: usize) -> serde_json::Result<BTreeMap<Place, &RawValue>> {
        serde_json::Deserializer::from_str(value.get()).deserialize_any(Self(most))
    }
}

impl<'a> de::Visitor<'a> for Members {
    type Value = BTreeMap<Place, &'a RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: de::SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while members.len() < self.0
            && let Some(item) = items.next_element()?
        {
            members.push(((None, members.len()), item));
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(members.into_iter().collect())
    }

    fn visit_map<A: de::MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut members = Self::Value::new();
        while let Some((key, value)) = entries.next_entry::<&RawValue, &RawValue>()? {
            if members.len() < self.0 {
                let key = Some(text_of(key));
                let earlier = members.range((key.clone(), 0)..=(key.clone(), usize::MAX)).next_back();
                members.insert((key, earlier.map_or(0, |(place, _)| place.1 + 1)), value);
            }
        }
        Ok(members)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use serde_json::{Value, json};

    use crate::checker::Comparer;
    use crate::model::judging::Comparison;

    fn compared(answer: &str, output: &str) -> std::io::Result<Option<String>> {
        let how = Comparison { is_json: true, ..Comparison::default() };
        let found =
            Comparer::default().first_difference(&how, &mut answer.as_bytes(), &mut output.as_bytes())?;
        Ok(found.map(|found| found.message))
    }

    fn made_up(random: &mut ChaCha8Rng, depth: u32) -> Value {
        match random.random_range(0..if depth == 0 { 3 } else { 5 }) {
            0 => json!(random.random_range(0..2)),
            1 => json!(["1", "é"][random.random_range(0..2)]),
            2 => Value::Null,
            3 => (0..random.random_range(0..3)).map(|_| made_up(random, depth - 1)).collect(),
            _ => (0..random.random_range(0..3))
                .map(|_| (["a", "b"][random.random_range(0..2)], made_up(random, depth - 1)))
                .collect(),
        }
    }

    #[test]
    fn two_texts_pass_exactly_when_their_values_are_equal() {
        let (mut random, mut equal) = (ChaCha8Rng::seed_from_u64(1), 0);
        for _ in 0..5000 {
            let (a, b) = (made_up(&mut random, 2), made_up(&mut random, 2));
            let output =
                format!("{b:#}").replace('é', "\\u00e9").replace('0', "0.0e3").replace("u0.0e30.0e3", "u00");
            assert_eq!(compared(&a.to_string(), &output).unwrap().is_none(), a == b, "{a} {output}");
            equal += usize::from(a == b);
        }
        assert!(equal > 200, "{equal}");
    }

    #[test]
    fn a_difference_is_named_by_its_place() {
        for (answer, output, message) in [
            (r#"{"a":[1,2],"b":10}"#, r#"{"b":1e1,"a":[1.0,2]}"#, None),
            (r#"{"a":[1,2]}"#, r#"{"a":[1,3]}"#, Some("at .a[1]: expected `2`, got `3`")),
            (r#"{"a":1}"#, r#"{"x":0,"y":0,"a":1}"#, Some("at .x: expected nothing, got `0`")),
            (r#"{"a":1}"#, r#"{"a":1,"a":1}"#, Some("at .a (repeated): expected nothing, got `1`")),
            (
                "9007199254740993",
                "9007199254740992",
                Some("expected `9007199254740993`, got `9007199254740992`"),
            ),
            ("1", "1e99999999999999999999", Some("expected `1`, got `1e99999999999999999999`")),
            ("1e9999999999", "1e9999999998", Some("expected `1e9999999999`, got `1e9999999998`")),
            (r#"{"t": TIME}"#, "{\"t\": TIME}\n", None),
            ("1", "1 2", Some("at value 2: expected nothing, got `2`")),
            ("no such key", "no  such key", None),
        ] {
            assert_eq!(compared(answer, output).unwrap().as_deref(), message);
        }
    }

    #[test]
    fn an_answer_that_a_mask_broke_decides_nothing() {
        let error = compared(r#"{"t": TIME, "s": "a b"}"#, r#"{"t": TIME, "s": "a  b"}"#).unwrap_err();
        assert!(error.to_string().contains("a mask must leave JSON"));
    }

    #[test]
    fn deep_nesting_is_wrong_or_past_the_limit() {
        let nested = |inside: &str| format!("{}{inside}{}", "[".repeat(20_000), "]".repeat(20_000));
        assert!(compared("[[1]]", &nested("1")).unwrap().is_some());
        assert!(compared(&nested("1"), &nested("1.0")).unwrap_err().to_string().contains("512 deep"));
    }
}
