//! The regular expressions that cases state.

use std::borrow::Cow;
use std::sync::Arc;

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Serialize;

/// A regular expression in which `^` and `$` match at each line.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<Regex>);

impl Pattern {
    pub fn new(text: &str) -> Result<Self, regex::Error> {
        RegexBuilder::new(text).multi_line(true).crlf(true).build().map(Arc::new).map(Self)
    }

    /// As a person typed it. The error says what to change.
    pub fn read(text: &str) -> Result<Self, String> {
        if text.contains('\u{8}') {
            return Err("in double quotes, \\b is a backspace; put the pattern in single quotes".into());
        }
        Self::new(text).map_err(|cause| {
            let cause = cause.to_string();
            let why = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{text}` is not a regular expression: {why}; to match one of ( ) [ ] . * + ? $ itself, put \\ before it")
        })
    }

    pub fn is_found_everywhere(&self) -> bool {
        [&b""[..], b"\x01", b"q 7"].iter().all(|any| self.is_found_in(any))
    }

    pub fn text(&self) -> &str {
        self.0.as_str()
    }

    pub fn end_in(&self, output: &[u8]) -> Option<usize> {
        self.0.find(output).map(|found| found.end())
    }

    pub fn groups(&self) -> usize {
        self.0.captures_len() - 1
    }

    pub fn first_group_in<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        Some(self.0.captures(text)?.iter().skip(1).flatten().next()?.as_bytes())
    }

    /// The first group of each match.
    pub fn groups_in<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
        let first = |found: Captures<'t>| found.iter().skip(1).flatten().next().map(|it| it.as_bytes());
        self.0.captures_iter(text).map(move |found| first(found).unwrap_or_default())
    }

    pub fn replace_in<'t>(&self, text: &'t [u8], replacement: &str) -> Cow<'t, [u8]> {
        self.0.replace_all(text, replacement.as_bytes())
    }

    pub fn is_found_in(&self, output: &[u8]) -> bool {
        self.0.is_match(output)
    }
}

impl Serialize for Pattern {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text().serialize(serializer)
    }
}
