//! Whose function a call means: the solution's own, or a library's.

use std::collections::HashMap;

use super::survey::{Call, Survey};

pub enum Callee {
    Own(Vec<usize>),
    /// With an import's alias replaced by its path.
    Foreign(Vec<String>),
    /// One of these, or a library's method of the same name.
    Either(Vec<usize>),
}

/// For each call of the survey.
pub fn callees(survey: &Survey) -> Vec<Callee> {
    let aliases = HashMap::from_iter(
        survey.imports.iter().map(|(import, place)| ((place.0, import.alias.as_str()), &import.path[..])),
    );
    survey.calls.iter().map(|call| callee(survey, &aliases, call)).collect()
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
    let qualifier = before.last().map(String::as_str);
    let own = match qualifier {
        None if survey.own_types.contains(name) => return Callee::Own(Vec::new()),
        None if survey.has_overloads => nearest(&|_| true),
        None => owned_by(&|owner| owner.is_none()),
        Some("self" | "this" | "Self" | "cls") => nearest(&|_| true),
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
