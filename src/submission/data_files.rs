//! The files that a program reads by name.

use crate::text::file_names::folder_of;
use crate::text::units::Bytes;
use crate::text::{extension, stem};

/// The size limit for a file that a source names only by its kind or its folder.
const LARGEST_UNNAMED: Bytes = Bytes::mib(1);

/// Whether the sources may open this file. `size` is in bytes.
pub fn may_be_opened(name: &str, size: u64, sources: &[impl AsRef<str>]) -> bool {
    let mentions = |text: &str| sources.iter().any(|source| source.as_ref().contains(text));
    let quoted = |text: &str| ["\"", "'"].iter().any(|quote| mentions(&format!("{text}{quote}")));
    let (own, kind) = (&name[folder_of(name).len()..], extension(name));
    let folder = folder_of(name).trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let by_pattern = || {
        (!kind.is_empty() && quoted(&format!(".{kind}")))
            || (!folder.is_empty() && (quoted(folder) || quoted(&format!("{folder}/"))))
    };
    quoted(own) || (size <= LARGEST_UNNAMED.0 && by_pattern())
}

/// A student's own copy of a case must not stand in for standard input.
pub fn is_named_like_a_case(name: &str) -> bool {
    let own = stem(name).to_lowercase();
    let word = own.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    ["in", "input", "out", "output", "expected", "sample", "test"].contains(&word)
        || ["in", "out", "ans"].contains(&extension(name).as_str())
}
