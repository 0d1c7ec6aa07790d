//! The files that a program reads by name.

use std::collections::HashSet;

use crate::text::paths::{folder_of, folders_above};
use crate::text::units::Bytes;
use crate::text::{extension, stem};
use crate::toolchain::plan::{BuildFile, BuildPlan};

/// Of a file that a source names only by its kind or its folder.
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
fn is_own_test(name: &str) -> bool {
    let own = stem(name).to_lowercase();
    let word = own.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    ["in", "input", "out", "output", "expected", "sample", "test"].contains(&word)
        || ["in", "out", "ans"].contains(&extension(name).as_str())
}

/// Each at its path from every folder that an IDE may start the program in: the entry point's, and those above.
pub fn for_working_folder(plan: &BuildPlan, is_code: impl Fn(&str) -> bool) -> Vec<BuildFile> {
    let (code, others): (Vec<_>, Vec<_>) = plan.files.iter().partition(|file| is_code(&file.name));
    let sources = Vec::from_iter(code.iter().filter(|_| !others.is_empty()).map(|file| file.text()));
    let opened = Vec::from_iter(others.into_iter().filter(|file| {
        !is_own_test(&file.name) && may_be_opened(&file.name, file.bytes.len() as u64, &sources)
    }));
    let (mut placed, mut files, mut folders) = (Vec::new(), HashSet::new(), HashSet::new());
    for top in folders_above(&plan.main) {
        for (name, file) in opened.iter().filter_map(|file| Some((file.name.strip_prefix(top)?, file))) {
            let above = || folders_above(name).map(|folder| folder.trim_end_matches('/'));
            if !folders.contains(name) && !above().any(|folder| files.contains(folder)) && files.insert(name)
            {
                folders.extend(above());
                placed.push(BuildFile { name: name.into(), bytes: file.bytes.clone() });
            }
        }
    }
    placed
}
