//! The files of a project that builds itself.

use std::cmp::Reverse;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemble::code_files;
use super::files::Trouble;
use crate::model::language::{LanguageSettings, Languages};
use crate::model::problem::SubmissionRules;
use crate::model::source::{OwnCommands, SourceFile};
use crate::text::{extension, file_name};

const PRODUCTS: [&str; 9] = ["o", "obj", "a", "so", "dylib", "exe", "gch", "class", "pyc"];
/// These are part of a project, and never a wrapper around it.
const INNER_FOLDERS: [&str; 3] = ["src", "include", "lib"];

pub fn is_makefile(name: &str) -> bool {
    ["Makefile", "makefile", "GNUmakefile"].contains(&file_name(name.as_ref()).as_str())
}

/// The deepest folder that holds them all.
pub fn common_folder<'a>(files: impl Iterator<Item = &'a SourceFile>) -> PathBuf {
    let folders = files.map(|file| Path::new(&file.name).parent().unwrap_or(Path::new("")).to_path_buf());
    folders
        .reduce(|a, b| a.iter().zip(&b).take_while(|(a, b)| a == b).map(|parts| parts.0).collect())
        .unwrap_or_default()
}

/// Names the files from the project's root, and leaves out those beyond it.
pub fn from_root(
    mut files: Vec<SourceFile>,
    rules: &SubmissionRules,
    languages: &Languages,
) -> Result<Vec<SourceFile>, Trouble> {
    let build = rules.commands.build.as_deref().unwrap_or_default();
    let depth = |file: &SourceFile| file.name.matches('/').count();
    let mut makefiles = Vec::from_iter(files.iter().filter(|file| is_makefile(&file.name)));
    let least = makefiles.iter().map(|file| depth(file)).min();
    makefiles.retain(|file| Some(depth(file)) == least);
    makefiles.dedup_by_key(|file| Path::new(&file.name).parent().map(Path::to_path_buf));
    let makes_here =
        build.split_whitespace().next() == Some("make") && !build.contains(" -C") && !build.contains(" -f");
    let root = match makefiles[..] {
        [_] if makes_here => common_folder(makefiles.into_iter()),
        [_, _, ..] if makes_here => {
            return Err(Trouble::Several(makefiles.iter().map(|file| file.name.clone()).collect()));
        }
        _ => {
            let words =
                build.split_whitespace().chain(rules.commands.run.iter().flatten().map(String::as_str));
            let paths = words.chain(rules.provided.iter().map(|file| file.name.as_str()));
            let first_parts =
                paths.filter_map(|path| path.trim_start_matches("./").split_once('/').map(|parts| parts.0));
            let inner = Vec::from_iter(first_parts.chain(INNER_FOLDERS));
            let is_named = |file: &&SourceFile| {
                build
                    .split_whitespace()
                    .chain(rules.commands.run.iter().flatten().map(String::as_str))
                    .any(|word| file_name(word.as_ref()) == file_name(file.name.as_ref()))
            };
            let code = code_files(&files, languages).into_iter().map(|found| found.1);
            let common = common_folder(code.chain(makefiles).chain(files.iter().filter(is_named)));
            common.iter().take_while(|part| !inner.iter().any(|name| part == name)).collect()
        }
    };
    files.retain_mut(|file| {
        let below = Path::new(&file.name).strip_prefix(&root).map(|name| name.to_string_lossy().into_owned());
        below.map(|name| file.name = name).is_ok()
    });
    Ok(files)
}

/// What an earlier build left would be judged in place of the sources.
pub fn without_products(mut files: Vec<SourceFile>, commands: &OwnCommands) -> Vec<SourceFile> {
    let is_binary = |file: &SourceFile| {
        let mut start = [0; 4];
        File::open(&file.path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
// Linux, macOS, and macOS for two processors.
&& [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe], [0xca, 0xfe, 0xba, 0xbe]].contains(&start)
    };
    let is_packed_program = |file: &SourceFile| {
        let run = commands.run.as_deref().unwrap_or_default();
        commands.build.is_some()
            && run.windows(2).any(|pair| pair[0] == "-jar" && pair[1].trim_start_matches("./") == file.name)
    };
    // Lists of dependencies name headers of the student's machine.
    let objects = Vec::from_iter(
        files
            .iter()
            .filter(|file| extension(&file.name) == "o")
            .map(|file| Path::new(&file.name).with_extension("d")),
    );
    files.retain(|file| {
        !PRODUCTS.contains(&extension(&file.name).as_str())
            && !is_binary(file)
            && !is_packed_program(file)
            && !objects.contains(&PathBuf::from(&file.name))
    });
    files
}

/// Whether `run` starts one of these files, or gives it to an interpreter.
pub fn runs_own_file(files: &[SourceFile], commands: &OwnCommands) -> bool {
    let is_own = |word: &String| files.iter().any(|file| file.name == word.trim_start_matches("./"));
    match commands.run.as_deref().unwrap_or_default() {
        [first, ..] if first.contains('/') && !first.starts_with('/') => is_own(first),
        words => {
            !words.iter().any(|word| word.contains('{'))
                && words.iter().skip(1).find(|word| !word.starts_with('-')).is_some_and(is_own)
        }
    }
}

/// The most used first. Compiled ones outrank the scripts that test them.
pub fn languages_of(
    own: &[SourceFile],
    provided: &[SourceFile],
    languages: &Languages,
) -> Vec<Arc<LanguageSettings>> {
    let files = [own, provided].concat();
    let code = code_files(&files, languages);
    let mut used = Vec::from_iter(
        languages.0.iter().filter(|language| code.iter().any(|found| found.0.name == language.name)).cloned(),
    );
    used.sort_by_key(|language| {
        let is_interpreted = language.run.iter().any(|word| word.contains("{main}"));
        (is_interpreted, Reverse(code.iter().filter(|found| found.0.name == language.name).count()))
    });
    used
}
