//! The parts of a solution that its cases start.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::facts::{Facts, Part};
use super::reach::Called;
use crate::model::problem::SubmissionRules;
use crate::model::reading::{ClassifiedFile, Role};
use crate::model::source::{Purpose, Source};
use crate::text::stem;

/// Where the cases may mean either of two functions, both are marked as ones that may start.
pub fn starts(
    facts: &mut Facts,
    files: &[&ClassifiedFile],
    (source, rules): (&Source, &SubmissionRules),
    called: &Called,
) -> Vec<usize> {
    // The files that the cases start, or take names from.
    let is_public = |file: usize| {
        let name = files.get(file).and_then(|it| it.built_as.as_ref());
        name.is_some_and(|name| match (&source.purpose, &source.entry) {
            (Purpose::Suite(target), _) => target.expected.contains(name),
            (_, Some(entry)) => entry == name,
            _ => rules.commands.run.iter().flatten().any(|word| word.rsplit('.').next() == Some(&stem(name))),
        })
    };
    let parts = &facts.parts;
    let exported = facts.exports.iter().filter(|it| is_public(it.0) && called.names.contains(&it.1));
    let exported = HashSet::<usize>::from_iter(exported.map(|it| it.2));
    let is_main = |part: &Part| part.is_start && part.name == "main";
    let has_public_main = parts.iter().any(|part| is_main(part) && is_public(part.file));
    // Where nothing has the name that is called, any function may be meant.
    let is_lost = !called.is_started && exported.is_empty() && !parts.iter().any(|part| called.holds(part));
    let is_start = |&at: &usize| match &parts[at] {
        part if is_main(part) => {
            !has_public_main || is_public(part.file) || files[part.file].role == Role::Provided
        }
        part if part.is_start => true,
        part if exported.is_empty() || part.is_method => {
            called.holds(part) || (is_lost && !part.name.is_empty() && !part.may_start)
        }
        part => exported.contains(&at) && !(part.may_start && part.name == "main"),
    };
    let mut starts = BTreeSet::from_iter((0..parts.len()).filter(is_start));
    if matches!(source.purpose, Purpose::Calls(_)) && facts.exports.is_empty() {
        for at in namesakes(parts, &starts) {
            starts.remove(&at);
            facts.parts[at].may_start = true;
        }
    }
    starts.into_iter().collect()
}

/// Functions of one name in different classes, none of which another function uses.
fn namesakes(parts: &[Part], starts: &BTreeSet<usize>) -> Vec<usize> {
    let links = parts.iter().flat_map(|from| from.links.iter().map(move |link| (from, link.0)));
    let is_from_outside =
        |&(from, to): &(&Part, usize)| parts.get(to).is_some_and(|to| to.owner != from.owner);
    let used = HashSet::<usize>::from_iter(links.filter(is_from_outside).map(|it| it.1));
    let mut by_name = HashMap::<&str, Vec<usize>>::new();
    for &at in starts.iter().filter(|at| !used.contains(at) && !parts[**at].name.is_empty()) {
        by_name.entry(&parts[at].name).or_default().push(at);
    }
    let has_two_owners = |all: &Vec<usize>| all.iter().any(|&at| parts[at].owner != parts[all[0]].owner);
    by_name.into_values().filter(has_two_owners).flatten().collect()
}
