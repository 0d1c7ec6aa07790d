//! Holding a submission to its problem's rules, and adding the files that the problem includes.

use std::sync::Arc;

use super::files::files_below;
use super::reach::starting_files;
use crate::lang::of;
use crate::model::problem::SubmissionRules;
use crate::model::source::{Source, SourceFile, SourceKind};
use crate::syntax::source_text::is_called_main;
use crate::text::{extension, file_name};

/// The files that everyone was given.
pub fn starter_files(rules: &SubmissionRules) -> impl Iterator<Item = SourceFile> {
    rules.starter.iter().flat_map(|path| match path.is_dir() {
        true => files_below(path).unwrap_or_default(),
        false => vec![SourceFile { name: file_name(path), path: path.clone() }],
    })
}

pub fn complete(mut source: Source, rules: &SubmissionRules) -> Source {
    let Some(language) = source.language().cloned() else { return source };
    let size: u64 =
        source.files.iter().filter_map(|file| file.path.metadata().ok()).map(|file| file.len()).sum();
    if let Some(allowed) =
        rules.languages.as_ref().filter(|allowed| !allowed.iter().any(|code| language.answers_to(code)))
    {
        source.kind = SourceKind::Refused(format!("this problem allows only {}", allowed.join(", ")));
    } else if let Some(limit) = rules.code_limit.filter(|limit| size > limit.0) {
        source.kind =
            SourceKind::Refused(format!("the source is larger than this problem's limit of {limit}"));
    }
    let own =
        rules.includes.iter().find(|(code, _)| code.as_ref().is_some_and(|code| language.answers_to(code)));
    let Some((_, included)) = own.or(rules.includes.iter().find(|(code, _)| code.is_none())) else {
        return source;
    };
    source.files.retain(|file| !included.iter().any(|other| other.name == file.name));
    source.files.extend(included.iter().cloned());
    source.origin = Arc::clone(&rules.origin);
    // An included driver starts the program.
    let code: Vec<_> =
        source.files.iter().filter(|file| language.extensions.contains(&extension(&file.name))).collect();
    let starts = starting_files(of(&language), &code);
    if let Some(start) =
        starts.iter().find(|file| is_called_main(&file.name)).or(starts.first().filter(|_| starts.len() == 1))
        && included.iter().any(|file| file.name == start.name)
    {
        source.entry = Some(start.name.clone());
    }
    source
}
