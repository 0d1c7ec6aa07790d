//! From a survey to facts: whose function a call means, as far as syntax can tell.

use std::collections::{HashMap, HashSet};

use super::survey::{Call, Survey, Written};
use super::vocabulary::segments;
use crate::rules::facts::{self, Facts, Imported, MOST_LINKS, NameUse, Sureness, Whose};
use crate::text::file_name;

enum Callee {
    Own(Vec<usize>),
    /// A library's function, with an import's alias replaced by its path.
    Foreign(Vec<String>),
    /// One of these functions, or a library's method of the same name.
    Either(Vec<usize>),
}

/// `files` are the solution's, by name. `None` if it is too large.
pub fn facts(mut survey: Survey, files: &[&str]) -> Option<Facts> {
    let aliases = HashMap::from_iter(
        survey
            .imports
            .iter()
            .filter_map(|(import, place)| Some(((place.0, import.alias.as_deref()?), &import.path[..]))),
    );
    let mut facts = Facts::default();
    for call in &survey.calls {
        let (path, whose, targets) = match callee(&survey, &aliases, call) {
            Callee::Foreign(path) => (path, Whose::Foreign, Vec::new()),
            Callee::Own(all) => (call.path.clone(), Whose::Own, all),
            Callee::Either(all) => (call.path.clone(), Whose::Either, all),
        };
        let sureness = match whose == Whose::Own && targets.len() == 1 {
            true if call.is_passed && !call.has_receiver => Sureness::Likely,
            true => Sureness::Certain,
            false => Sureness::Possible,
        };
        facts.calls.extend(targets.into_iter().filter_map(|to| {
            Some(facts::Call { from: call.within?, to, place: Some(call.place), sureness })
        }));
        let name =
            NameUse { path, place: call.place, whose, has_receiver: call.has_receiver, defined_at: None };
        facts.names.extend((!call.is_passed).then_some(name));
        if facts.calls.len() > MOST_LINKS {
            return None;
        }
    }
    let is_own = |name: &String| {
        survey.own_types.contains(name)
            || survey.own_modules.contains(name)
            || ["crate", "self", "super", "Self"].contains(&name.as_str())
    };
    for (kind, place) in &survey.used_types {
        let whose = if survey.own_types.contains(kind) { Whose::Own } else { Whose::Foreign };
        facts.names.push(NameUse {
            path: vec![kind.clone()],
            place: *place,
            whose,
            has_receiver: false,
            defined_at: None,
        });
    }
    for (path, place) in &survey.values {
        let path = match &path[..] {
            [first, ..]
                if is_own(first) || survey.declared.contains(first) || survey.by_name.contains_key(first) =>
            {
                continue;
            }
            [first, rest @ ..] if aliases.contains_key(&(place.0, first)) => {
                [aliases[&(place.0, first.as_str())], rest].concat()
            }
            [first, _, ..] if !first.starts_with(char::is_uppercase) && first != "std" => continue,
            _ => path.clone(),
        };
        facts.names.push(NameUse {
            path,
            place: *place,
            whose: Whose::Foreign,
            has_receiver: false,
            defined_at: None,
        });
    }
    let own_files = HashSet::<_>::from_iter(files.iter().map(|name| segments(&file_name(name.as_ref()))));
    for (import, place) in &survey.imports {
        let names_own_file =
            (2..5).any(|count| own_files.contains(&import.path[import.path.len().saturating_sub(count)..]));
        let is_own = import.is_relative || names_own_file || import.path.first().is_some_and(is_own);
        let path = import.path[usize::from(import.path.len() > 1 && import.path[0] == "node")..].to_vec();
        facts.imports.push(Imported { path, place: *place, is_own, used_at: Vec::new() });
    }
    let mut unseen = HashMap::<_, Vec<_>>::new();
    (0..).zip(&survey.written).for_each(|(at, written)| {
        written
            .unseen_in
            .iter()
            .for_each(|(owner, link)| unseen.entry(owner.clone()).or_default().push((at, *link)))
    });
    for (at, Written { mut part, mentions, .. }) in
        std::mem::take(&mut survey.written).into_iter().enumerate()
    {
        let types = HashSet::<_>::from_iter(
            mentions.iter().map(|mention| &mention.0).filter(|name| survey.own_types.contains(*name)),
        );
        part.links.extend(types.into_iter().filter_map(|name| unseen.get(name)).flatten().take(256));
        facts.mentions.extend(mentions.into_iter().map(|(name, place)| (at, name, place)));
        facts.parts.push(part);
    }
    Some(Facts { statements: survey.statements, unread: survey.unread, ..facts })
}

fn callee(survey: &Survey, aliases: &HashMap<(usize, &str), &[String]>, call: &Call) -> Callee {
    let imported = aliases.get(&(call.place.0, call.path[0].as_str())).filter(|path| !path.is_empty());
    let path = imported.map_or(call.path.clone(), |start| [start, &call.path[1..]].concat());
    let Some((name, before)) = path.split_last() else { return Callee::Foreign(path) };
    let owner_of = |index: usize| survey.functions[index].owner.as_deref();
    let here = call.within.and_then(owner_of);
    let named = survey.by_name.get(name).map_or(&[][..], |all| &all[..all.len().min(64)]);
    let owned_by = |is_it: &dyn Fn(Option<&str>) -> bool| {
        let mut found = Vec::from_iter(named.iter().copied().filter(|&index| is_it(owner_of(index))));
        if let Some(given) = call.arguments.filter(|_| survey.has_overloads) {
            // Parameters beyond the arguments may have defaults.
            let fewest = found
                .iter()
                .map(|&index| survey.functions[index].parameters)
                .filter(|&count| count >= given)
                .min();
            found.retain(|&index| Some(survey.functions[index].parameters) == fewest);
        }
        found
    };
    let nearest = |otherwise: &dyn Fn(Option<&str>) -> bool| {
        Some(owned_by(&|owner| owner == here))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| owned_by(otherwise))
    };
    let around = std::iter::successors(call.within, |&at| survey.functions[at].outer);
    let defined_in = |outer| {
        Vec::from_iter(
            named
                .iter()
                .copied()
                .filter(|&at| survey.functions[at].outer == Some(outer) && owner_of(at).is_none()),
        )
    };
    let nested = around.map(defined_in).find(|found| !found.is_empty()).unwrap_or_default();
    let qualifier = before.last().map(String::as_str);
    let own = match qualifier {
        None if survey.own_types.contains(name) => return Callee::Own(Vec::new()),
        None if !nested.is_empty() => nested,
        None if survey.has_overloads => nearest(&|_| true),
        None => owned_by(&|owner| owner.is_none()),
        Some("self" | "this" | "Self") => nearest(&|_| true),
        Some("super") => owned_by(&|owner| owner.is_some() && owner != here),
        Some(kind) if survey.own_types.contains(kind) => owned_by(&|owner| owner == Some(kind)),
        Some(module) if survey.own_modules.contains(module) => owned_by(&|owner| owner.is_none()),
        Some(_) if imported.is_some() || !call.has_receiver => Vec::new(),
        Some(variable) => match survey.variables.get(variable) {
            None if variable.starts_with(char::is_uppercase) => Vec::new(),
            Some(kinds) if kinds.iter().all(|kind| !survey.own_types.contains(kind)) => Vec::new(),
            Some(kinds) if kinds.iter().all(|kind| survey.own_types.contains(kind)) => {
                let exact = owned_by(&|owner| owner.is_some_and(|owner| kinds.contains(owner)));
                if exact.is_empty() { owned_by(&|owner| owner.is_some()) } else { exact }
            }
            _ => match owned_by(&|owner| owner.is_some()) {
                methods if methods.is_empty() => methods,
                methods => return Callee::Either(methods),
            },
        },
    };
    if own.is_empty() { Callee::Foreign(path) } else { Callee::Own(own) }
}
