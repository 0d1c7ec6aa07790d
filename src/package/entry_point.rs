//! From the `entrypoint` of `submissions.yaml`, which names a file, a module or a class, to its file.

use std::path::Path;
use std::sync::Arc;

use crate::lang;
use crate::model::source::{Source, SourceFile, SourceKind};
use crate::syntax::words::code_words;
use crate::text::paths::is_called_main;
use crate::text::stem;

/// A name that matches no file is kept, so that the build reports it.
pub fn set(source: &mut Source, name: &str) {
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
