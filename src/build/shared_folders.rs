//! Commands that name the workspace's own folders, which lie elsewhere than a build does.

use std::path::Path;

use crate::lang;
use crate::model::language::LanguageSettings;
use crate::syntax::tree::Syntax;
use crate::text::{excerpt, file_name};
use crate::toolchain::plan::BuildFile;

/// Makes whole each relative path into `reads`, as in `-Ilib` or `-cp {dir}:lib/x.jar`.
pub fn with_whole_paths(settings: &LanguageSettings) -> LanguageSettings {
    let whole = |path: &str| {
        let real = settings.root.join(path.trim_end_matches('*')).canonicalize().ok()?;
        (!path.is_empty() && settings.reads.iter().any(|folder| real.starts_with(folder))).then(|| match path
            .ends_with('*')
        {
            true => format!("{}/*", real.display()),
            false => real.display().to_string(),
        })
    };
    let part = |part: &str| {
        let starts = [
            Some(0),
            part.starts_with('-').then_some(2),
            part.find('=').map(|at| at + 1),
            part.starts_with("-isystem").then_some(8),
        ];
        let relative = starts
            .into_iter()
            .flatten()
            .filter_map(|at| part.split_at_checked(at))
            .filter(|(_, path)| Path::new(path).is_relative());
        relative
            .filter_map(|(flag, path)| Some(format!("{flag}{}", whole(path)?)))
            .next()
            .unwrap_or(part.into())
    };
    let mut settings = settings.clone();
    for command in
        [&mut settings.compile, &mut settings.run].into_iter().filter(|_| !settings.reads.is_empty())
    {
        for (_, word) in command.iter_mut().enumerate().filter(|(at, word)| *at > 0 || word.contains('/')) {
            *word = Vec::from_iter(word.split(':').map(part)).join(":");
        }
    }
    settings
}

/// What to set, where a source includes a file from above the solution's top.
pub fn advice_on_outside_header(settings: &LanguageSettings, files: &[BuildFile]) -> Option<String> {
    let outside = |file: &BuildFile| {
        let above = "../".repeat(file.name.matches('/').count() + 1);
        let text = file.text();
        let syntax = Syntax::parse(lang::of(settings).grammar.filter(|_| text.contains(&above)), &text)?;
        let mut quoted = lang::includes(&syntax).into_iter().map(|include| include.0);
        quoted.find(|path| path.starts_with(&above)).map(|path| excerpt(path.as_bytes(), 100, 1))
    };
    let path =
        files.iter().filter(|_| !lang::of(settings).conventions.headers.is_empty()).find_map(outside)?;
    let folder = Path::new(path.trim_start_matches("../"))
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("lib"))
        .display();
    Some(format!(
        "{path} is outside the solution, where a build cannot look. Include it as \"{}\", and in judge.toml either name it in the problem's `provide`, or set reads = \"{folder}\" and flags = \"-I {folder}\" under [languages.{}].",
        file_name(path.as_ref()),
        settings.name
    ))
}
