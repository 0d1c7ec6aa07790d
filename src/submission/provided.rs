//! Laying the files that a problem provides over a solution's own.

use std::path::Path;
use std::sync::Arc;

use super::assemble::{assemble, code_files, starting_names};
use super::files::Trouble;
use super::own_build::common_folder;
use crate::lang::of;
use crate::model::language::{LanguageSettings, Languages};
use crate::model::source::{Purpose, Source, SourceFile, SourceKind};
use crate::syntax::source_text::{is_called_main, read};
use crate::syntax::words::code_words;
use crate::text::stem;

/// Each takes the place of the solution's copy, wherever that lies, or else goes below `folder`.
pub fn lay_over(files: &mut Vec<SourceFile>, provided: &[SourceFile], folder: &Path) {
    let own = files.len();
    for given in provided {
        let is_copy = |file: &&mut SourceFile| {
            Path::new(&file.name).ends_with(&given.name)
                && !provided.iter().any(|other| other.path == file.path)
        };
        let is_there = files.iter().any(|file| file.path == given.path);
        match files[..own].iter_mut().filter(is_copy).min_by_key(|file| file.name.matches('/').count()) {
            _ if is_there => {}
            Some(copy) => copy.path = given.path.clone(),

            None => files.push(SourceFile {
                name: folder.join(&given.name).to_string_lossy().into_owned(),
                path: given.path.clone(),
            }),
        }
    }
}

/// Whether one of `users` names `file`.
fn is_named_in(file: &SourceFile, users: &[SourceFile]) -> bool {
    let name = stem(&file.name);
    !is_called_main(&file.name)
        && users.iter().any(|user| {
            code_words(crate::lang::of_file(&user.name).and_then(|it| it.grammar()), &read(user))
                .iter()
                .flat_map(|word| word.split('.'))
                .any(|word| word == name)
        })
}

/// The program among `files` and `provided`. A provided driver starts it; without one, `find` decides.
pub fn with_provided(
    path: &Path,
    mut files: Vec<SourceFile>,
    provided: &[SourceFile],
    languages: &Languages,
    find: impl FnOnce(Vec<SourceFile>) -> Result<Source, Trouble>,
) -> Result<Source, Trouble> {
    let code = code_files(&files, languages);
    if provided.is_empty() {
        return find(files);
    }
    let has_headers = |language: &LanguageSettings| !of(language).conventions().headers.is_empty();
    // A problem may provide for several languages at once.
    let is_for_it = |file: &&SourceFile| {
        languages.of_file(&file.name).is_none_or(|theirs| {
            let has_twin = |own: &LanguageSettings| {
                provided
                    .iter()
                    .any(|other| own.has_extension_of(&other.name) && stem(&other.name) == stem(&file.name))
            };
            code.is_empty()
                || code.iter().any(|(own, _)| {
                    own.name == theirs.name || (has_headers(own) && has_headers(theirs) && !has_twin(own))
                })
        })
    };
    let provided = Vec::from_iter(provided.iter().filter(is_for_it).cloned());
    let folder = common_folder(code.iter().map(|found| found.1));
    let tops = Vec::from_iter(provided.iter().filter_map(|file| Some(file.name.split_once('/')?.0)));
    let folder: std::path::PathBuf =
        folder.iter().take_while(|part| !tops.iter().any(|top| part == top)).collect();
    lay_over(&mut files, &provided, &folder);

    let is_provided = |file: &SourceFile| provided.iter().any(|given| given.path == file.path);
    let (given_code, own_code): (Vec<_>, Vec<_>) =
        code_files(&files, languages).into_iter().map(|found| found.1.clone()).partition(is_provided);
    let starts = starting_names(&files, languages);
    let is_start = |file: &SourceFile| starts.contains(&file.name);
    // A library may have a `main` for trying it out, and a script that nothing imports seems to start.
    let is_driver = |file: &&SourceFile| {
        is_start(file)
            && (!own_code.iter().any(is_start)
                || is_called_main(&file.name)
                || languages.of_file(&file.name).is_some_and(|language| has_headers(language))
                || (!is_named_in(file, &own_code)
                    && own_code.iter().any(|own| is_named_in(own, std::slice::from_ref(file)))))
    };
    let drivers = Vec::from_iter(given_code.iter().filter(is_driver));
    let given = Vec::from_iter(files.iter().filter(|file| is_provided(file)).cloned());
    let mut source = match drivers[..] {
        [] => {
            files.retain(|file| !(is_provided(file) && is_start(file)));
            find(files)?
        }
        [driver] => {
            let is_rival = |file: &SourceFile| {
                is_start(file) && file.name != driver.name && !is_named_in(file, &given_code)
            };
            if !own_code.iter().all(is_rival) {
                files.retain(|file| !is_rival(file));
            }
            started_by(driver, path, files, languages)?
        }
        _ => return Err(Trouble::Several(drivers.iter().map(|file| file.name.clone()).collect())),
    };
    for file in given {
        let is_wanted = !is_start(&file) || is_named_in(&file, &own_code);
        if is_wanted && !source.files.iter().any(|kept| kept.path == file.path) {
            source.files.push(file);
        }
    }
    Ok(source)
}

fn started_by(
    driver: &SourceFile,
    path: &Path,
    files: Vec<SourceFile>,
    languages: &Languages,
) -> Result<Source, Trouble> {
    let language = Arc::clone(languages.of_file(&driver.name).ok_or(Trouble::Nothing)?);
    let is_only_start = starting_names(&files, languages) == [driver.name.clone()];
    match assemble(path, files.clone(), languages) {
        Ok(source) if is_only_start => Ok(source),
        _ => Ok(Source {
            path: path.into(),
            kind: SourceKind::Code(language),
            files,
            entry: Some(driver.name.clone()),
            origin: Arc::default(),
            purpose: Purpose::Program,
        }),
    }
}
