//! From a file or a folder to one [`Source`].

use std::path::Path;
use std::sync::Arc;

use super::data_files::may_be_opened;
use super::files::{Trouble, files_below, is_executable};
use super::reach::starting_files;
use crate::lang::marks;
use crate::lang::of;
use crate::model::language::{LanguageSettings, Languages};
use crate::model::source::{Purpose, Source, SourceFile, SourceKind};
use crate::syntax::source_text::{is_called_main, read};
use crate::text::paths::{folder_of, is_leftover};
use crate::text::units::Bytes;
use crate::text::{extension, file_name};

/// An executable, one source file, or a folder of sources.
pub fn load(path: &Path, languages: &Languages) -> Result<Source, Trouble> {
    let kind = path.metadata().map_err(|cause| Trouble::Unreadable(cause.to_string()))?;
    if kind.is_dir() {
        return assemble(path, files_below(path)?, languages);
    }
    let files = vec![SourceFile { name: file_name(path), path: path.into() }];
    if kind.is_file() && is_code(&files[0], languages) {
        assemble(path, files, languages)
    } else if is_executable(path) {
        Ok(Source {
            path: path.into(),
            kind: SourceKind::Executable,
            files,
            entry: None,
            origin: Arc::default(),
            purpose: Purpose::Program,
        })
    } else {
        Err(Trouble::Nothing)
    }
}

/// The files that can start a program, each with its language.
fn starts<'a>(
    files: &'a [SourceFile],
    languages: &'a Languages,
) -> Vec<(&'a Arc<LanguageSettings>, &'a SourceFile)> {
    let mut code = code_files(files, languages);
    if code.len() == 1 {
        return code;
    }
    code.sort_by_key(|(language, _)| &language.name);
    let of_one_language = |own: &[(&'a Arc<LanguageSettings>, &'a SourceFile)]| {
        let (language, files) = (own[0].0, Vec::from_iter(own.iter().map(|found| found.1)));
        starting_files(of(language), &files).into_iter().map(move |file| (language, file))
    };
    code.chunk_by(|a, b| a.0.name == b.0.name).flat_map(of_one_language).collect()
}

pub fn starting_names(files: &[SourceFile], languages: &Languages) -> Vec<String> {
    starts(files, languages).into_iter().map(|start| start.1.name.clone()).collect()
}

/// The one program among `files`, which may as well be several solutions side by side.
pub fn assemble(path: &Path, files: Vec<SourceFile>, languages: &Languages) -> Result<Source, Trouble> {
    let is_project = files.iter().any(|file| is_project_file(&file.name) || file.name.starts_with("src/"));
    assemble_from(path, files, languages, is_project)
}

/// The same for files that are known to be one piece of work, so that its likeliest start is meant.
pub fn assemble_one(path: &Path, files: Vec<SourceFile>, languages: &Languages) -> Result<Source, Trouble> {
    assemble_from(path, files, languages, true)
}

/// A Makefile may as well build several.
fn is_project_file(name: &str) -> bool {
    name != "Makefile" && marks(|language| language.conventions().project_files).any(|own| own == name)
}

type Started<'a> = (&'a Arc<LanguageSettings>, &'a SourceFile);

/// Without leftovers and the greeting that an IDE starts a project with.
fn likeliest(mut starts: Vec<Started<'_>>) -> Vec<Started<'_>> {
    let reads_input = |(language, file): &Started| {
        let text = read(file);
        of(language).conventions().input_marks.iter().any(|mark| text.contains(mark))
    };
    let is_greeting = |start: &Started| {
        !reads_input(start)
            && Some(read(start.1).to_lowercase()).is_some_and(|text| {
                text.len() < 1200
                    && ["hello world", "hello, world", "hello and welcome", "hi, {name}"]
                        .iter()
                        .any(|words| text.contains(words))
            })
    };
    let mut keep = |is_likely: &dyn Fn(&Started) -> bool| {
        if starts.len() > 1 && starts.iter().any(is_likely) {
            starts.retain(is_likely);
        }
    };
    keep(&|start| !is_leftover(&start.1.name));
    keep(&|start| !is_greeting(start));
    starts
}

fn assemble_from(
    path: &Path,
    files: Vec<SourceFile>,
    languages: &Languages,
    is_one: bool,
) -> Result<Source, Trouble> {
    let (mut starts, first_code) =
        (starts(&files, languages), code_files(&files, languages).first().copied());
    if is_one {
        starts = likeliest(starts);
    }
    let all: Vec<String> = starts.iter().map(|start| start.1.name.clone()).collect();
    let named_main: Vec<_> = starts.iter().copied().filter(|start| is_called_main(&start.1.name)).collect();
    // A `main` outranks its neighbours, but not the programs of other folders.
    let outranks = |main: &SourceFile| {
        all.iter()
            .all(|other| other.to_lowercase().contains("test") || other.starts_with(folder_of(&main.name)))
    };
    let (language, start) = match (&starts[..], &named_main[..], first_code) {
        ([start], ..) => *start,
        (_, [main], _) if outranks(main.1) => *main,
        // Let the compiler say what is missing.
        ([], _, Some(first)) => first,
        ([], ..) => return Err(Trouble::Nothing),
        _ => return Err(Trouble::Several(all)),
    };
    let (language, entry) = (Arc::clone(language), start.name.clone());
    Ok(started_at(path, files, language, entry))
}

/// Keeps of `files` the language's code, and what that may read.
pub fn started_at(
    path: &Path,
    mut files: Vec<SourceFile>,
    language: Arc<LanguageSettings>,
    entry: String,
) -> Source {
    let is_code = |file: &SourceFile| {
        of(&language).compiles(&language, &file.name)
            || of(&language).conventions().headers.contains(&extension(&file.name).as_str())
    };
    let has_others = files.iter().any(|file| !is_code(file) && file.name != entry);
    let texts = Vec::from_iter(files.iter().filter(|file| has_others && is_code(file)).map(read));
    let is_part = |file: &SourceFile| {
        let (size, own) = (file.path.metadata().map_or(0, |file| file.len()), file_name(file.name.as_ref()));
        let is_resource =
            size <= Bytes::mib(1).0 && (extension(&own) == "json" || file.name.contains("resources/"));
        is_resource
            || of(&language).conventions().project_files.contains(&own.as_str())
            || (may_be_opened(&file.name, size, &texts) && !is_executable(&file.path))
    };
    files.retain(|file| file.name == entry || is_code(file) || is_part(file));
    Source {
        path: path.into(),
        kind: SourceKind::Code(language),
        files,
        entry: Some(entry),
        origin: Arc::default(),
        purpose: Purpose::Program,
    }
}

fn language_of<'a>(file: &SourceFile, languages: &'a Languages) -> Option<&'a Arc<LanguageSettings>> {
    let settings = languages.of_file(&file.name)?;
    languages.named(&of(settings).language_of(file, &settings.name)?)
}

/// Whether a file, taken alone, is a program's source.
pub fn is_code(file: &SourceFile, languages: &Languages) -> bool {
    !code_files(std::slice::from_ref(file), languages).is_empty()
}

/// The source code among `files`, each with its language.
pub fn code_files<'a>(
    files: &'a [SourceFile],
    languages: &'a Languages,
) -> Vec<(&'a Arc<LanguageSettings>, &'a SourceFile)> {
    let code = files.iter().filter_map(|file| Some((language_of(file, languages)?, file)));
    let (auxiliary, code): (Vec<_>, Vec<_>) = code.partition(|found| of(found.0).conventions().is_auxiliary);
    let is_other_program =
        |file: &SourceFile| languages.of_file(&file.name).is_none() && is_executable(&file.path);
    let stands_alone = code.is_empty()
        && auxiliary.iter().any(|found| !is_executable(&found.1.path))
        && !files.iter().any(is_other_program);
    if stands_alone { auxiliary } else { code }
}
