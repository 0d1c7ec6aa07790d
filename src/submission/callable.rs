//! Finding the file that defines a problem's functions. It needs no `main`.

use std::path::Path;
use std::sync::Arc;

use super::assemble::{code_files, started_at};
use super::files::Trouble;
use super::provided::lay_over;
use crate::lang::of;
use crate::model::call::Functions;
use crate::model::language::{LanguageSettings, Languages};
use crate::model::problem::SubmissionRules;
use crate::model::source::{Origin, Source, SourceFile, SourceKind};
use crate::syntax::source_text::read;
use crate::syntax::tree::Syntax;
use crate::text::paths::{folder_of, is_leftover};

/// Where no file defines any of them, `find` picks one, whose failure then says what is missing.
pub fn with_functions(
    path: &Path,
    files: Vec<SourceFile>,
    (rules, functions): (&SubmissionRules, &Functions),
    languages: &Languages,
    find: impl FnOnce(Vec<SourceFile>) -> Result<Source, Trouble>,
) -> Result<Source, Trouble> {
    let mut code = code_files(&files, languages);
    let is_provided =
        |file: &SourceFile| rules.provided.iter().any(|given| Path::new(&file.name).ends_with(&given.name));
    code.retain(|(_, file)| !is_provided(file));
    let is_alone = code.len() == 1;
    let rank = |language: &LanguageSettings, file: &SourceFile| {
        let (language, text) = (of(language), read(file));
        let defined = language
            .call_driver()
            .zip(Syntax::parse(language.grammar(), &text))
            .map(|(driver, syntax)| driver.defined(&syntax));
        let found =
            functions.names.iter().filter(|name| defined.iter().flatten().any(|own| own == *name)).count();
        let is_starter = rules
            .starter
            .iter()
            .any(|path| read(&SourceFile { name: String::new(), path: path.clone() }) == text);
        (found > 0).then_some((!is_starter, !is_leftover(&file.name), found))
    };
    let ranks = Vec::from_iter(
        code.iter()
            .map(|(language, file)| if is_alone { Some((true, true, 1)) } else { rank(language, file) }),
    );
    let best = ranks.iter().flatten().max();
    let chosen = Vec::from_iter(
        code.iter()
            .zip(&ranks)
            .filter(|(_, rank)| rank.is_some() && rank.as_ref() == best)
            .map(|found| found.0),
    );
    let mut source = match chosen[..] {
        [] => find(files)?,
        [(language, file)] => Source {
            path: if is_alone || path.is_dir() { path.into() } else { file.name.clone().into() },
            ..started_at(path, files.clone(), Arc::clone(language), file.name.clone())
        },
        _ => return Err(Trouble::Several(chosen.iter().map(|found| found.1.name.clone()).collect())),
    };
    if !rules.provided.is_empty() {
        lay_over(
            &mut source.files,
            &rules.provided,
            folder_of(source.entry.as_deref().unwrap_or_default()).as_ref(),
        );
        let provided = rules.provided.iter().map(|file| file.path.clone()).collect();
        source.origin = Arc::new(Origin { provided, ..Origin::default() });
    }
    if let Some(why) = why_uncallable(&source, functions) {
        source.kind = SourceKind::Unsupported(why);
    }
    Ok(Source { purpose: rules.purpose.clone(), ..source })
}

fn why_uncallable(source: &Source, functions: &Functions) -> Option<String> {
    let name = source.language_name();
    match (source.language().and_then(|language| of(language).call_driver()), &functions.signature) {
        (None, _) => Some(format!(
            "a function cannot be called in {name}; calls work in Python, JavaScript, Java, C++ and Rust"
        )),
        (Some(driver), _) if !driver.is_typed() => None,
        (_, None) => {
            Some(format!("calling a function in {name} needs its types; set `signature` in judge.toml"))
        }
        (_, Some(signature)) => signature
            .untyped_part()
            .map(|kind| format!("the signature's `{kind}` has no counterpart in {name}")),
    }
}
