//! A package's programs: a file, a folder of sources, or a folder with `build` and `run` scripts.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::metadata::{Metadata, Version};
use super::names::files_below;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::reading::Reading;
use crate::model::source::{Purpose, Source, SourceFile, SourceKind};
use crate::submission::{self, Trouble};
use crate::text::{extension, file_name};

/// What the judge cannot run comes back as `SourceKind::Unsupported`.
pub fn load(path: &Path, metadata: &Metadata, languages: &Languages, allow_scripts: bool) -> Source {
    let (files, found) = match path.is_dir().then(|| files_below(path)) {
        Some(Ok(files)) => (files.clone(), submission::load_files(path, files, languages)),
        Some(Err(trouble)) => (Vec::new(), Err(trouble)),
        None => {
            (vec![SourceFile { name: file_name(path), path: path.into() }], submission::load(path, languages))
        }
    };
    let is_scripted =
        allow_scripts && path.is_dir() && files.iter().any(|file| file.name == "build" || file.name == "run");
    let (kind, entry) = match found {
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
    let is_python_2 = |file: &SourceFile| {
        extension(&file.name) == "py"
            && file
                .text()
                .lines()
                .next()
                .is_some_and(|line| line.starts_with("#!") && line.contains("python2"))
    };
    let is_legacy = metadata.version == Version::Legacy && !is_scripted;
    let kind = if is_legacy && files.iter().any(is_python_2) { by_name("python2", languages) } else { kind };
    let origin = Arc::clone(&metadata.origin);
    let mut source = Source {
        path: path.into(),
        kind,
        files,
        entry,
        origin,
        purpose: Purpose::Program,
        reading: Reading::default(),
    };
    submission::restart(&mut source, &[]);
    source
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

/// Puts the data that submissions are given in an output validator's working folder too. One validator serves
/// every language, so it gets no file that differs between them.
pub fn add_included_data(validator: &mut Source, rules: &SubmissionRules, languages: &Languages) {
    if matches!(validator.kind, SourceKind::Executable) {
        return;
    }
    let included = || rules.includes.iter().flat_map(|(_, files)| files);
    for file in included() {
        let is_code =
            languages.of_file(&file.name).is_some() || ["build", "run"].contains(&file.name.as_str());
        let differs = |other: &SourceFile| {
            other.name == file.name
                && other.path != file.path
                && fs::read(&other.path).ok() != fs::read(&file.path).ok()
        };
        if !is_code && !included().any(differs) && !validator.files.iter().any(|own| own.name == file.name) {
            validator.files.push(file.clone());
        }
    }
}
