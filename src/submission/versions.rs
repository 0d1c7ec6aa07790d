//! Files that stand for another name: a download's copies, and work that was saved under a name of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::assignment::{Assignment, ExpectedSource};
use super::files::is_makefile;
use super::interpretation::MOST_JUDGED;
use super::loaded_file::{Author, LoadedFile, is_header};
use super::mentions::Mentions;
use super::starts::evident_tests;
use super::suffix::without_suffix;
use crate::model::reading::Claim;
use crate::model::source::Purpose;
use crate::text::file_names::folder_of;
use crate::text::{extension, stem};

/// The sets of files that could be meant, each with one version of every file under the name that is needed.
pub fn variants(assignment: &Assignment, files: &[LoadedFile]) -> Vec<Vec<LoadedFile>> {
    let all = || files.iter().chain(&assignment.provided);
    let readers = Mentions::new(all().filter(|it| it.is_source() || is_makefile(&without_suffix(it.name()))));
    let mut copies = HashMap::<_, Vec<_>>::new();
    all().for_each(|file| copies.entry(without_suffix(file.name())).or_default().push(file));
    let mut files = Vec::from_iter(
        files.iter().map(|file| file.renamed(needed_name(assignment, file, &readers, &copies))),
    );
    name_stand_ins(assignment, &mut files);
    let is_outdated = |file: &LoadedFile| {
        let is_newer = |it: &LoadedFile| it.is_changed_source() && it.own_name() == file.own_name();
        let namesakes = assignment.expected.iter().filter(|expected| expected.own_name() == file.own_name());
        file.author == Author::Starter && namesakes.count() == 1 && files.iter().any(is_newer)
    };
    let mut by_name = BTreeMap::<&str, Vec<(usize, &LoadedFile)>>::new();
    for found in files.iter().enumerate().filter(|(_, file)| !is_outdated(file)) {
        by_name.entry(found.1.name()).or_default().push(found);
    }
    let mut groups = Vec::from_iter(by_name.into_values());
    groups.sort_by_key(|versions| versions[0].0);
    let mut variants = vec![Vec::new()];
    for mut versions in groups {
        let rank = |file: &LoadedFile| (file.is_chosen, file.author != Author::Starter);
        let best = versions.iter().map(|version| rank(version.1)).max();
        versions.retain(|version| Some(rank(version.1)) == best);
        versions.sort_by_key(|version| version.1.original_name.len());
        let is_first = |at: &usize| !versions[..*at].iter().any(|it| it.1.text == versions[*at].1.text);
        let distinct = Vec::from_iter((0..versions.len()).filter(is_first).map(|at| versions[at].1));
        let earlier = if distinct.len() > 1 { variants.clone() } else { Vec::new() };
        variants.iter_mut().for_each(|variant| variant.push(distinct[0].clone()));
        for version in &distinct[1..] {
            let room = (MOST_JUDGED + 1).saturating_sub(variants.len());
            variants.extend(
                earlier.iter().take(room).map(|variant| [variant, &[(*version).clone()][..]].concat()),
            );
        }
    }
    variants
}

/// `copies` holds all files by their names without a suffix.
fn needed_name(
    assignment: &Assignment,
    file: &LoadedFile,
    readers: &Mentions,
    copies: &HashMap<String, Vec<&LoadedFile>>,
) -> String {
    let plain = without_suffix(file.name());
    let (folder, own) = plain.split_at(folder_of(&plain).len());
    let expected = assignment.expected.iter().map(ExpectedSource::own_name);
    if file.author == Author::Teacher || expected.clone().any(|name| name == file.own_name()) {
        return file.name().into();
    }
    let wanted = expected.into_iter().find(|name| name.eq_ignore_ascii_case(own));
    if plain == file.name() && wanted.is_none() {
        return plain;
    }
    let is_mentioned = |name: &str| {
        let is_on_command_line =
            assignment.rules.commands.words().any(|word| Path::new(word).ends_with(name));
        let name = if file.is_source() { stem(name) } else { name.into() };
        is_on_command_line || readers.of(&name).any(|other| without_suffix(other.name()) != plain)
    };
    // `part-1.c` and `part-2.c` are no versions of `part.c`.
    let is_another_part = |other: &&LoadedFile| {
        let (own, theirs) = (&file.outline().defines, &other.outline().defines);
        !own.is_empty() && !theirs.is_empty() && own.is_disjoint(theirs)
    };
    let is_needed = wanted.is_some() || is_makefile(own) || is_mentioned(own);
    match is_needed
        && (plain == file.name() || !is_mentioned(&file.own_name()))
        && !copies.get(&plain).is_some_and(|all| all.len() > 1 && all.iter().any(is_another_part))
    {
        true => format!("{folder}{}", wanted.as_deref().unwrap_or(own)),
        false => file.name().into(),
    }
}

/// Where the course's code needs a file that the student has not changed, one that defines the same names stands in.
fn name_stand_ins(assignment: &Assignment, files: &mut [LoadedFile]) {
    let is_suite = matches!(assignment.rules.purpose, Purpose::Suite(_));
    let has_callers = !assignment.provided.is_empty() || assignment.expected.len() > 1;
    let is_called = has_callers && matches!(assignment.rules.purpose, Purpose::Program);
    if !is_suite && !is_called {
        return;
    }
    let all = files.to_vec();
    let has_own_name = |file: &LoadedFile| {
        file.is_changed_source() && !assignment.expected.iter().any(|it| it.own_name() == file.own_name())
    };
    if !all.iter().any(has_own_name) {
        return;
    }
    let is_written = |expected: &&ExpectedSource| {
        all.iter().filter(|file| file.author == Author::Student).any(|file| {
            Path::new(file.name()).ends_with(expected.as_package())
                || (file.own_name() == expected.own_name() && !assignment.is_starter_but_for_comments(file))
        })
    };
    let written = Vec::from_iter(assignment.expected.iter().filter(is_written).map(|it| &it.name));
    let is_open = |expected: &ExpectedSource| !written.contains(&&expected.name);
    let tests = evident_tests(assignment, &all);
    let users = (0..all.len()).filter(|at| all[*at].is_source() && !tests.contains(at));
    let users = Mentions::new(users.map(|at| &all[at]));
    let is_free = |at: &usize| {
        let file = &all[*at];
        let is_used = || users.of(&stem(file.name())).any(|it| it.name() != file.name());
        has_own_name(file) && (file.is_chosen || ((all.len() == 1 || !tests.contains(at)) && !is_used()))
    };
    let is_lone = is_suite && assignment.expected.len() == 1;
    let free = Vec::from_iter((0..all.len()).filter(is_free));
    for &at in &free {
        let file = &all[at];
        let shared = |expected: &ExpectedSource| expected.names_shared_with(file);
        let is_same_kind = |name: &str| {
            extension(name) == extension(file.name()) || (is_header(name) && is_header(file.name()))
        };
        let fitting = assignment.expected.iter().filter(|it| is_same_kind(&it.name));
        let Some(best) = fitting.max_by_key(|expected| (shared(expected), is_open(expected))) else {
            continue;
        };
        // Beside a starter with a comment in it, a file must have more to show than being the only other.
        let is_signed =
            || all.iter().any(|it| it.author == Author::Student && it.own_name() == best.own_name());
        let is_only_work =
            is_lone && (file.is_chosen || ((free.len() == 1 || best.defines.is_empty()) && !is_signed()));
        if (is_open(best) || file.is_chosen) && (shared(best) > 0 || is_only_work) {
            let name = format!("{}{}", folder_of(file.name()), best.own_name());
            files[at] = file.renamed(name);
            files[at].claim = Claim::ThisProblem;
        }
    }
}
