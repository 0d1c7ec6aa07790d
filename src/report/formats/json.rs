//! The results document as JSON, written and read.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use crate::model::error::{Blame, Result, refuse};
use crate::results::document::{Document, SCHEMA};
use crate::text::without_bom;

/// Puts each item of a list on its own line, and escapes all that a terminal or a CI log would act on.
struct Inert {
    /// Also escapes `<`, the one character that can end a script element or change how it is read.
    in_page: bool,
}

impl Formatter for Inert {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"\n" } else { b",\n" })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut written = 0;
        for (at, c) in text.char_indices() {
            let rest = &text[at..];
            if matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
                || rest.starts_with("##[")
                || (self.in_page && c == '<')
            {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
                written = at + c.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

pub fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Inert { in_page: false }))?;
    writeln!(out)
}

/// Writes JSON that is safe inside a `<script>` element.
pub fn embed(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert { in_page: true }))?)
}

pub fn read(path: &Path) -> Result<Document> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }
    let open = || File::open(path).map(|file| BufReader::new(without_bom(file))).or_bad_file(path);
    let not_ours = |cause| format!("not a results document ({cause}); write one with --report json=PATH");
    let document = serde_json::from_reader::<_, Document>(open()?);
    // A newer document may not parse at all, and its version is then the better explanation.
    let version = match &document {
        Ok(document) => Some(document.schema),
        Err(_) if path.is_file() => {
            serde_json::from_reader::<_, Version>(open()?).ok().map(|version| version.schema)
        }
        Err(_) => None,
    };
    if let Some(version) = version.filter(|version| *version != SCHEMA) {
        refuse!(
            "{}: has schema {version}, and this judge reads schema {SCHEMA}; upgrade the judge",
            path.display()
        );
    }
    document.map_err(not_ours).or_bad_file(path)
}
