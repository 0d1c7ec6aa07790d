//! The sources that a solution is really made of.

use super::reach::FileGraph;
use crate::lang::Language;
use crate::lang::of;
use crate::model::source::{Purpose, Source, SourceFile, SourceKind};
use crate::syntax::source_text::read;
use crate::text::extension;
use crate::text::paths::is_leftover;

/// Each with its language. Scratch files and backup copies are left out.
pub fn used_code(source: &Source) -> Vec<(&'static dyn Language, &SourceFile)> {
    let Some(settings) = source.language() else { return Vec::new() };
    let language = of(settings);
    let is_code = |file: &&SourceFile| {
        source.files.len() == 1
            || language.compiles(settings, &file.name)
            || language.conventions().headers.contains(&extension(&file.name).as_str())
    };
    let mut files = Vec::from_iter(source.files.iter().filter(is_code));
    let has_one_start =
        matches!(source.kind, SourceKind::Code(_)) && !matches!(source.purpose, Purpose::Suite(_));
    let entry = files.iter().position(|file| has_one_start && Some(&file.name) == source.entry.as_ref());
    if files.len() > 1 {
        let project = || FileGraph::new(language, files.iter().map(|file| (file.name.clone(), read(file))));
        match entry.and_then(|entry| project().reached(entry).ok()) {
            Some(reached) => files = reached.into_iter().map(|index| files[index]).collect(),
            None => files.retain(|file| !is_leftover(&file.name)),
        }
    }
    files.into_iter().map(|file| (language, file)).collect()
}
