//! Following sources that are no submission, such as a suite's.

use std::collections::BTreeSet;

use super::graph::Graph;
use super::loaded_file::{LoadedFile, tell_languages};
use crate::model::language::{LanguageSettings, Languages};
use crate::model::source_file::SourceFile;

/// The names of the files that any of `starts`, built by itself, leads to.
pub fn reached_from(
    starts: &BTreeSet<&str>,
    files: impl IntoIterator<Item = SourceFile>,
    language: &LanguageSettings,
    languages: &Languages,
) -> Vec<String> {
    let mut files = LoadedFile::load_all(files, languages);
    tell_languages(&mut files, languages);
    let graph = Graph::new(&files, language);
    let starts = (0..files.len()).filter(|&at| starts.contains(files[at].name()));
    starts.flat_map(|at| graph.reach(&[at], &[]).files).map(|at| files[at].name().into()).collect()
}
