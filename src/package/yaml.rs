//! A package's YAML files, with every value as its author wrote it.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::model::error::{Blame, Result};
use crate::text::{read_text, with_constants};

/// A missing or empty file has every default.
pub fn read_yaml<T: DeserializeOwned + Default>(path: &Path, constants: &[(String, String)]) -> Result<T> {
    if !path.exists() {
        return Ok(T::default());
    }
    let text = spelling_kept(&with_constants(&read_text(path).or_bad_file(path)?, constants));
    serde_saphyr::from_str::<Option<T>>(&text).map(Option::unwrap_or_default).or_bad_file(path)
}

/// Below the keys that hold text, quotes `n`, `007` and `1e9`, which would otherwise reach a program
/// as `false`, `7.0` and `1000000000.0`.
fn spelling_kept(text: &str) -> String {
    let would_change = |word: &str| match serde_saphyr::from_str::<Value>(word) {
        Ok(Value::String(_) | Value::Null | Value::Array(_) | Value::Object(_)) => false,
        Ok(value) => scalar(&value) != word,
        Err(_) => word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)),
    };
    let (mut kept, mut copied) = (String::new(), 0);
    // The depth of the key whose value is being read, if that holds text.
    let (mut depth, mut text_key) = (0, None);
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => depth += 1,
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => depth -= 1,
            Event::Scalar { value, .. } if text_key.is_none() => {
                text_key = ["args", "flags", "constants", "message"]
                    .iter()
                    .any(|key| value.ends_with(key))
                    .then_some(depth);
                continue;
            }
            Event::Scalar { style: ScalarStyle::Plain { .. }, .. } => {
                if let Some(range) = span.byte_range()
                    && let (Some(before), Some(word)) =
                        (text.get(copied..range.start), text.get(range.clone()))
                    && would_change(word)
                {
                    kept.extend([before, "'", word, "'"]);
                    copied = range.end;
                }
            }
            Event::Scalar { .. } | Event::Alias { .. } => {}
            _ => continue,
        }
        text_key = text_key.filter(|&key| depth > key);
    }
    kept + &text[copied..]
}

/// A string split on whitespace, or a list as it is.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => text.split_whitespace().map(str::to_owned).collect(),
        Value::Array(items) => items.iter().map(scalar).collect(),
        other => vec![other.to_string()],
    }
}

pub fn scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
