//! A package's programs: a file, a folder of sources, or a folder with `build` and `run` scripts.

use std::path::Path;
use std::sync::Arc;

use super::metadata::{Metadata, Version};
use crate::lang;
use crate::lang::sources::{self, Trouble};
use crate::model::language::Languages;
use crate::model::source::{Source, SourceFile, SourceKind};
use crate::text::{extension, file_name};

/// What the judge cannot run comes back as `SourceKind::Unsupported`.
pub fn load(path: &Path, metadata: &Metadata, languages: &Languages, allow_scripts: bool) -> Source {
    let files = match path.is_dir() {
        true => sources::files_below(path).unwrap_or_default(),
        false => vec![SourceFile { name: file_name(path), path: path.into() }],
    };
    let is_scripted =
        allow_scripts && path.is_dir() && files.iter().any(|file| file.name == "build" || file.name == "run");
    let (kind, entry) = match sources::load(path, languages) {
        _ if is_scripted => (SourceKind::Scripted, None),
        Ok(source) => (source.kind, source.entry),
        Err(Trouble::Several(starts)) => {
            let language = starts.first().and_then(|first| languages.of_file(first)).cloned();
            (
                language.map_or(SourceKind::Unsupported("its language is unclear".into()), SourceKind::Code),
                starts.into_iter().next(),
            )
        }
        Err(Trouble::Nothing) => {
            let kind = files.first().map(|file| extension(&file.name)).unwrap_or_default();
            (
                SourceKind::Unsupported(format!(
                    "no language is configured for .{kind} files; add one under [languages]"
                )),
                None,
            )
        }
        Err(Trouble::Unreadable(cause)) => (SourceKind::Unsupported(cause), None),
    };
    let legacy_code = |file: &SourceFile| lang::of(languages.of_file(&file.name)?).legacy_package_code(file);
    let is_legacy = metadata.version == Version::Legacy && !is_scripted;
    let kind = files
        .iter()
        .filter(|_| is_legacy)
        .find_map(legacy_code)
        .map_or(kind, |code| by_name(code, languages));
    Source { path: path.into(), kind, files, entry, origin: Arc::clone(&metadata.origin) }
}

/// By the format's code for a language.
pub fn by_name(code: &str, languages: &Languages) -> SourceKind {
    let language = languages.0.iter().find(|language| language.answers_to(code));
    language.cloned().map_or_else(
        || {
            SourceKind::Unsupported(format!(
                "the language {code} is not configured; add it under [languages]"
            ))
        },
        SourceKind::Code,
    )
}
