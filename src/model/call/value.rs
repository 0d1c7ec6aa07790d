//! A value in any language, shown as a Python literal.

use std::fmt::{self, Display, Formatter, Write};

pub const DEEPEST: usize = 64;
/// In one call or result, at all levels together.
pub const MOST_ITEMS: usize = 500_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    /// In decimal with no leading zeros, so that any size is exact.
    Int(String),
    Float(f64),
    Str(String),
    Items(Sequence, Vec<Value>),
    Dict(Vec<(Value, Value)>),
    /// What no literal can say, described. It equals nothing.
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sequence {
    List,
    Tuple,
    Set,
    /// From a language that does not tell lists from tuples.
    Array,
}

impl Value {
    /// Whether it, or anything inside it, passes `test`.
    pub fn holds(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Items(_, items) => items.iter().any(|item| item.holds(test)),
                Self::Dict(pairs) => pairs.iter().any(|(key, value)| key.holds(test) || value.holds(test)),
                _ => false,
            }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Str(_) => "a string",
            Self::Items(Sequence::List | Sequence::Array, _) => "a list",
            Self::Items(Sequence::Tuple, _) => "a tuple",
            Self::Items(Sequence::Set, _) => "a set",
            Self::Dict(_) => "a dict",
            Self::Other(_) => "another kind of object",
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(is_so) => f.write_str(if *is_so { "True" } else { "False" }),
            Self::Int(digits) => f.write_str(digits),
            Self::Float(number) if number.is_nan() => f.write_str("nan"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Str(text) => quoted(f, text),
            Self::Items(Sequence::Set, items) if items.is_empty() => f.write_str("set()"),
            Self::Items(Sequence::Set, items) => listed(f, "{", items, "}"),
            Self::Items(Sequence::Tuple, items) => {
                listed(f, "(", items, if items.len() == 1 { ",)" } else { ")" })
            }
            Self::Items(_, items) => listed(f, "[", items, "]"),
            Self::Dict(pairs) => {
                listed(f, "{", pairs.iter().map(|(key, value)| format!("{key}: {value}")), "}")
            }
            Self::Other(what) => write!(f, "<{what}>"),
        }
    }
}

pub(super) fn listed(
    f: &mut Formatter,
    open: &str,
    items: impl IntoIterator<Item = impl Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

fn quoted(f: &mut Formatter, text: &str) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\\' => write!(f, "{}", c.escape_default()),
            _ if c == quote => write!(f, "\\{c}"),
            _ if c.is_control() => write!(f, "\\x{:02x}", c as u32),
            _ if crate::text::is_invisible(c) => write!(f, "\\u{:04x}", c as u32),
            _ => f.write_char(c),
        }?;
    }
    f.write_char(quote)
}
