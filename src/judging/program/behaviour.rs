//! All that a run did, as the answer of a case with `like_reference`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use super::case_files::{text_or_binary, written};
use crate::build::Program;
use crate::judging::attempt::Test;
use crate::model::case::Streams;
use crate::model::verdict::{Ruling, Verdict};
use crate::sandbox::Sandbox;
use crate::text::excerpt;
use crate::text::units::Bytes;

/// Names the stored form, which is a line of JSON, then each file, then the output.
pub const FORMAT: &str = "behaviour 1";

/// The files that a run wrote or changed, and with `None` those of its case that it removed.
pub type Changes<T> = BTreeMap<String, Option<T>>;

pub struct Behaviour<'a> {
    pub exit: i32,
    pub output: &'a [u8],
    pub files: Changes<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
struct Heading(i32, Changes<usize>);

impl<'a> Behaviour<'a> {
    pub fn encode(exit: i32, files: &Changes<Vec<u8>>, output: &mut impl Read) -> io::Result<Vec<u8>> {
        let sizes = files.iter().map(|(name, bytes)| (name.clone(), bytes.as_ref().map(Vec::len)));
        let mut record = serde_json::to_vec(&Heading(exit, sizes.collect()))?;
        record.push(b'\n');
        files.values().flatten().for_each(|bytes| record.extend(bytes));
        output.read_to_end(&mut record)?;
        record.shrink_to_fit();
        Ok(record)
    }

    pub fn decode(record: &'a [u8]) -> io::Result<Self> {
        let damaged = || io::Error::other("the reference's stored answer is damaged; clear the cache");
        let end = memchr::memchr(b'\n', record).ok_or_else(damaged)?;
        let (Heading(exit, sizes), mut rest) = (serde_json::from_slice(&record[..end])?, &record[end + 1..]);
        let mut files = Changes::new();
        for (name, size) in sizes {
            files.insert(name, size.map(|size| rest.split_off(..size).ok_or_else(damaged)).transpose()?);
        }
        Ok(Self { exit, output: rest, files })
    }
}

/// What the last run did to its working folder, or the ruling on files that cannot be taken.
pub fn changes(
    sandbox: &Sandbox,
    program: &Program,
    (test, named): (&Test, &Streams),
    limit: Bytes,
) -> io::Result<Result<Changes<Vec<u8>>, Ruling>> {
    // The working folder is also the home folder, where runtimes keep things of their own.
    let is_runtimes =
        |name: &str| name.starts_with('.') || name.starts_with("hsperfdata") || name.contains("__pycache__/");
    let present = sandbox.scratch()?.files("").into_iter().map(|file| file.0);
    let present =
        BTreeSet::from_iter(present.filter(|name| !is_runtimes(name) && !program.has_mounted(name)));
    let raw = test.options.checks.as_ref().is_none_or(|checks| checks.raw);
    let given = test.options.files.iter().map(|file| Ok((&file.name, text_or_binary(&file.path, raw)?)));
    let given = given.chain(named.input.iter().map(|name| Ok((name, test.input))));
    let given = given.collect::<io::Result<BTreeMap<_, _>>>()?;
    let removed = given.keys().filter(|name| !present.contains(**name) && !is_runtimes(name));
    let (mut changes, mut room) = (Changes::from_iter(removed.map(|name| (name.to_string(), None))), limit.0);
    for name in present {
        let before = given.get(&name).map(|data| data.head(u64::MAX)).transpose()?;
        let before = before.as_deref().or(program.data_named(&name));
        let mut bytes = Vec::new();
        match written(sandbox, &name, Bytes(limit.0.max(before.map_or(0, <[u8]>::len) as u64)))? {
            Ok(mut file) => file.read_to_end(&mut bytes)?,
            Err(ruling) => {
                return Ok(Err(Ruling::new(ruling.verdict, excerpt(ruling.message.as_bytes(), 200, 1))));
            }
        };
        if before != Some(&bytes) {
            let Some(left) = room.checked_sub(bytes.len() as u64) else {
                return Ok(Err(Ruling::new(Verdict::Ole, format!("wrote more than {limit} to files"))));
            };
            room = left;
            changes.insert(name, Some(bytes));
        }
    }
    Ok(Ok(changes))
}
