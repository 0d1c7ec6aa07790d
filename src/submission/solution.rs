//! A solution, put together as its problem's `provide`, `build` and `run` say.

use std::path::Path;
use std::sync::Arc;

use super::assemble::{assemble, code_files, is_code, load};
use super::callable::with_functions;
use super::files::{Trouble, files_below, is_executable};
use super::own_build::{from_root, is_makefile, languages_of, runs_own_file, without_products};
use super::provided::{lay_over, with_provided};
use super::tested::arrange_for_suite;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::source::{Origin, OwnBuild, Purpose, Source, SourceFile, SourceKind};
use crate::text::file_name;

pub fn load_solution(path: &Path, rules: &SubmissionRules, general: &Languages) -> Result<Source, Trouble> {
    let languages = rules.languages_or(general);
    let lone = SourceFile { name: file_name(path), path: path.into() };
    let is_plain = matches!(rules.purpose, Purpose::Program)
        && rules.provided.is_empty()
        && rules.commands.build.is_none()
        && rules.commands.run.is_none();
    let files = match path.is_dir() {
        true if !is_plain => files_below(path)?,
        false if !is_plain && path.is_file() && is_code(&lone, languages) => vec![lone],
        _ => return load(path, languages),
    };
    if code_files(&files, languages).is_empty()
        && !files.iter().any(|file| is_makefile(&file.name) || is_executable(&file.path))
    {
        return Err(Trouble::Nothing);
    }
    arrange(path, files, rules, languages, |files| assemble(path, files, languages))
}

/// `find` picks the program, where the problem's keys leave that open.
pub fn arrange(
    path: &Path,
    files: Vec<SourceFile>,
    rules: &SubmissionRules,
    languages: &Languages,
    find: impl FnOnce(Vec<SourceFile>) -> Result<Source, Trouble>,
) -> Result<Source, Trouble> {
    if let Purpose::Suite(target) = &rules.purpose {
        return arrange_for_suite(path, files, rules, languages, target);
    }
    if let Purpose::Calls(functions) = &rules.purpose {
        return with_functions(path, files, (rules, functions), languages, find);
    }
    let commands = &rules.commands;
    let project = |languages, is_compiled| {
        SourceKind::OwnBuild(OwnBuild { commands: commands.clone(), languages, is_compiled })
    };
    let mut whole = None;
    if commands.build.is_some() || commands.run.is_some() {
        let mut own = without_products(from_root(files.clone(), rules, languages)?, commands);
        let used = languages_of(&own, &rules.provided, languages);
        if rules.provided.iter().any(|file| is_makefile(&file.name) && !file.name.contains('/')) {
            // `make` would prefer a `makefile` to the provided `Makefile`.
            own.retain(|file| file.name.contains('/') || !is_makefile(&file.name));
            own.extend(rules.provided.iter().filter(|file| is_makefile(&file.name)).cloned());
        }
        lay_over(&mut own, &rules.provided, Path::new(""));
        whole = Some((own, used)).filter(|(own, _)| commands.build.is_some() || runs_own_file(own, commands));
    }
    let mut source = match whole {
        Some((files, used)) => Source {
            path: path.into(),
            kind: project(used, false),
            files,
            entry: None,
            origin: Arc::default(),
            purpose: Purpose::Program,
        },
        None => with_provided(path, files, &rules.provided, languages, find)?,
    };
    if let (SourceKind::Code(language), Some(_)) = (&source.kind, &commands.run) {
        source.kind = project(vec![Arc::clone(language)], true);
    }
    if !rules.provided.is_empty() {
        let provided = rules.provided.iter().map(|file| file.path.clone()).collect();
        source.origin = Arc::new(Origin { provided, ..Origin::default() });
    }
    Ok(source)
}
