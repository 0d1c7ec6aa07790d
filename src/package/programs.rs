//! A package's programs: a file, a folder of sources, or a folder with `build` and `run` scripts.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::files::files_below;
use super::metadata::{Metadata, Version};
use crate::lang;
use crate::model::language::Languages;
use crate::model::problem::SubmissionRules;
use crate::model::source::{Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::submission::{self, Trouble};
use crate::syntax::outline::code_words;
use crate::text::file_names::is_called_main;
use crate::text::{extension, file_name, stem};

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
        // It is a program, even if its name is that of a chore.
        Err(Trouble::Nothing) => {
            match files.iter().find_map(|file| Some((languages.of_file(&file.name)?, file))) {
                Some((language, file)) => (SourceKind::Code(language.clone()), Some(file.name.clone())),
                None => {
                    let kind = files.first().map(|file| extension(&file.name)).unwrap_or_default();
                    let why =
                        format!("no language is configured for .{kind} files; add one under [languages]");
                    (SourceKind::Unsupported(why), None)
                }
            }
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
    let mut source = Source { entry, origin, ..Source::new(path.into(), kind, files) };
    submission::restart(&mut source, &[]);
    source
}

/// The language that has this code in the package format.
pub fn by_name(code: &str, languages: &Languages) -> SourceKind {
    match languages.0.iter().find(|language| language.answers_to(code)) {
        Some(language) => SourceKind::Code(language.clone()),
        None => SourceKind::Unsupported(format!(
            "the language {code} is not configured; add it under [languages]"
        )),
    }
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

/// Finds the file for the `entrypoint` of `submissions.yaml`, which names a file, a module or a class.
/// A name that matches no file is kept, so that the build reports it.
pub fn set_entry_point(source: &mut Source, name: &str) {
    let name = name.trim_start_matches("./");
    source.entry = Some(name.into());
    let SourceKind::Code(language) = &mut source.kind else { return };
    let code = Vec::from_iter(source.files.iter().filter(|file| language.has_extension_of(&file.name)));
    let parts = Vec::from_iter(name.split(['.', '$', '/']));
    let runs_a_class = language.run.iter().any(|word| word.contains("{class}"));
    if let Some(file) = shallowest(&code, |file| Path::new(&file.name).ends_with(name)) {
        source.entry = Some(file.name.clone());
    } else if let Some((file, outermost)) = declaring(&code, &parts).filter(|_| runs_a_class) {
        source.entry = Some(file.name.clone());
        // The file may hold other classes that could start.
        let class = [&parts[..outermost], &[&parts[outermost..].join("$")]].concat().join(".");
        Arc::make_mut(language).run.iter_mut().for_each(|word| *word = word.replace("{class}", &class));
    } else if let Some(file) = of_module(&code, &parts) {
        source.entry = Some(file.name.clone());
    }
}

fn shallowest<'a>(files: &[&'a SourceFile], is_it: impl Fn(&SourceFile) -> bool) -> Option<&'a SourceFile> {
    files.iter().copied().filter(|file| is_it(file)).min_by_key(|file| file.name.matches('/').count())
}

/// The file that declares a class, and which of `parts` is the outermost class. Those before it are its package.
fn declaring<'a>(files: &[&'a SourceFile], parts: &[&str]) -> Option<(&'a SourceFile, usize)> {
    let texts = Vec::from_iter(files.iter().map(|file| (*file, file.text())));
    let texts = Vec::from_iter(texts.iter().map(|(file, text)| {
        (*file, code_words(lang::of_file(&file.name).and_then(|language| language.grammar), text))
    }));
    let declares = |words: &[&str], keywords: &[&str], name: &str| {
        words.windows(2).any(|pair| pair[1] == name && keywords.contains(&pair[0]))
    };
    (0..parts.len()).find_map(|outermost| {
        let (package, classes) = (parts[..outermost].join("."), &parts[outermost..]);
        let found = texts.iter().filter(|(_, text)| {
            (package.is_empty() || declares(text, &["package"], &package))
                && classes
                    .iter()
                    .all(|class| declares(text, &["class", "interface", "enum", "record"], class))
        });
        let best =
            found.min_by_key(|(file, _)| (stem(&file.name) != classes[0], file.name.matches('/').count()));
        best.map(|(file, _)| (*file, outermost))
    })
}

/// `a.b` is `a/b.*` or the main file of `a/b/`. The class `SumKt` comes from `sum.kt`, in any folder.
fn of_module<'a>(files: &[&'a SourceFile], parts: &[&str]) -> Option<&'a SourceFile> {
    let (module, last) = (parts.join("/"), parts.last()?);
    let is_main_of_folder = |file: &SourceFile| {
        is_called_main(&file.name) && Path::new(&file.name).with_file_name("").ends_with(&module)
    };
    shallowest(files, |file| Path::new(&file.name).with_extension("").ends_with(&module))
        .or_else(|| shallowest(files, is_main_of_folder))
        .or_else(|| {
            shallowest(files, |file| {
                file.name
                    .rsplit('/')
                    .next()
                    .is_some_and(|own| own.replace('.', "").eq_ignore_ascii_case(last))
            })
        })
}
