//! Files that stand for another name: a download's copies, and work that was saved under a name of its own.

use std::collections::BTreeMap;
use std::path::Path;

use super::assignment::{Assignment, Expected};
use super::files::is_makefile;
use super::handed::{Author, Claim, Handed};
use super::interpretation::MOST_JUDGED;
use super::starts::is_evident_test;
use super::suffix::without_suffix;
use crate::model::source::Purpose;
use crate::text::paths::folder_of;
use crate::text::{extension, stem};

/// The sets of files that could be meant, each with one version of every file under the name that is needed.
pub fn variants(assignment: &Assignment, files: &[Handed]) -> Vec<Vec<Handed>> {
    let mut files =
        Vec::from_iter(files.iter().map(|file| file.renamed(needed_name(assignment, file, files))));
    name_stand_ins(assignment, &mut files);
    let is_outdated = |file: &Handed| {
        let is_newer = |it: &Handed| it.is_changed_source() && it.own_name() == file.own_name();
        let namesakes = assignment.expected.iter().filter(|expected| expected.own_name() == file.own_name());
        file.author == Author::Starter && namesakes.count() == 1 && files.iter().any(is_newer)
    };
    let mut by_name = BTreeMap::<&str, Vec<(usize, &Handed)>>::new();
    for found in files.iter().enumerate().filter(|(_, file)| !is_outdated(file)) {
        by_name.entry(found.1.name()).or_default().push(found);
    }
    let mut groups = Vec::from_iter(by_name.into_values());
    groups.sort_by_key(|versions| versions[0].0);
    let mut variants = vec![Vec::new()];
    for mut versions in groups {
        let rank = |file: &Handed| (file.is_chosen, file.author != Author::Starter);
        let best = versions.iter().map(|version| rank(version.1)).max();
        versions.retain(|version| Some(rank(version.1)) == best);
        versions.sort_by_key(|version| version.1.handed_as.len());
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

fn needed_name(assignment: &Assignment, file: &Handed, all: &[Handed]) -> String {
    let plain = without_suffix(file.name());
    let (folder, own) = plain.split_at(folder_of(&plain).len());
    let expected = assignment.expected.iter().map(Expected::own_name);
    if file.author == Author::Teacher || expected.clone().any(|name| name == file.own_name()) {
        return file.name().into();
    }
    let wanted = expected.into_iter().find(|name| name.eq_ignore_ascii_case(own));
    if plain == file.name() && wanted.is_none() {
        return plain;
    }
    let others = || all.iter().chain(&assignment.provided).filter(|other| other.file.path != file.file.path);
    let is_mentioned = |name: &str| {
        let is_on_command_line =
            assignment.rules.commands.words().any(|word| Path::new(word).ends_with(name));
        let name = if file.is_source() { stem(name) } else { name.into() };
        let mut readers = others().filter(|other| other.is_source() || is_makefile(other.name()));
        is_on_command_line
            || readers.any(|other| without_suffix(other.name()) != plain && other.mentions(&name))
    };
    // `part-1.c` and `part-2.c` are no versions of `part.c`.
    let is_another_part = |other: &Handed| {
        let names = |file: &Handed| Vec::from_iter(file.outline().defines.iter().cloned());
        without_suffix(other.name()) == plain
            && !(names(file).is_empty() || names(other).is_empty())
            && file.outline().defines.is_disjoint(&other.outline().defines)
    };
    let is_needed = wanted.is_some() || is_makefile(own) || is_mentioned(own);
    match is_needed
        && (plain == file.name() || !is_mentioned(&file.own_name()))
        && !others().any(is_another_part)
    {
        true => format!("{folder}{}", wanted.as_deref().unwrap_or(own)),
        false => file.name().into(),
    }
}

/// Where the course's code needs a file that the student has not changed, one that defines the same names stands in.
fn name_stand_ins(assignment: &Assignment, files: &mut [Handed]) {
    let is_suite = matches!(assignment.rules.purpose, Purpose::Suite(_));
    let has_callers = !assignment.provided.is_empty() || assignment.expected.len() > 1;
    let is_called = has_callers && matches!(assignment.rules.purpose, Purpose::Program);
    if !is_suite && !is_called {
        return;
    }
    let all = files.to_vec();
    let is_free = |&at: &usize| {
        let file = &all[at];
        let is_named =
            |it: &Handed| it.is_source() && it.name() != file.name() && it.mentions(&stem(file.name()));
        file.is_changed_source()
            && !assignment.expected.iter().any(|expected| expected.own_name() == file.own_name())
            && (file.is_chosen || all.len() == 1 || !is_evident_test(assignment, &all, at))
            && (file.is_chosen
                || !(0..all.len()).any(|it| is_named(&all[it]) && !is_evident_test(assignment, &all, it)))
    };
    let is_open = |expected: &&Expected| {
        !all.iter().any(|file| file.author == Author::Student && file.own_name() == expected.own_name())
    };
    let is_lone = is_suite && assignment.expected.len() == 1;
    if !assignment.expected.iter().any(|expected| is_open(&expected))
        && !all.iter().any(|file| file.is_chosen)
    {
        return;
    }
    let free = Vec::from_iter((0..all.len()).filter(is_free));
    for &at in &free {
        let file = &all[at];
        let shared = |expected: &Expected| {
            file.outline().names().filter(|name| *name != "main" && expected.defines.contains(*name)).count()
        };
        let fitting = assignment.expected.iter().filter(|it| extension(&it.name) == extension(file.name()));
        let Some(best) = fitting.max_by_key(|expected| (shared(expected), is_open(expected))) else {
            continue;
        };
        let is_only_work = is_lone && (free.len() == 1 || best.defines.is_empty() || file.is_chosen);
        if (is_open(&best) || file.is_chosen) && (shared(best) > 0 || is_only_work) {
            let name = format!("{}{}", folder_of(file.name()), best.own_name());
            files[at] = file.renamed(name);
            files[at].claim = Claim::ThisProblem;
        }
    }
}
