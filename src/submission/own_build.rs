//! A solution that its problem's `build` and `run` put together.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::assignment::Assignment;
use super::files::is_makefile;
use super::graph::Graph;
use super::interpretation::{Interpretation, Rank, lay_over};
use super::loaded_file::{Author, Claim, LoadedFile, mentions};
use super::makefile::in_effect;
use super::starts::evident_tests;
use crate::lang;
use crate::model::language::LanguageSettings;
use crate::model::source::{OwnBuild, OwnCommands, SourceKind};
use crate::syntax::outline::Start;
use crate::text::file_names::{common_folder, folder_of, joined};
use crate::text::{extension, file_name, stem};

const PRODUCTS: &str = "o obj a so dylib exe gch pch class pyc lo la gcda gcno";
/// These are part of a project, and never a wrapper around it.
const INNER_FOLDERS: [&str; 3] = ["src", "include", "lib"];
/// A wildcard with one of these words on its line may be for any folder.
const SEARCHES: [&str; 4] = ["find ", "GLOB_RECURSE", "cd ", "foreach"];

/// An interpretation for each folder that could be the project's root.
pub fn interpretations(
    assignment: &Assignment,
    own: &[LoadedFile],
    folders: &[String],
) -> Vec<Interpretation> {
    let commands = &assignment.rules.commands;
    let is_part = |file: &&LoadedFile| file.claim != Claim::OtherProblem && !is_product(file, commands);
    // A zip need not list a folder that held only what an earlier build left.
    let emptied = own.iter().filter(|file| is_product(file, commands)).map(|file| folder_of(file.name()));
    let folders = BTreeSet::from_iter(folders.iter().map(String::as_str).chain(emptied));
    let own = Vec::from_iter(own.iter().filter(is_part).cloned());
    let from_root = |root: &str| {
        let mut files = below(&own, root);
        if assignment.provided.iter().any(|file| is_makefile(file.name()) && !file.name().contains('/')) {
            // `make` would prefer a `makefile` to the provided `Makefile`.
            files.retain(|file| file.name().contains('/') || !is_makefile(file.name()));
        }
        lay_over(&mut files, &assignment.provided, "");
        let languages = languages_of(assignment, &files);
        let reached = built(assignment, &files, &languages);
        let is_own = |file: &LoadedFile| file.author != Author::Teacher;
        let makefile = files.iter().position(|file| is_own(file) && is_makefile(file.name()));
        let lead = makefile.or(reached.iter().copied().filter(|&at| is_own(&files[at])).min()).unwrap_or(0);
        let kind =
            SourceKind::OwnBuild(OwnBuild { commands: commands.clone(), languages, is_compiled: false });
        let mut one = Interpretation { reached, ..Interpretation::new(kind, files, lead, Rank::default()) };
        one.folders = folders
            .iter()
            .filter_map(|folder| Some(folder.strip_prefix(root)?.trim_end_matches('/').to_owned()))
            .filter(|folder| !folder.is_empty())
            .collect();
        let is_chosen = one.files.iter().any(|file| file.is_chosen);
        let is_top = !own.iter().any(|file| {
            is_makefile(file.name())
                && folder_of(file.name()).len() < root.len()
                && root.starts_with(folder_of(file.name()))
        });
        one.rank = Rank { is_chosen, fits: true, is_work: one.has_work(), is_top, ..one.rank };
        one
    };
    roots(assignment, &own).into_iter().map(from_root).filter(|one| !one.files.is_empty()).collect()
}

/// Named from there.
pub fn below(files: &[LoadedFile], root: &str) -> Vec<LoadedFile> {
    files.iter().filter_map(|file| Some(file.renamed(file.name().strip_prefix(root)?.into()))).collect()
}

fn roots<'a>(assignment: &Assignment, files: &'a [LoadedFile]) -> Vec<&'a str> {
    let commands = &assignment.rules.commands;
    let build = commands.build.as_deref().unwrap_or_default();
    let makes_here =
        build.split_whitespace().next() == Some("make") && !build.contains(" -C") && !build.contains(" -f");
    let mut roots = Vec::from_iter(
        files.iter().filter(|file| makes_here && is_makefile(file.name())).map(|it| folder_of(it.name())),
    );
    roots.sort_by_key(|root| (root.matches('/').count(), *root));
    roots.dedup();
    roots.truncate(16);
    let paths = commands.words().chain(assignment.provided.iter().map(LoadedFile::name));
    let inner = paths.filter_map(|path| Some(path.trim_start_matches("./").split_once('/')?.0));
    let inner = Vec::from_iter(inner.chain(INNER_FOLDERS));
    let is_named =
        |file: &LoadedFile| commands.words().any(|word| file_name(word.as_ref()) == file.own_name());
    let tests = evident_tests(assignment, files);
    let is_part = |&at: &usize| {
        let file = &files[at];
        file.author == Author::Student
            && (file.is_source() || is_makefile(file.name()) || is_named(file))
            && !tests.contains(&at)
    };
    let mut parts = Vec::from_iter((0..files.len()).filter(is_part).map(|at| files[at].name()));
    // Work outside every Makefile's folder may be meant for a provided one.
    if roots.is_empty() || !parts.iter().any(|name| roots.iter().any(|root| name.starts_with(root))) {
        if parts.is_empty() {
            parts.extend(files.iter().map(LoadedFile::name));
        }
        let common = common_folder(parts.into_iter());
        let outer =
            common.split_inclusive('/').take_while(|part| !inner.contains(&part.trim_end_matches('/')));
        roots.push(&common[..outer.map(str::len).sum()]);
    }
    roots
}

/// The sources that its commands and build files name or match, and what those reach.
fn built(assignment: &Assignment, files: &[LoadedFile], languages: &[Arc<LanguageSettings>]) -> Vec<usize> {
    let commands = &assignment.rules.commands;
    let build = Vec::from_iter(commands.build.iter().flat_map(|line| line.split_whitespace()));
    let script = |file: &LoadedFile| {
        let is_run = !file.is_source() && commands.words().any(|word| Path::new(word).ends_with(file.name()));
        match is_makefile(file.name()) {
            true => Some(in_effect(&file.text, &build)),
            false => (is_run || file.own_name() == "CMakeLists.txt").then(|| file.text.to_string()),
        }
    };
    let scripts = files.iter().filter_map(|file| Some((folder_of(file.name()), script(file)?)));
    let scripts = Vec::from_iter(scripts.chain([("", Vec::from_iter(commands.words()).join(" "))]));
    let is_named = |file: &LoadedFile| {
        let name = stem(file.name());
        assignment.expects(file.name())
            || scripts
                .iter()
                .any(|(folder, text)| mentions(text, &name) || has_wildcard_for(text, folder, file))
    };
    // A script beside a compiled program only makes or tries it.
    let is_linked = |it: &&Arc<LanguageSettings>| !lang::of(it).conventions.is_script;
    let languages =
        Vec::from_iter(languages.iter().take(1).chain(languages.iter().skip(1).filter(is_linked)));
    let (tests, starts) =
        (evident_tests(assignment, files), |at: usize| files[at].outline().start >= Start::Acts);
    let mut sources =
        Vec::from_iter((0..files.len()).filter(|&at| languages.iter().any(|it| files[at].belongs_to(it))));
    let has_program = !tests.is_empty() && sources.iter().any(|at| !tests.contains(at) && starts(*at));
    sources.retain(|&at| {
        !tests.contains(&at) || !(files[at].uses_test_framework() || (has_program && starts(at)))
    });
    let named = Vec::from_iter(sources.iter().copied().filter(|&at| is_named(&files[at])));
    if named.is_empty() {
        return sources;
    }
    let reach = |language: &&Arc<LanguageSettings>| {
        let own = Vec::from_iter(named.iter().copied().filter(|&at| files[at].belongs_to(language)));
        if own.is_empty() { own } else { Graph::new(files, language).reach(&own, &[]).files }
    };
    Vec::from_iter(BTreeSet::from_iter(languages.iter().flat_map(reach)))
}

/// `script` lies in `folder`.
fn has_wildcard_for(script: &str, folder: &str, file: &LoadedFile) -> bool {
    let wildcard = format!("*.{}", extension(file.name()));
    let takes_it = |line: &str| {
        line.match_indices(&wildcard).any(|(at, _)| {
            let place = line[..at].rsplit([' ', '\t', '"', '\'', '=', ',']).next().unwrap_or_default();
            place.contains(['$', '*'])
                || SEARCHES.iter().any(|mark| line.contains(mark))
                || joined(folder, folder_of(place)).as_deref()
                    == Some(folder_of(file.name()).trim_end_matches('/'))
        })
    };
    script.contains("aux_source_directory") || script.lines().any(takes_it)
}

/// What an earlier build left would be judged in place of the sources, or names files of the student's machine.
pub fn is_product(file: &LoadedFile, commands: &OwnCommands) -> bool {
    let (kind, run) = (extension(file.name()), commands.run.as_deref().unwrap_or_default());
    let is_packed_program = commands.build.is_some()
        && run.windows(2).any(|pair| {
            pair[0] == "-jar" && Path::new(file.name()).ends_with(pair[1].trim_start_matches("./"))
        });
    let lists_dependencies = ["d", "dep", "deps", "po"].contains(&kind.as_str())
        && file.text.split_once(':').is_some_and(|(target, _)| target.contains(".o"));
    let is_cmakes = ["CMakeCache.txt", "cmake_install.cmake"].contains(&file.own_name().as_str())
        || file.text.starts_with("# CMAKE generated file");
    file.author != Author::Teacher
        && (PRODUCTS.split(' ').any(|product| product == kind)
            || file.is_binary()
            || is_packed_program
            || lists_dependencies
            || is_cmakes)
}

/// Whether `run` starts one of these files, or gives it to an interpreter.
pub fn runs_own_file(files: &[LoadedFile], commands: &OwnCommands) -> bool {
    let is_own = |word: &String| files.iter().any(|file| file.name() == word.trim_start_matches("./"));
    match commands.run.as_deref().unwrap_or_default() {
        [first, ..] if first.contains('/') && !first.starts_with('/') => is_own(first),
        words => {
            !words.iter().any(|word| word.contains('{'))
                && words.iter().skip(1).find(|word| !word.starts_with('-')).is_some_and(is_own)
        }
    }
}

/// The most used first. Compiled ones outrank the scripts that test them.
pub fn languages_of(assignment: &Assignment, files: &[LoadedFile]) -> Vec<Arc<LanguageSettings>> {
    let uses = |language: &LanguageSettings| {
        files
            .iter()
            .filter(|file| file.language.as_ref().is_some_and(|own| own.name == language.name))
            .count()
    };
    let mut used =
        Vec::from_iter(assignment.languages.0.iter().filter(|language| uses(language) > 0).cloned());
    used.sort_by_key(|language| {
        (language.run.iter().any(|word| word.contains("{main}")), Reverse(uses(language)))
    });
    used
}
