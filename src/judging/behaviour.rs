//! All that the reference did on a `like_reference` case, as one answer.

use std::collections::BTreeMap;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use crate::run::{FileState, Observation};
use crate::text::excerpt;

pub struct Behaviour<'a> {
    pub exit: i32,
    pub output: &'a [u8],
    /// The start of it, to show beside a failure.
    stderr: String,
    /// The files that it wrote or changed, and with `None` those of its case that it removed.
    pub files: BTreeMap<String, Option<&'a [u8]>>,
}

/// The stored form is this line of JSON, then each file, then the output.
#[derive(Serialize, Deserialize)]
struct Heading(i32, BTreeMap<String, Option<usize>>, String);

impl<'a> Behaviour<'a> {
    pub fn encode(exit: i32, seen: &Observation) -> io::Result<Vec<u8>> {
        let (mut sizes, mut contents) = (BTreeMap::new(), Vec::new());
        for (name, state) in &seen.files {
            let content = if let FileState::Written(content) = state { Some(content.data()) } else { None };
            sizes.insert(name.clone(), content.map(|it| it.open()?.read_to_end(&mut contents)).transpose()?);
        }
        Ok([
            &serde_json::to_vec(&Heading(exit, sizes, excerpt(&seen.stderr, 600, 6)))?[..],
            b"\n",
            &contents,
            &seen.stdout.bytes()?,
        ]
        .concat())
    }

    pub fn decode(record: &'a [u8]) -> io::Result<Self> {
        let damaged = || io::Error::other("the reference's stored answer is damaged; clear the cache");
        let end = memchr::memchr(b'\n', record).ok_or_else(damaged)?;
        let (Heading(exit, sizes, stderr), mut rest) =
            (serde_json::from_slice(&record[..end])?, &record[end + 1..]);
        let mut files = BTreeMap::new();
        for (name, size) in sizes {
            files.insert(name, size.map(|size| rest.split_off(..size).ok_or_else(damaged)).transpose()?);
        }
        Ok(Self { exit, output: rest, stderr, files })
    }

    pub fn told(&self) -> String {
        let streams =
            [("standard output", excerpt(self.output, 400, 6)), ("standard error", self.stderr.clone())];
        let said =
            streams.iter().filter(|it| !it.1.is_empty()).map(|(title, text)| format!("\n{title}:\n{text}"));
        format!("exit code {}{}", self.exit, String::from_iter(said))
    }
}
