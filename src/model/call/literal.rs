//! Reading calls and values that are written as Python literals.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use super::value::{DEEPEST, MOST_ITEMS, Sequence, Value, listed};
use crate::text::units::Bytes;

pub const LONGEST_LITERAL: Bytes = Bytes::mib(4);

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: String,
    pub arguments: Vec<Value>,
    pub keywords: Vec<(String, Value)>,
}

/// How a call ends. A case's answer is one of these, written out.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Returns(Value),
    /// The error's own class first, and then every other name that it answers to.
    Raises(Vec<String>),
}

impl FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut reader = Reader::new(text)?;
        let value = reader.value(0)?;
        reader.end().map(|()| value)
    }
}

impl FromStr for Call {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut reader = Reader::new(text)?;
        let function = reader.name().to_owned();
        if function.is_empty() || !reader.eat("(") {
            return Err("write the function's name and its arguments, such as add(1, 2)".into());
        }
        let mut call = Self { function, arguments: Vec::new(), keywords: Vec::new() };
        let mut seen = HashSet::new();
        for (keyword, value) in reader.until(")", |reader| Ok((reader.keyword(), reader.value(0)?)))? {
            match keyword {
                Some(name) if !seen.insert(name) => {
                    return Err(format!("`{name}=` is there twice; remove one"));
                }
                Some(name) => call.keywords.push((name.into(), value)),
                None if seen.is_empty() => call.arguments.push(value),
                None => return Err("put the keyword arguments last".into()),
            }
        }
        reader.end().map(|()| call)
    }
}

impl FromStr for Ending {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("raises ") {
            Some(names) => Ok(Self::Raises(names.split_whitespace().map(str::to_owned).collect())),
            None => text.parse().map(Self::Returns),
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let keywords = self.keywords.iter().map(|(name, value)| format!("{name}={value}"));
        listed(
            f,
            &format!("{}(", self.function),
            self.arguments.iter().map(Value::to_string).chain(keywords),
            ")",
        )
    }
}

impl Display for Ending {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Returns(value) => value.fmt(f),
            Self::Raises(names) => write!(f, "raises {}", names.join(" ")),
        }
    }
}

pub(super) struct Reader<'a> {
    pub rest: &'a str,
    items: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Result<Self, String> {
        if text.len() as u64 > LONGEST_LITERAL.0 {
            return Err(format!("it is longer than the limit of {LONGEST_LITERAL}"));
        }
        Ok(Self { rest: text, items: 0 })
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    pub fn expected(&self, what: &str) -> String {
        match self.rest.trim_start() {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at `{}`", String::from_iter(rest.chars().take(20))),
        }
    }

    pub fn end(&self) -> Result<(), String> {
        if self.rest.trim().is_empty() { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    /// Empty where there is none.
    pub fn name(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        self.take(if self.rest.starts_with(char::is_numeric) { 0 } else { end })
    }

    /// A name and `=`, if they come next.
    fn keyword(&mut self) -> Option<&'a str> {
        let (start, name) = (self.rest, self.name());
        if !name.is_empty() && self.eat("=") {
            return Some(name);
        }
        self.rest = start;
        None
    }

    /// Items with commas between them.
    pub fn until<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.rest.starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn value(&mut self, depth: usize) -> Result<Value, String> {
        self.items += 1;
        if depth > DEEPEST || self.items > MOST_ITEMS {
            return Err(format!("the limits are {MOST_ITEMS} items and {DEEPEST} levels of nesting"));
        }
        let inner = |reader: &mut Self| reader.value(depth + 1);
        if self.eat("[") {
            Ok(Value::Items(Sequence::List, self.until("]", inner)?))
        } else if self.eat("(") {
            let start = self.rest;
            let mut items = self.until(")", inner)?;
            let has_comma = start[..start.len() - self.rest.len() - 1].trim_end().ends_with(',');
            Ok(if items.len() == 1 && !has_comma {
                items.remove(0)
            } else {
                Value::Items(Sequence::Tuple, items)
            })
        } else if self.eat("{") {
            self.braces(depth + 1)
        } else if self.rest.starts_with(['\'', '"']) {
            self.string().map(Value::Str)
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            self.number()
        } else {
            self.word()
        }
    }

    fn word(&mut self) -> Result<Value, String> {
        match self.name() {
            "None" => Ok(Value::None),
            "True" => Ok(Value::Bool(true)),
            "False" => Ok(Value::Bool(false)),
            "inf" => Ok(Value::Float(f64::INFINITY)),
            "nan" => Ok(Value::Float(f64::NAN)),
            "set" if self.eat("(") && self.eat(")") => Ok(Value::Items(Sequence::Set, Vec::new())),
            "float" => Err("write a float as 1.5, inf, -inf or nan".into()),
            "true" | "false" | "null" | "none" => {
                Err("write True, False and None as Python does, for every language".into())
            }
            "" if self.rest.starts_with(['“', '‘']) => {
                Err("use straight quotation marks, ' or \"".into())
            }
            "" => Err(self.expected("a value")),
            name => Err(format!(
                "`{name}` is not a literal; a string needs quotation marks of its own, as in \"'{name}'\""
            )),
        }
    }

    fn braces(&mut self, depth: usize) -> Result<Value, String> {
        let entries = self.until("}", |reader| {
            let key = reader.value(depth)?;
            Ok((key, reader.eat(":").then(|| reader.value(depth)).transpose()?))
        })?;
        let can_change =
            |part: &Value| matches!(part, Value::Dict(_) | Value::Items(Sequence::List | Sequence::Set, _));
        let mut seen = HashSet::new();
        for (key, _) in &entries {
            if key.holds(&can_change) {
                return Err("a key or a set's member cannot hold a list, set or dict; use a tuple".into());
            } else if !seen.insert(key.to_string()) {
                return Err(format!("{key} is there twice; remove one"));
            }
        }
        if !entries.is_empty() && entries.iter().all(|entry| entry.1.is_none()) {
            return Ok(Value::Items(Sequence::Set, entries.into_iter().map(|entry| entry.0).collect()));
        }
        let pairs: Option<_> = entries.into_iter().map(|(key, value)| Some((key, value?))).collect();
        pairs.map(Value::Dict).ok_or_else(|| "every key of a dict needs `:` and a value".into())
    }

    fn number(&mut self) -> Result<Value, String> {
        let is_negative = !self.eat("+") && self.eat("-");
        self.rest = self.rest.trim_start();
        let is_part = |(at, c): &(usize, char)| {
            c.is_ascii_alphanumeric()
                || "._".contains(*c)
                || ("+-".contains(*c) && self.rest[..*at].ends_with(['e', 'E']))
        };
        let written = self.take(self.rest.char_indices().take_while(is_part).count());
        let plain = written.replace('_', "").to_lowercase();
        let in_base = |(prefix, base)| u128::from_str_radix(plain.strip_prefix(prefix)?, base).ok();
        let decimal = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find_map(in_base)
            .map_or(plain.clone(), |number| number.to_string());
        if !decimal.is_empty() && decimal.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Value::Int(match decimal.trim_start_matches('0') {
                "" => "0".into(),
                digits => [if is_negative { "-" } else { "" }, digits].concat(),
            }));
        }
        let number: f64 = decimal.parse().map_err(|_| format!("`{written}` is not a number"))?;
        Ok(Value::Float(if is_negative { -number } else { number }))
    }

    fn string(&mut self) -> Result<String, String> {
        let (mut chars, mut text) = (self.rest.chars(), String::new());
        let (quote, unclosed) = (chars.next(), "a string has no closing quotation mark");
        loop {
            match chars.next().ok_or(unclosed)? {
                c if Some(c) == quote => break,
                '\\' => {
                    let mark = chars.next().ok_or(unclosed)?;
                    let is_before_digit = chars.as_str().starts_with(char::is_numeric);
                    let mut coded = |length| {
                        let digits = String::from_iter(chars.by_ref().take(length));
                        let code = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                        code.ok_or_else(|| format!("`\\{mark}{digits}` is not a character"))
                    };
                    text.push(match mark {
                        'n' => '\n',
                        'r' => '\r',
                        't' => '\t',
                        '0' if !is_before_digit => '\0',
                        'x' => coded(2)?,
                        'u' => coded(4)?,
                        'U' => coded(8)?,
                        '\\' | '\'' | '"' => mark,
                        _ => return Err(format!("`\\{mark}` is not an escape; write `\\\\` for a backslash, or a code such as `\\x07`")),
                    });
                }
                c => text.push(c),
            }
        }
        self.rest = chars.as_str();
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn text(random: &mut ChaCha8Rng, from: &str, most: usize) -> String {
        let from = Vec::from_iter(from.chars());
        (0..random.random_range(0..most)).map(|_| from[random.random_range(0..from.len())]).collect()
    }

    fn any(random: &mut ChaCha8Rng, depth: usize) -> Value {
        let keys = (0..random.random_range(0..4)).map(|key: u8| Value::Int(key.to_string()));
        match random.random_range(0..if depth == 0 { 5 } else { 9 }) {
            0 => Value::None,
            1 => Value::Bool(random.random()),
            2 => Value::Int(format!("-7{}", text(random, "0123456789", 60))),
            3 => Value::Float(
                Some(f64::from_bits(random.random()))
                    .filter(|number| !number.is_nan())
                    .unwrap_or(f64::NEG_INFINITY),
            ),
            4 => Value::Str(text(random, "a'\"\\\n\0\u{7f}\u{a0}é😀,)]", 8)),
            5 => Value::Items(Sequence::List, keys.map(|_| any(random, depth - 1)).collect()),
            6 => Value::Items(Sequence::Tuple, keys.map(|_| any(random, depth - 1)).collect()),
            7 => Value::Items(Sequence::Set, keys.collect()),
            _ => Value::Dict(keys.map(|key| (key, any(random, depth - 1))).collect()),
        }
    }

    #[test]
    fn what_is_printed_reads_back_and_no_text_panics() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..5000 {
            let value = any(&mut random, 3);
            assert_eq!(value.to_string().parse(), Ok(value));
            if let Ok(value) = text(&mut random, "[](){},:'\\x01.e-_ é", 8).parse::<Value>() {
                assert_eq!(value.to_string().parse(), Ok(value));
            }
        }
    }

    #[test]
    fn spellings_and_limits() {
        let call: Call = "f( -0,1_000, 0xff, (1), (1,), 1e3, \"a\\x41\", )".parse().unwrap();
        assert_eq!(call.to_string(), "f(0, 1000, 255, 1, (1,), 1000.0, 'aA')");
        for (text, why) in
            [("[".repeat(100_000), "levels"), (format!("[{}]", "1,".repeat(MOST_ITEMS)), "items")]
        {
            assert!(text.parse::<Value>().unwrap_err().contains(why));
        }
    }
}
