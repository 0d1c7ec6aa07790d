//! The kinds of value in `judge.toml`. Each is checked as it is read, so that errors point at it.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::model::error::Error;
use crate::model::verdict::Verdict;
use crate::text::units::{Bytes, parse_time};

/// A value and where it stands in the file.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub struct At<T>(toml::Spanned<T>);

impl<T> At<T> {
    pub fn on_command_line(value: T) -> Self {
        Self(toml::Spanned::new(usize::MAX..usize::MAX, value))
    }

    pub fn is_on_command_line(&self) -> bool {
        self.span().start == usize::MAX
    }

    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A string, a number as a string, or a list of strings.
enum Loose {
    One(String),
    Many(Vec<String>),
}

impl Loose {
    fn one(self) -> Result<String, String> {
        match self {
            Self::One(text) => Ok(text),
            Self::Many(_) => Err("expected one value, not a list".into()),
        }
    }

    fn many(self) -> Vec<String> {
        match self {
            Self::One(text) => vec![text],
            Self::Many(texts) => texts,
        }
    }
}

struct LooseVisitor<T>(&'static str, fn(Loose) -> Result<T, String>);

impl<'de, T> Visitor<'de> for LooseVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.1(Loose::One(text.into())).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        self.1(Loose::Many(Vec::deserialize(de::value::SeqAccessDeserializer::new(items))?))
            .map_err(de::Error::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, _: A) -> Result<T, A::Error> {
        Err(de::Error::custom(format!(
            "expected {}; a key with a dot in it needs quotes, as in \"greedy.py\"",
            self.0
        )))
    }
}

macro_rules! value {
    ($name:ident($inner:ty), $expected:literal, $schema:tt, $read:expr) => {
        #[derive(Clone, Debug)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(LooseVisitor::<$inner>($expected, $read)).map(Self)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                let mut schema = json_schema!($schema);
                schema.insert("description".into(), $expected.into());
                schema
            }
        }
    };
}

fn number(value: Loose, range: std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let text = value.one()?;
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("`{text}` is not a number from {} to {}", range.start(), range.end()))
}

value!(Time(Duration), "a time such as \"2s\", or a number of seconds", {"type": ["string", "number"]}, |value| parse_time(&value.one()?));
value!(Text(String), "text in quotes", {"type": "string"}, Loose::one);
value!(Size(Bytes), "a size such as \"256MiB\"", {"type": "string"}, |value| value.one()?.parse());
value!(Amount(f64), "a number that is not negative", {"type": "number", "minimum": 0}, |value| number(value, 0.0..=1e9));
value!(Factor(f64), "a positive number", {"type": "number", "exclusiveMinimum": 0}, |value| number(value, 0.001..=1e6));
value!(List(Vec<String>), "a string or a list of strings", {"type": ["string", "array"], "items": {"type": "string"}}, |value| Ok(value.many()));
value!(Words(Vec<String>), "a command line, as a string or a list", {"type": ["string", "array"], "items": {"type": "string"}}, |value| match value {
    Loose::One(line) => shlex::split(&line).ok_or_else(|| "a quote is not closed".into()),
    Loose::Many(words) => Ok(words),
});
value!(Verdicts(Vec<Verdict>), "a verdict such as \"WA\", or a list of them", {"type": ["string", "array"], "items": {"type": "string"}}, |value| {
    let verdicts: Vec<Verdict> = value.many().iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
    if verdicts.is_empty() { Err("name at least one verdict".into()) } else { Ok(verdicts) }
});

/// The most characters shown on each side of where the mistake starts.
const CONTEXT: usize = 200;

/// `FILE:LINE:COLUMN: message`, then the first line of `span`, underlined. Any span is accepted.
pub fn point_at(file: &str, text: &str, span: Range<usize>, message: &str) -> Error {
    let start = (0..=span.start.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let (earlier, later) = text.split_at(start);
    let before = earlier.rsplit('\n').next().unwrap_or_default();
    let (number, column) = (earlier.matches('\n').count() + 1, before.chars().count());

    // The renderer trims a line by its width, which sets no bound on characters that have none.
    let before: String = before.chars().skip(column.saturating_sub(CONTEXT)).collect();
    let after: String = later.lines().next().unwrap_or_default().chars().take(CONTEXT).collect();
    let marked =
        after.char_indices().map(|(at, _)| at).find(|&at| start + at >= span.end).unwrap_or(after.len());
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked);
    let snippet = Snippet::source(format!("{before}{after}\n")).line_start(number).annotation(mark);
    let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
    Error::Usage(format!("{file}:{number}:{}: {message}\n{shown}", column + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_span_is_shown_without_control_characters() {
        for text in ["", "\n", "a = “한글”\r\n\tb\u{301}\x1b[2J\n\n", "x\r"] {
            for (start, end) in
                (0..text.len() + 3).flat_map(|start| (0..text.len() + 3).map(move |end| (start, end)))
            {
                let shown = point_at("f", text, start..end, "bad").to_string();
                assert!(shown.starts_with("f:") && shown.contains('^'), "{shown}");
                assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
            }
        }
    }

    #[test]
    fn a_long_line_is_cut_around_the_mistake() {
        for filler in ["x", " ", "한", "\u{301}", "\t"] {
            let side = filler.repeat(50_000);
            let (text, start) = (format!("\n{side}wrong{side}"), side.len() + 1);
            let shown = point_at("f", &text, start..start + 5, "bad").to_string();
            assert!(shown.starts_with("f:2:50001: bad\n") && shown.contains("wrong"), "{shown}");
            assert!(shown.contains(" ^^^^^") && shown.len() < 2000, "{shown}");
            assert!(point_at("f", &text, 1..text.len(), "bad").to_string().len() < 2000);
        }
    }
}
