//! From an interpretation to what is built, and to the role of each file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::assignment::Assignment;
use super::files::is_makefile;
use super::graph::Graphs;
use super::interpretation::{Interpretation, NameRank};
use super::loaded_file::{Author, LoadedFile};
use super::starts::{evident_tests, is_greeting, is_named_as_test};
use super::surroundings::{Placement, may_stand_in_for_input, place};
use crate::lang;
use crate::model::call::Functions;
use crate::model::reading::REPLACED;
use crate::model::reading::{Claim, ClassifiedFile, LARGEST_DATA, Reading, Role};
use crate::model::source::{Origin, Purpose, Source, SourceKind};
use crate::model::source_file::SourceFile;
use crate::text::listed;

/// `submitted` is the whole submission, in which a copy of a provided file is still the student's.
pub fn source_of(assignment: &Assignment, submitted: &[LoadedFile], one: &Interpretation) -> Source {
    let placement = place(assignment, one);
    let mut reached = one.reached.clone();
    // Without a grammar, a language may need each file before those that use it. Others go by name, as `*.c` does.
    match one.reached().all(|file| file.reader().grammar.is_some()) {
        true => reached.sort_unstable(),
        false => reached.sort_by_key(|&at| Some(at) == one.entry),
    }
    let names = |files: &[usize]| Vec::from_iter(files.iter().map(|&at| one.files[at].name().to_owned()));
    let provided = assignment.provided.iter().map(|file| file.file.path.clone()).collect();
    let mut source = Source {
        path: Path::new(&one.files[one.lead].original_name).into(),
        kind: one.kind.clone(),
        files: placement.built.iter().map(|&at| one.files[at].file.clone()).collect(),
        entry: one.entry.map(|at| one.files[at].name().into()),
        origin: Arc::new(Origin { provided, ..Origin::default() }),
        purpose: assignment.rules.purpose.clone(),
        reading: Reading {
            reached: names(&reached),
            opened: names(&placement.in_working_folder),
            folders: one.folders.clone(),
            files: classified(assignment, submitted, one, &placement),
            starts_in: None,
            too_large: names(&placement.too_large),
            is_no_attempt: !one.has_work() || !(one.rank.fits || one.rank.name != NameRank::default()),
        },
    };
    if let Purpose::Calls(functions) = &source.purpose {
        source.kind = why_uncallable(&source, functions).map_or(source.kind.clone(), SourceKind::Unsupported);
    }
    source
}

/// The role of each submitted file, and then the provided files that are kept.
fn classified(
    assignment: &Assignment,
    submitted: &[LoadedFile],
    one: &Interpretation,
    placement: &Placement,
) -> Vec<ClassifiedFile> {
    let kept = Vec::from_iter(placement.built.iter().map(|&at| &one.files[at]));
    let is_provisional = has_build_command(&one.kind);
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
        let is_built = kept.is_some_and(|it| is_makefile(it.name()) && !it.is_backup);
        let is_data =
            kept.is_some() && file.is_source() && one.reached().any(|it| it.mentions(&file.own_name()));
        let (role, why) = match file.author {
            Author::Teacher => (Role::Provided, REPLACED),
            Author::Starter => (Role::Starter, "it is the starter's, unchanged"),
            _ if reached.is_some() && is_provisional => (Role::Judged, "provisional: the build may use it"),
            _ if reached.is_some() => (Role::Judged, "the cases reach it"),
            _ if is_built
                && matches!(one.kind, SourceKind::OwnBuild(_))
                && file.claim != Claim::OtherProblem =>
            {
                (Role::Judged, "it builds the program")
            }
            _ if file.claim == Claim::OtherProblem && file.is_source() => {
                (Role::PassedOver, "it is named for another problem")
            }
            _ if serves_another => (Role::PassedOver, "another problem's program imports it"),
            _ if is_greeting(file) => (Role::Starter, "it is the greeting that an IDE starts a project with"),
            _ if file.is_source() && (is_named_as_test(assignment, file) || tests.contains(&at)) => {
                (Role::OwnTest, "it is a test, and nothing that is judged reaches it")
            }
            _ if file.is_source() && !is_data => (Role::PassedOver, "nothing that is judged reaches it"),
            _ if kept.is_some() => (Role::Data, "the program or its build may read it"),
            _ if file.is_product => (Role::PassedOver, "an earlier build left it"),
            _ if placement.too_large.iter().any(|&at| is_it(&&one.files[at])) => {
                (Role::PassedOver, "it passes the size limit for data")
            }
            _ if may_stand_in_for_input(file.name()) => {
                (Role::OwnTest, "it could stand in for a case's input")
            }
            _ => (Role::PassedOver, "it is no part of the program that is judged"),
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

pub fn has_build_command(kind: &SourceKind) -> bool {
    matches!(kind, SourceKind::OwnBuild(own) if own.commands.build.is_some())
}

/// The source with the roles that its own build has shown. `compiled` names the files that the compilers read.
pub fn as_built(source: &Source, compiled: &BTreeSet<String>) -> Source {
    let is_linked = |name: &str| {
        lang::of_file(name)
            .or(lang::of_header(name))
            .is_some_and(|it| !it.conventions.is_script && !it.conventions.is_auxiliary)
    };
    let mut source = source.clone();
    // A suite's own build may be what compiles them.
    if !source
        .files
        .iter()
        .any(|file| is_linked(&file.name) && compiled.contains(&file.name) && !source.origin.holds(file))
    {
        return source;
    }
    for file in &mut source.reading.files {
        let mut names = source.files.iter().filter(|it| it.path == file.original.path).map(|it| &it.name);
        if !is_linked(&file.original.name) || file.role == Role::OwnTest {
            continue;
        }
        let is_loaded = file.built_as.is_some()
            || lang::of_file(&file.original.name).is_none_or(|it| it.conventions.links_one_main);
        file.built_as = names.find(|name| is_loaded && compiled.contains(*name)).cloned();
        match (file.role, &file.built_as) {
            (Role::Provided | Role::Starter, _) => {}
            (_, Some(_)) => (file.role, file.why) = (Role::Judged, "the build compiles it"),
            (_, None) => (file.role, file.why) = (Role::PassedOver, "it is no part of the built program"),
        }
    }
    source.reading.reached = source.reading.files.iter().filter_map(|file| file.built_as.clone()).collect();
    if let SourceKind::OwnBuild(own) = &mut source.kind {
        own.languages.sort_by_key(|language| !compiled.iter().any(|name| language.has_extension_of(name)));
    }
    source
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

/// Which file was judged, which could have been, and what was too large. Empty where there is nothing to say.
pub fn choice(source: &Source) -> String {
    let is_idle_starter = |file: &&ClassifiedFile| {
        let is_judged_too = || source.reading.judged().next().is_some();
        file.role == Role::Starter
            && file.built_as.is_none()
            && lang::of_file(&file.original.name).is_some()
            && is_judged_too()
    };
    let is_for_the_build = |file: &&ClassifiedFile| {
        has_build_command(&source.kind) && source.files.iter().any(|it| it.path == file.original.path)
    };
    let others = source.reading.unread().chain(source.reading.files.iter().filter(is_idle_starter));
    let others = others.filter(|file| !is_for_the_build(file));
    let (others, too_large) =
        (listed(others.map(|file| &file.original.name)), listed(source.reading.too_large.iter()));
    let has_choice = !others.is_empty() && !matches!(source.kind, SourceKind::InDoubt(_));
    let notes = [
        has_choice.then(|| format!("{} was judged, and not {others}", source.path.display())),
        (!too_large.is_empty())
            .then(|| format!("{too_large} was left out, since the limit for data is {LARGEST_DATA}")),
    ];
    Vec::from_iter(notes.into_iter().flatten()).join("; ")
}
