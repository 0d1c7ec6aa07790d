//! The files at which a program could start, or whose functions could be called, and how likely each is.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::assignment::Assignment;
use super::graph::{Graph, Graphs};
use super::interpretation::{NameRank, Rank};
use super::loaded_file::{Author, LoadedFile, is_often_data};
use super::suffix::without_suffix;
use crate::model::reading::Claim;
use crate::model::source::Purpose;
use crate::syntax::outline::Start;
use crate::text::file_names::{folder_of, is_called_main};
use crate::text::{has_test_word, stem};

pub fn is_named_as_test(assignment: &Assignment, file: &LoadedFile) -> bool {
    // In a problem called `primality_test`, that word says nothing about a file.
    has_test_word(&stem(file.name())) && !has_test_word(assignment.problem)
}

/// No one sign is enough: `test_scores.py` may be the work, and the work may hold tests of itself.
pub fn evident_tests(assignment: &Assignment, files: &[LoadedFile]) -> HashSet<usize> {
    let graphs = Graphs::new(files);
    let tries_another = |at: usize| {
        !assignment.expects(files[at].name())
            && graphs.of(at).is_some_and(|it| it.needed_by(at).next().is_some())
    };
    let defines_work =
        |file: &LoadedFile| assignment.expected.iter().any(|it| it.names_shared_with(file) > 0);
    let is_test =
        |&at: &usize| match (is_named_as_test(assignment, &files[at]), files[at].uses_test_framework()) {
            (true, true) => true,
            (true, false) => tries_another(at),
            (false, true) => tries_another(at) && !defines_work(&files[at]),
            (false, false) => false,
        };
    (0..files.len()).filter(|&at| files[at].author != Author::Teacher).filter(is_test).collect()
}

/// The greeting that an IDE starts a project with is a starter too.
pub fn is_greeting(file: &LoadedFile) -> bool {
    const GREETINGS: [&str; 4] = ["hello world", "hello, world", "hello and welcome", "hi, {name}"];
    file.text.len() < 1200
        && is_called_main(file.name())
        && !file.reads_input()
        && Some(file.text.to_lowercase())
            .is_some_and(|text| GREETINGS.iter().any(|words| text.contains(words)))
}

/// The likeliest first.
pub fn ranked(assignment: &Assignment, files: &[LoadedFile]) -> Vec<(Rank, usize)> {
    let may_start = |file: &LoadedFile| {
        file.author != Author::Teacher && (file.claim != Claim::OtherProblem || assignment.is_thorough)
    };
    let starts =
        Vec::from_iter((0..files.len()).filter(|&at| files[at].language.is_some() && may_start(&files[at])));
    if let [only] = starts[..] {
        let is_work = files.iter().any(LoadedFile::is_changed_source);
        return vec![(
            Rank { is_chosen: files[only].is_chosen, fits: true, is_work, ..Rank::default() },
            only,
        )];
    }
    let (graphs, tests) = (Graphs::new(files), evident_tests(assignment, files));
    let graph = |at: usize| graphs.of(at);
    let callers = starts.iter().filter(|at| !tests.contains(at));
    let needed =
        HashSet::<usize>::from_iter(callers.filter_map(|&at| Some(graph(at)?.needed_by(at))).flatten());
    let is_data = |file: &LoadedFile| {
        let names_it =
            |&other: &usize| files[other].name() != file.name() && files[other].mentions(&file.own_name());
        is_often_data(file.name(), assignment.languages) && starts.iter().any(names_it)
    };
    let rank = |at: usize| {
        let (file, plain) = (&files[at], without_suffix(files[at].name()));
        let is_written =
            |at: usize| files[at].is_changed_source() && !tests.contains(&at) && !is_greeting(&files[at]);
        let reaches_work = |graph: &Graph| graph.reach(&[at], &[]).files.into_iter().any(is_written);
        let found = match &assignment.rules.purpose {
            Purpose::Calls(functions) => {
                let headers = graph(at).into_iter().flat_map(|graph| graph.imported_by(at));
                let parts = headers.map(|at| &files[at]).filter(|file| file.language.is_none()).chain([file]);
                let defined = HashSet::<String>::from_iter(parts.flat_map(callable_in));
                functions.names.iter().filter(|name| defined.contains(*name)).count()
            }
            _ => usize::from(file.outline().start >= Start::Acts),
        };
        let (is_expected, is_main) = (assignment.expects(&plain), is_called_main(&plain));
        Rank {
            is_chosen: file.is_chosen,
            fits: found > 0 && !tests.contains(&at),
            is_work: is_written(at) || graph(at).is_some_and(reaches_work),
            is_not_named_as_test: !tests.contains(&at)
                && (is_expected || !is_named_as_test(assignment, file)),
            found,
            is_named_module: is_expected && matches!(assignment.rules.purpose, Purpose::Calls(_)),
            is_top: is_main || !(needed.contains(&at) || (!is_expected && is_data(file))),
            name: NameRank { is_expected, is_for_this_problem: file.claim == Claim::ThisProblem, is_main },
            is_changed: file.author == Author::Student,
            is_in_folder_of_tests: Reverse(has_test_word(folder_of(&file.original_name))),
            ..Rank::default()
        }
    };
    let mut ranked = Vec::from_iter(starts.iter().map(|&at| (rank(at), at)));
    // Where nothing fits, the compiler says what is missing, and one file is as good for that as another.
    ranked.sort_by_key(|&(rank, at)| Reverse((rank, files[at].outline().start as u8)));
    ranked
}

pub fn callable_in(file: &LoadedFile) -> Vec<String> {
    file.reader()
        .call_driver
        .zip(file.syntax())
        .map(|(driver, syntax)| driver.defined(&syntax))
        .unwrap_or_default()
}
