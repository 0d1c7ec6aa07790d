//! From an interpretation to what is built, and to the role of each file.

use std::path::Path;
use std::sync::Arc;

use super::assignment::Assignment;
use super::data_files::{is_named_like_a_case, may_be_opened};
use super::files::is_makefile;
use super::graph::Graphs;
use super::interpretation::Interpretation;
use super::loaded_file::{Author, Claim, LoadedFile};
use super::own_build::is_product;
use super::starts::{evident_tests, is_greeting, is_named_as_test};
use crate::lang;
use crate::model::call::Functions;
use crate::model::reading::{ClassifiedFile, Reading, Role};
use crate::model::source::{Origin, Purpose, Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::text::units::Bytes;
use crate::text::{extension, listed};

/// `submitted` is the whole submission, in which a copy of a provided file is still the student's.
pub fn source_of(assignment: &Assignment, submitted: &[LoadedFile], one: &Interpretation) -> Source {
    let texts = Vec::from_iter(one.reached().map(|file| &*file.text));
    let kept = one.files.iter().enumerate().filter(|&(at, _)| is_kept(assignment, one, at, &texts));
    let kept = Vec::from_iter(kept.map(|found| found.1));
    let mut reached = one.reached.clone();
    // Without a grammar, a language may need each file before those that use it. Others go by name, as `*.c` does.
    match one.reached().all(|file| file.reader().grammar.is_some()) {
        true => reached.sort_unstable(),
        false => reached.sort_by_key(|&at| Some(at) == one.entry),
    }
    let names = |files: &mut dyn Iterator<Item = &LoadedFile>| {
        Vec::from_iter(files.map(|file| file.name().to_owned()))
    };
    let provided = assignment.provided.iter().map(|file| file.file.path.clone()).collect();
    let mut source = Source {
        path: Path::new(&one.files[one.lead].original_name).into(),
        kind: one.kind.clone(),
        files: kept.iter().map(|file| file.file.clone()).collect(),
        entry: one.entry.map(|at| one.files[at].name().into()),
        origin: Arc::new(Origin { provided, ..Origin::default() }),
        purpose: assignment.rules.purpose.clone(),
        reading: Reading {
            reached: names(&mut reached.iter().map(|&at| &one.files[at])),
            opened: names(&mut kept.iter().copied().filter(|file| is_opened(file, one, &texts))),
            folders: one.folders.clone(),
            files: classified(assignment, submitted, one, &kept),
        },
    };
    if let Purpose::Calls(functions) = &source.purpose {
        source.kind = why_uncallable(&source, functions).map_or(source.kind.clone(), SourceKind::Unsupported);
    }
    source
}

/// Whether a run must find this file in its working folder. `texts` are those of the sources that are reached.
fn is_opened(file: &LoadedFile, one: &Interpretation, texts: &[&str]) -> bool {
    let is_named = || {
        may_be_opened(file.name(), file.size, texts)
            && !file.is_executable()
            && !is_named_like_a_case(file.name())
    };
    // A shell looks for `. ./lib.sh` in its working folder.
    let is_sourced = || {
        file.reader().conventions.is_auxiliary
            && file.name() != one.files[one.lead].name()
            && texts.iter().any(|text| text.contains(&file.own_name()))
    };
    if file.is_source() { is_sourced() } else { file.author == Author::Teacher || is_named() }
}

/// Whether the interpretation's file at this index goes to the build.
fn is_kept(assignment: &Assignment, one: &Interpretation, at: usize, texts: &[&str]) -> bool {
    let file = &one.files[at];
    match &one.kind {
        _ if one.reached.contains(&at) || file.author == Author::Teacher => true,
        _ if file.is_set_aside || file.claim == Claim::OtherProblem => false,
        SourceKind::Executable => at == one.lead,
        SourceKind::OwnBuild(own) if !own.is_compiled => true,
        _ if matches!(assignment.rules.purpose, Purpose::Suite(_)) => true,
        _ => one.kind.language().is_some_and(|language| {
            let is_resource = file.size <= Bytes::mib(1).0
                && (extension(file.name()) == "json" || file.name().contains("resources/"));
            file.belongs_to(language)
                || is_resource
                || file
                    .name()
                    .split('/')
                    .any(|part| Some(part) == lang::of(language).conventions.vendor_folder)
                || lang::of(language).conventions.project_files.contains(&file.own_name().as_str())
                || is_opened(file, one, texts)
        }),
    }
}

/// The role of each submitted file, and then the provided files that are kept.
fn classified(
    assignment: &Assignment,
    submitted: &[LoadedFile],
    one: &Interpretation,
    kept: &[&LoadedFile],
) -> Vec<ClassifiedFile> {
    let tests = evident_tests(assignment, submitted);
    let of_other_problems = Graphs::new(submitted)
        .imported_from((0..submitted.len()).filter(|&at| submitted[at].claim == Claim::OtherProblem));
    let read = |at: usize| {
        let (file, is_it) = (&submitted[at], |it: &&LoadedFile| {
            it.original_name == submitted[at].original_name && it.file.path == submitted[at].file.path
        });
        let (reached, kept) = (one.reached().find(is_it), kept.iter().copied().find(is_it));
        let serves_another =
            reached.is_none() && file.claim == Claim::Open && of_other_problems.contains(&at);
        let is_built =
            kept.is_some_and(|it| is_makefile(it.name()) || matches!(one.kind, SourceKind::Executable));
        let (role, why) = match file.author {
            Author::Teacher => (Role::Provided, "the course's own file takes its place"),
            Author::Starter => (Role::Starter, "it is the starter's, unchanged"),
            _ if reached.is_some() => (Role::Judged, "the cases reach it"),
            _ if is_built && (matches!(one.kind, SourceKind::OwnBuild(_)) || file.is_executable()) => {
                (Role::Judged, "it builds or is the program")
            }
            _ if file.claim == Claim::OtherProblem => (Role::PassedOver, "it is named for another problem"),
            _ if serves_another => (Role::PassedOver, "another problem's program imports it"),
            _ if is_greeting(file) => (Role::Starter, "it is the greeting that an IDE starts a project with"),
            _ if file.is_source() && (is_named_as_test(assignment, file) || tests.contains(&at)) => {
                (Role::OwnTest, "it is a test, and nothing that is judged reaches it")
            }
            _ if file.is_source() => (Role::PassedOver, "nothing that is judged reaches it"),
            _ if is_product(file, &assignment.rules.commands) => {
                (Role::PassedOver, "an earlier build left it")
            }
            _ if kept.is_some() => (Role::Data, "the program or its build may read it"),
            _ if is_named_like_a_case(file.name()) => {
                (Role::OwnTest, "it is named like a case, and must not stand in for one")
            }
            _ => (Role::PassedOver, "it is no source, and no source names it"),
        };
        ClassifiedFile {
            original: SourceFile { name: file.original_name.clone(), path: file.file.path.clone() },
            built_as: reached.map(|file| file.name().into()),
            role,
            why,
            is_changed_source: file.is_changed_source() && !serves_another,
            is_chosen: file.is_chosen,
        }
    };
    let mut files = Vec::from_iter((0..submitted.len()).map(read));
    for given in
        assignment.provided.iter().filter(|given| kept.iter().any(|file| file.file.path == given.file.path))
    {
        let built_as =
            one.reached().find(|file| file.file.path == given.file.path).map(|file| file.name().into());
        let why = "the course provides it";
        files.push(ClassifiedFile {
            original: given.file.clone(),
            built_as,
            role: Role::Provided,
            why,
            is_changed_source: false,
            is_chosen: false,
        });
    }
    files
}

fn why_uncallable(source: &Source, functions: &Functions) -> Option<String> {
    let name = source.language_name();
    match (source.language().and_then(|language| lang::of(language).call_driver), &functions.signature) {
        (None, _) => Some(format!(
            "a function cannot be called in {name}; calls work in Python, JavaScript, Java, C, C++ and Rust"
        )),
        (Some(driver), _) if !driver.is_typed() => None,
        (_, None) => {
            Some(format!("calling a function in {name} needs its types; set `signature` in judge.toml"))
        }
        (Some(driver), Some(signature)) => driver
            .missing_type(signature)
            .map(|kind| format!("the signature's `{kind}` has no counterpart in {name}")),
    }
}

/// Which file was judged, and which could have been. Empty where there was no other.
pub fn choice(source: &Source) -> String {
    let is_idle_starter = |file: &&ClassifiedFile| {
        let is_judged_too = || source.reading.judged().next().is_some();
        file.role == Role::Starter
            && file.built_as.is_none()
            && lang::of_file(&file.original.name).is_some()
            && is_judged_too()
    };
    let others = source.reading.unread().chain(source.reading.files.iter().filter(is_idle_starter));
    match listed(others.map(|file| &file.original.name)) {
        others if others.is_empty() || matches!(source.kind, SourceKind::InDoubt(_)) => String::new(),
        others => format!("{} was judged, and not {others}", source.path.display()),
    }
}
