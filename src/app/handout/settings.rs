//! The `judge.toml` of a handout. It is written afresh from the values, so no comment survives.

use std::path::Path;

use toml::{Table, Value};

use crate::model::error::{Blame, Result};
use crate::model::group::{Points, Scoring};
use crate::model::problem::Problem;
use crate::scoring::Scorer;
use crate::text::read_text;

/// A problem's keys that are secret, or that name what is. All others are kept.
const LEFT_OUT: [&str; 9] = [
    "reference",
    "generator",
    "validator",
    "expect",
    "groups",
    "starter",
    "provide",
    "handout_files",
    "database",
];

/// Each problem comes with the keys that name files in their new places.
pub fn rewrite(config: &Path, problems: Vec<(&Problem, Table)>) -> Result<String> {
    let text = if config.exists() { read_text(config).or_bad_file(config)? } else { String::new() };
    let mut given: Table = toml::from_str(&text).or_bad_file(config)?;
    let (mut defaults, mut all) = (take(&mut given, "defaults"), take(&mut given, "problems"));
    defaults.retain(|key, _| !LEFT_OUT.contains(&key));
    let mut kept = Table::new();
    for (problem, moved) in problems {
        let mut own = take(&mut all, &problem.name);
        own.retain(|key, _| !LEFT_OUT.contains(&key));
        for (key, value) in moved {
            let value = match (value, own.remove(&key).or(defaults.get(&key).cloned())) {
                (Value::Table(changes), Some(Value::Table(table))) => {
                    Value::Table(table.into_iter().chain(changes).collect())
                }
                (value, _) => value,
            };
            own.insert(key, value);
        }
        own.insert("groups".into(), groups(problem).into());
        kept.insert(problem.name.clone(), own.into());
    }
    // A default that every problem replaces may name another problem's program.
    let is_replaced = |key: &str| kept.values().all(|own| own.get(key).is_some());
    defaults.retain(|key, _| !(["checker", "interactor", "suite"].contains(&key) && is_replaced(key)));
    let tables = [("defaults", defaults), ("languages", take(&mut given, "languages")), ("problems", kept)];
    let tables = tables.into_iter().filter(|(_, table)| !table.is_empty());
    let written = toml::to_string(&Table::from_iter(tables.map(|(key, table)| (key.into(), table.into()))));
    Ok(format!("schema = 1\nhandout = true\n\n{}", written.or_judge("writing judge.toml")?))
}

fn take(table: &mut Table, key: &str) -> Table {
    if let Some(Value::Table(inner)) = table.remove(key) { inner } else { Table::new() }
}

/// Each visible case keeps the worth that it has for the grader.
fn groups(problem: &Problem) -> Table {
    let mut counts = vec![(0.0, 0.0); problem.groups.len()];
    for case in &problem.cases {
        counts[case.group].0 += if problem.hands_out(case) { 1.0 } else { 0.0 };
        counts[case.group].1 += 1.0;
    }
    let (scorer, mut tables) = (Scorer::new(problem), Table::new());
    for (index, group) in problem.groups.iter().enumerate().filter(|(index, _)| counts[*index].0 > 0.0) {
        let (visible, all) = counts[index];
        let (mut table, mut points) = (
            Table::new(),
            match group.points {
                Points::Fixed(points) => points,
                _ => scorer.unrounded_points(index).unwrap_or(0.0),
            },
        );
        match group.scoring {
            Scoring::Each => points *= visible / all,
            Scoring::All => table.extend([("scoring".into(), "all".into())]),
            Scoring::Min => table.extend([("scoring".into(), "min".into())]),
        }
        table.insert(
            "points".into(),
            if points.fract() == 0.0 { (points as i64).into() } else { points.into() },
        );
        if group.bonus {
            table.insert("bonus".into(), true.into());
        }
        let required = group.requires.iter().filter(|&&other| counts[other].0 > 0.0);
        let required = Vec::from_iter(required.map(|&other| problem.groups[other].name.as_str()));
        if !required.is_empty() {
            table.insert("requires".into(), required.into());
        }
        tables.insert(group.name.clone(), table.into());
    }
    tables
}
