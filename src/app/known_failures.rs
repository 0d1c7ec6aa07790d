//! Rewriting `known_failures` to what fails now.

use std::collections::BTreeSet;

use globset::{Glob, GlobSet};
use toml_edit::{Array, Item, Table, Value};

use super::bless::{Blessed, Change, Refusal, Request, diff, edited_toml};
use super::context::Context;
use super::problem_set::ProblemSet;
use super::run;
use crate::engine::Plan;
use crate::model::error::{Result, refuse};
use crate::model::expect::covers;
use crate::model::verdict::Verdict;
use crate::results::document::SolutionResult;
use crate::store::atomic;
use crate::text::real;

const KEY: &str = "known_failures";

pub fn bless(context: &Context, request: &Request) -> Result<Blessed> {
    let mut set = ProblemSet::open(context)?;
    if set.is_package() {
        refuse!("nothing is written into a package; `known_failures` is a key of judge.toml");
    }
    // They may name cases that have gone.
    set.workspace.forget_known_failures();
    let name = set.choose(request.problem.as_ref())?;
    let own = BTreeSet::from_iter(
        set.problems(std::slice::from_ref(&name))?.remove(0).solutions.into_iter().map(|it| it.name),
    );
    let solutions = Vec::from_iter(request.solution.clone());
    let wanted = run::Request { problems: vec![name.clone()], solutions, ..run::Request::default() };
    let (engine, mut problems) = run::prepare(&wanted, &set)?;
    for solutions in problems.iter_mut().map(|problem| &mut problem.solutions) {
        if let Some(other) = solutions.iter().find(|solution| !own.contains(&solution.name)) {
            refuse!("{} is not one of the solutions of {name}, so judge.toml cannot name it", other.name);
        }
        // `expect` already says how the others fail.
        solutions.retain(|solution| solution.expect.verdicts == [Verdict::Ac]);
    }
    let results = engine.judge(&problems, &Plan::default(), &context.observer.progress())?.results;
    engine.interrupt().check()?;
    let (unjudged, judged): (Vec<_>, Vec<_>) = results
        .iter()
        .partition(|result| matches!(result.verdict, Verdict::Ce | Verdict::Je | Verdict::Skip));
    let refusal = |result: &SolutionResult| Refusal {
        case: result.solution.clone(),
        why: format!("it got {}, so its failures are unknown", result.verdict),
    };
    let mut blessed = Blessed { refused: unjudged.into_iter().map(refusal).collect(), changed: Vec::new() };
    let path = set.path("judge.toml");
    let (old, new) = edited_toml(&path, |document| {
        judged.into_iter().for_each(|result| rewrite(document.as_item_mut(), result));
        Ok(())
    })?;
    if old != new {
        let (file, diff) = (path.display().to_string(), diff(old.as_bytes(), new.as_bytes()));
        blessed.changed.push(Change { case: name, file, key: Some(KEY), diff });
        if !request.dry_run {
            atomic::write(&real(&path), new.as_bytes())?;
        }
    }
    Ok(blessed)
}

/// A pattern stays while every case that it names still fails.
fn rewrite(config: &mut Item, result: &SolutionResult) {
    let place = ["problems", &result.problem, KEY, &result.solution];
    let at = |keys: &[&str]| keys.iter().try_fold(&*config, |item, key| item.get(key)).cloned();
    let stated = at(&place).or_else(|| at(&["defaults", KEY, &result.solution]));
    let stated = stated.as_ref().and_then(Item::as_value);
    let mut list = match stated {
        Some(Value::Array(list)) => list.clone(),
        other => Array::from_iter(other.and_then(Value::as_str)),
    };
    let mut unnamed =
        Vec::from_iter(result.cases.iter().filter(|it| it.verdict.is_failure()).map(|it| &it.case));
    let mut has_changed = false;
    for index in (0..list.len()).rev() {
        let pattern = list.get(index).and_then(Value::as_str).unwrap_or_default();
        let mut named = Vec::from_iter(result.cases.iter().filter(|case| case.case == pattern));
        if let Some(glob) =
            named.is_empty().then(|| Glob::new(pattern).and_then(|it| GlobSet::new([it])).ok()).flatten()
        {
            named.extend(result.cases.iter().filter(|case| covers(&glob, &case.case)));
        }
        if !named.is_empty() && named.iter().all(|case| case.verdict.is_failure()) {
            let named = BTreeSet::from_iter(named.iter().map(|case| &case.case));
            unnamed.retain(|case| !named.contains(case));
        } else {
            remove_with_comments(&mut list, index);
            has_changed = true;
        }
    }
    if !has_changed && unnamed.is_empty() {
        return;
    }
    for case in unnamed {
        let before = format!("{}\n  ", list.trailing().as_str().unwrap_or_default().trim_end());
        list.push_formatted(Value::from(case).decorated(before, ""));
        list.set_trailing("\n");
        list.set_trailing_comma(true);
    }
    stated.iter().for_each(|old| *list.decor_mut() = old.decor().clone());
    let mut item = config;
    for key in place {
        if item.is_none() {
            let mut table = Table::new();
            table.set_implicit(true);
            *item = table.into();
        }
        if item.is_inline_table() && item.get(key).is_none() {
            item[key] = toml_edit::InlineTable::new().into();
        }
        item = &mut item[key];
    }
    *item = list.into();
}

/// An entry's comments go with it. What stands before an entry starts with the end of the line above.
fn remove_with_comments(list: &mut Array, index: usize) {
    let lines = |raw: Option<&toml_edit::RawString>| {
        let text = raw.and_then(|raw| raw.as_str()).unwrap_or_default();
        let (end_of_line, below) = text.split_at(text.find('\n').unwrap_or(0));
        (end_of_line.to_owned(), below.to_owned())
    };
    let about_previous = lines(list.remove(index).decor().prefix()).0;
    let joined = |below: String| match below.starts_with('\n') || about_previous.is_empty() {
        true => about_previous + &below,
        false => format!("{about_previous}\n{below}"),
    };
    match list.get_mut(index).map(Value::decor_mut) {
        Some(next) => next.set_prefix(joined(lines(next.prefix()).1)),
        None => list.set_trailing(joined(lines(Some(list.trailing())).1)),
    }
}
