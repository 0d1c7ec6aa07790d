//! How two readings of a submission are related, which decides who chooses between them.

use std::collections::HashSet;

use super::assignment::{Assignment, digest};
use super::interpretation::Interpretation;
use super::loaded_file::{Author, LoadedFile, is_in_word};
use crate::model::reading::Claim;
use crate::model::source::{Purpose, RivalKind};
use crate::text::file_names::{folder_of, is_called_main};
use crate::text::stem;

/// The same for two interpretations that build the same.
pub fn identity(one: &Interpretation) -> Vec<(String, blake3::Hash)> {
    let parts = one.reached().chain(one.files.get(one.entry.unwrap_or(one.lead)));
    let depth = one.files.get(one.lead).map_or(0, |lead| lead.name().matches('/').count());
    let root = one.entry.is_none().then(|| (depth.to_string(), blake3::hash(&[])));
    parts.map(|file| (file.own_name(), digest(file))).chain(root).collect()
}

/// The first of some ranked interpretations, and those that are as likely.
pub fn ties(all: &[Interpretation]) -> Vec<&Interpretation> {
    let is_tie = |one: &&Interpretation| one.rank == all[0].rank && one.rank.fits && one.rank.is_work;
    all.iter().take(1).chain(all.iter().skip(1).filter(is_tie)).collect()
}

/// The reading of a file that has the very name asked for, where the first reading is of another file.
pub fn named_but_outranked<'a>(
    assignment: &Assignment,
    all: &'a [Interpretation],
) -> Option<&'a Interpretation> {
    let lead = |one: &'a Interpretation| {
        one.entry.map(|at| &one.files[at]).filter(|it| it.author == Author::Student)
    };
    let is_named = |file: &&LoadedFile| {
        !file.is_backup
            && (stem(file.name()).eq_ignore_ascii_case(assignment.problem) || assignment.expects(file.name()))
    };
    let first =
        all.first().filter(|first| lead(first).is_some() && !first.reached().any(|it| is_named(&it)))?;
    let start = &lead(first)?.original_name;
    let is_apart = |one: &&Interpretation| !one.reached().any(|it| it.original_name == *start);
    all.iter().filter(is_apart).find(|one| one.rank != first.rank && lead(one).filter(is_named).is_some())
}

/// The reading of a file that the first one imports, where both define all that is called. The first may be its checker.
pub fn imported_namesake<'a>(
    assignment: &Assignment,
    all: &'a [Interpretation],
) -> Option<&'a Interpretation> {
    let lead =
        |one: &'a Interpretation| one.entry.map(|at| &one.files[at]).filter(|it| it.language.is_some());
    let is_called = matches!(assignment.rules.purpose, Purpose::Calls(_));
    let first =
        all.first().filter(|first| is_called && first.rank.found > 0 && !first.rank.name.is_expected)?;
    let is_imported = |file: &LoadedFile| first.judged().any(|it| it.original_name == file.original_name);
    let is_plain = lead(first).is_some_and(|it| !stem(it.name()).eq_ignore_ascii_case(assignment.problem));
    let is_namesake = |one: &&Interpretation| one.rank.found == first.rank.found && one.entry != first.entry;
    all[1..].iter().filter(is_namesake).find(|one| is_plain && lead(one).is_some_and(is_imported))
}

pub fn kind_of(
    assignment: &Assignment,
    first: &Interpretation,
    other: &Interpretation,
    is_settled: bool,
) -> RivalKind {
    let reaches = |a: &Interpretation, b: &Interpretation| {
        b.judged().next().is_some()
            && b.judged().all(|file| a.reached().any(|it| it.original_name == file.original_name))
    };
    let lead = first.files.get(first.lead).filter(|_| first.has_work());
    let is_named = lead.is_some_and(|it| it.claim == Claim::ThisProblem || assignment.expects(it.name()));
    let is_test = other.entry.is_some()
        && !other.rank.fits
        && other.rank.found > 0
        && (is_named || reaches(other, first));
    // A program that reads no input, and only imports the other, may be a trial of it.
    let is_trial = reaches(first, other) && lead.is_some_and(|it| !it.reads_input());
    let replaces_calls = matches!(assignment.rules.purpose, Purpose::Calls(_)) && first.rank.found > 0;
    match () {
        () if is_settled => RivalKind::Rearranged,
        () if is_test || (first.rank != other.rank && !other.rank.is_current) => RivalKind::Doubtful,
        () if !other.has_work() && is_named => RivalKind::Outranked,
        () if !other.has_work() => RivalKind::Unlikely,
        () if first.rank != other.rank && (is_trial || (reaches(other, first) && !replaces_calls)) => {
            RivalKind::Rearranged
        }
        () if is_version(assignment, first, other) && first.rank == other.rank => RivalKind::Twin,
        () if is_version(assignment, first, other) || reaches(first, other) => RivalKind::Doubtful,
        () if is_named && first.rank != other.rank => RivalKind::Outranked,
        () => RivalKind::Unrelated,
    }
}

/// Whether both are the same work at different stages: they have the same job, names or text.
fn is_version(assignment: &Assignment, first: &Interpretation, other: &Interpretation) -> bool {
    let (own, theirs) = (only_in(first, other), only_in(other, first));
    let start = |one: &Interpretation| one.entry.map(|at| one.files[at].file.path.clone());
    let has_namesake = |file: &&&LoadedFile| {
        !is_called_main(file.name()) && theirs.iter().any(|it| it.own_name() == file.own_name())
    };
    let namesakes = own.iter().filter(has_namesake).count();
    let is_called = matches!(assignment.rules.purpose, Purpose::Calls(_));
    let [own_runs, their_runs] = [&own, &theirs].map(|files| runs_of_tokens(files));
    let shared = own_runs.intersection(&their_runs).count();
    // A lecture's `bank.py` is no version of the exercise's, if they lie apart and have hardly a line alike.
    let folder = |files: &[&LoadedFile]| {
        files.first().map(|it| folder_of(&it.original_name).to_owned()).unwrap_or_default()
    };
    let lie_apart = [folder(&own), folder(&theirs)].iter().all(|it| it.matches('/').count() > 0)
        && !folder(&own).starts_with(&folder(&theirs))
        && !folder(&theirs).starts_with(&folder(&own));
    let are_strangers = lie_apart
        && own_runs.len().min(their_runs.len()) > 25
        && shared * 12 < own_runs.len() + their_runs.len();
    first.has_work()
        && ((is_called && first.rank.fits && other.rank.fits)
            || (start(first).is_some() && start(first) == start(other))
            || (namesakes * 2 > own.len().min(theirs.len()) && !are_strangers)
            || shared * 4 > own_runs.len() + their_runs.len())
}

fn only_in<'a>(one: &'a Interpretation, other: &Interpretation) -> Vec<&'a LoadedFile> {
    let is_own = |file: &&LoadedFile| !other.reached().any(|it| it.original_name == file.original_name);
    one.reached().filter(|file| file.author == Author::Student).filter(is_own).collect()
}

/// Each three words or signs in a row.
fn runs_of_tokens<'a>(files: &[&'a LoadedFile]) -> HashSet<[&'a str; 3]> {
    let pieces = files.iter().flat_map(|file| file.text.split_inclusive(|c| !is_in_word(c)));
    let tokens = Vec::from_iter(pieces.map(str::trim).filter(|token| !token.is_empty()).take(1 << 20));
    tokens.windows(3).map(|run| [run[0], run[1], run[2]]).collect()
}
