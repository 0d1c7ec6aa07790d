//! A solution that its problem's `build` and `run` put together.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::assignment::Assignment;
use super::files::is_makefile;
use super::graph::Graph;
use super::interpretation::{Interpretation, NameRank, Rank, lay_over};
use super::loaded_file::{Author, LoadedFile, is_often_data, mentions};
use super::starts::evident_tests;
use crate::lang;
use crate::model::language::LanguageSettings;
use crate::model::reading::Claim;
use crate::model::source::{OwnBuild, OwnCommands, SourceKind};
use crate::syntax::outline::Start;
use crate::text::file_names::{common_folder, folder_of, folders_above};
use crate::text::{extension, file_name, stem};

/// These are part of a project, and never a wrapper around it.
const INNER_FOLDERS: [&str; 3] = ["src", "include", "lib"];
/// How many folders are tried as the root of a project.
const MOST_ROOTS: usize = 64;

/// An interpretation for each folder that could be the project's root.
pub fn interpretations(
    assignment: &Assignment,
    own: &[LoadedFile],
    folders: &[String],
) -> Vec<Interpretation> {
    let commands = &assignment.rules.commands;
    // A zip need not list a folder that held only what an earlier build left.
    let emptied = own.iter().filter(|file| file.is_product).map(|file| folder_of(file.name()));
    let folders = BTreeSet::from_iter(folders.iter().map(String::as_str).chain(emptied));
    let roots = roots(assignment, own);
    let from_root = |root: &str| {
        let mut files = below(own, root);
        if assignment.provided.iter().any(|file| is_makefile(file.name()) && !file.name().contains('/')) {
            // `make` would prefer a `makefile` to the provided `Makefile`.
            files.retain(|file| file.name().contains('/') || !is_makefile(file.name()));
        }
        lay_over(&mut files, &assignment.provided, "");
        let languages = languages_of(assignment, &files);
        let reached = likely_sources(assignment, &files, &languages);
        let is_own = |file: &LoadedFile| file.author != Author::Teacher;
        let makefiles = (0..files.len()).filter(|&at| is_own(&files[at]) && is_makefile(files[at].name()));
        let makefile = makefiles.min_by_key(|&at| files[at].name().len());
        let lead = makefile.or(reached.iter().copied().filter(|&at| is_own(&files[at])).min()).unwrap_or(0);
        let kind =
            SourceKind::OwnBuild(OwnBuild { commands: commands.clone(), languages, is_compiled: false });
        let mut one = Interpretation { reached, ..Interpretation::new(kind, files, lead, Rank::default()) };
        one.folders = folders
            .iter()
            .filter_map(|folder| Some(folder.strip_prefix(root)?.trim_end_matches('/').to_owned()))
            .filter(|folder| !folder.is_empty())
            .collect();
        let holds_makefile =
            |folder: &str| own.iter().any(|it| is_makefile(it.name()) && folder_of(it.name()) == folder);
        // A file belongs to the project of the nearest Makefile.
        let is_chosen =
            own.iter().filter(|file| file.is_chosen && file.name().starts_with(root)).any(|file| {
                !folders_above(file.name()).any(|folder| folder.len() > root.len() && roots.contains(&folder))
            });
        let is_top = !folders_above(root).skip(1).any(holds_makefile);
        let is_named = one.files.get(lead).is_some_and(|file| file.claim == Claim::ThisProblem);
        let name = NameRank { is_for_this_problem: is_named, ..NameRank::default() };
        one.rank = Rank { is_chosen, fits: true, is_work: one.has_work(), is_top, name, ..one.rank };
        one
    };
    roots.iter().copied().map(from_root).filter(|one| !one.files.is_empty()).collect()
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
    let mut makefiles = Vec::from_iter(files.iter().filter(|file| makes_here && is_makefile(file.name())));
    makefiles
        .sort_by_key(|it| (Reverse((it.is_chosen, it.claim)), it.name().matches('/').count(), it.name()));
    let mut roots = Vec::from_iter(makefiles.into_iter().map(|it| folder_of(it.name())));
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
    let mut parts = Vec::from_iter((0..files.len()).filter(is_part).map(|at| &files[at]));
    let project_of = |folder: &'a str| {
        let outer =
            folder.split_inclusive('/').take_while(|part| !inner.contains(&part.trim_end_matches('/')));
        &folder[..outer.map(str::len).sum()]
    };
    // Work outside every Makefile's folder may be meant for a provided one.
    if roots.is_empty() || !parts.iter().any(|file| roots.iter().any(|root| file.name().starts_with(root))) {
        if parts.is_empty() {
            parts.extend(files);
        }
        let others =
            Vec::from_iter(parts.iter().filter(|_| assignment.is_thorough).map(|it| folder_of(it.name())));
        let rank = |file: &LoadedFile| (file.claim != Claim::OtherProblem, !file.is_backup, is_named(file));
        let chosen = parts.iter().find(|file| file.is_chosen).map(|file| project_of(folder_of(file.name())));
        let best = parts.iter().map(|file| rank(file)).max();
        parts.retain(|file| Some(rank(file)) == best);
        roots.push(project_of(common_folder(parts.iter().map(|file| file.name()))));
        roots.extend(others.into_iter().map(project_of).chain(chosen));
    }
    let mut seen = HashSet::new();
    roots.into_iter().filter(|root| seen.insert(*root)).take(MOST_ROOTS).collect()
}

/// The problem's commands, and the scripts and Makefiles that they use.
fn build_texts(commands: &OwnCommands, files: &[LoadedFile]) -> String {
    let is_used = |file: &&LoadedFile| {
        let is_run = !file.is_source() && commands.words().any(|word| Path::new(word).ends_with(file.name()));
        is_run || (!file.is_backup && (is_makefile(file.name()) || file.own_name() == "CMakeLists.txt"))
    };
    Vec::from_iter(commands.words().chain(files.iter().filter(is_used).map(|file| &*file.text))).join(" ")
}

/// What counts as built until the build has shown which sources it compiles. No build shows that of scripts.
fn likely_sources(
    assignment: &Assignment,
    files: &[LoadedFile],
    languages: &[Arc<LanguageSettings>],
) -> Vec<usize> {
    let Some(main) = languages.first() else { return Vec::new() };
    let is_script = |language: &LanguageSettings| lang::of(language).conventions.is_script;
    let (tests, starts) =
        (evident_tests(assignment, files), |at: usize| files[at].outline().start >= Start::Acts);
    let is_built = |file: &LoadedFile| {
        file.belongs_to(main) || languages.iter().any(|it| !is_script(it) && file.belongs_to(it))
    };
    let mut sources = Vec::from_iter((0..files.len()).filter(|&at| is_built(&files[at])));
    let has_program = !tests.is_empty() && sources.iter().any(|at| !tests.contains(at) && starts(*at));
    sources.retain(|&at| {
        !tests.contains(&at) || !(files[at].uses_test_framework() || (has_program && starts(at)))
    });
    let rank = |&at: &usize| (files[at].claim != Claim::OtherProblem, !files[at].is_backup);
    let best = sources.iter().filter(|&&at| files[at].author != Author::Teacher).map(rank).max();
    sources.retain(|at| Some(rank(at)) >= best || files[*at].author == Author::Teacher);
    let texts = build_texts(&assignment.rules.commands, files);
    let is_named =
        |&at: &usize| assignment.expects(files[at].name()) || mentions(&texts, &stem(files[at].name()));
    let named = Vec::from_iter(sources.iter().copied().filter(is_named));
    if is_script(main) && !named.is_empty() {
        sources = Graph::new(files, main).reach(&named, &[]).files;
    } else if !lang::of(main).conventions.links_one_main {
        // Only the classes that the started one leads to are ever loaded.
        let run = assignment.rules.commands.run.iter().flatten();
        let is_started =
            |&at: &usize| run.clone().any(|word| word.rsplit('.').next() == Some(&stem(files[at].name())));
        if let Some(started) = sources.iter().copied().find(is_started) {
            sources = Graph::new(files, main).reach(&[started], &[]).files;
        }
    }
    // The course's script may read the student's source, as one reads a query.
    let is_read = |file: &LoadedFile| assignment.provided.iter().any(|it| it.mentions(&file.own_name()));
    let read = (0..files.len()).filter(|&at| {
        files[at].is_changed_source()
            && is_often_data(files[at].name(), assignment.languages)
            && is_read(&files[at])
    });
    Vec::from_iter(BTreeSet::from_iter(sources.into_iter().chain(read)))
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

/// The likeliest first: one whose sources the build names, then a compiled one, then the most used.
pub fn languages_of(assignment: &Assignment, files: &[LoadedFile]) -> Vec<Arc<LanguageSettings>> {
    let texts = build_texts(&assignment.rules.commands, files);
    let rank = |language: &LanguageSettings| {
        let own =
            files.iter().filter(|file| file.language.as_ref().is_some_and(|own| own.name == language.name));
        let is_named = |file: &LoadedFile| {
            let kind = extension(file.name());
            assignment.expects(file.name()) && !assignment.expected.is_empty()
                || [file.own_name(), format!("{}.o", stem(file.name()))]
                    .iter()
                    .any(|name| mentions(&texts, name))
                || texts.contains(&format!("*.{kind}"))
        };
        let is_compiled = !language.run.iter().any(|word| word.contains("{main}"));
        (own.clone().any(is_named), is_compiled, own.count())
    };
    let mut used =
        Vec::from_iter(assignment.languages.0.iter().map(|it| (rank(it), it)).filter(|it| it.0.2 > 0));
    used.sort_by_key(|it| Reverse(it.0));
    used.into_iter().map(|it| Arc::clone(it.1)).collect()
}
