//! Finding a problem's solutions below `solutions/<problem>/`, and what each is expected to get.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use globset::{Glob, GlobSet};

use crate::model::error::{Blame, Result, refuse};
use crate::model::expect::covers;
use crate::model::language::Languages;
use crate::model::problem::{Problem, Solution};
use crate::submission::{Reader, Trouble};
use crate::text::{file_name, is_clutter, natural_order, suggestion};
use crate::workspace::cases::groups::upwards;
use crate::workspace::config::expect::ExpectConfig;
use crate::workspace::config::schema::{Config, ProblemConfig};
use crate::workspace::config::values::At;

/// Each warning quotes its line, which takes a pass over the file.
const MOST_WARNINGS: usize = 5;

/// A folder that holds one program is a solution; one that holds several is searched in turn.
pub fn discover(problem: &mut Problem, root: &Path, languages: &Languages) -> Result<()> {
    let mut folders = Vec::from_iter(root.is_dir().then(|| root.to_path_buf()));
    let (name, rules) = (problem.name.clone(), problem.submissions.clone());
    let reader = Reader::new(&name, &rules, languages);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).or_bad_file(&folder)? {
            let path = entry.or_bad_file(&folder)?.path();
            if is_clutter(&file_name(&path)) {
                problem.data.pass_over(path, "hidden or temporary");
                continue;
            }
            match reader.load(&path) {
                Ok(source) => {
                    let name = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
                    problem.solutions.push(Solution::new(name, source));
                }
                Err(Trouble::Unreadable(cause)) => refuse!("{}: {cause}", path.display()),
                Err(_) if path.is_dir() => folders.push(path),
                Err(trouble) => problem.data.pass_over(path, trouble),
            }
        }
    }
    problem.solutions.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok(())
}

/// An exact name beats a glob, and a longer glob a shorter one. Returns warnings about those of the
/// problem's `own` keys that match nothing.
pub fn expect(
    problem: &mut Problem,
    config: &Config,
    all: &BTreeMap<At<String>, ExpectConfig>,
    own: &BTreeMap<At<String>, ExpectConfig>,
) -> Result<Vec<String>> {
    own.values().flat_map(ExpectConfig::groups).try_for_each(|name| require_group(problem, config, name))?;
    let mut rules: Vec<_> = all.iter().collect();
    rules.sort_by_key(|(key, _)| (!key.contains(['*', '?', '[', '{']), key.len()));
    let mut unmatched = Vec::new();
    for (key, expected) in rules {
        let is_a_name = problem.solutions.iter().any(|solution| solution.name == **key);
        let pattern = if is_a_name { globset::escape(key) } else { key.trim_end_matches('/').to_owned() };
        let glob = Glob::new(&pattern).map_err(|cause| config.error(key, cause))?.compile_matcher();
        let mut matched = false;
        for solution in &mut problem.solutions {
            // A folder with a single file in it can be named either way.
            let by_file = |file: &str| glob.is_match(format!("{}/{file}", solution.name));
            if glob.is_match(&solution.name)
                || (solution.source.path.is_dir() && solution.source.entry.as_deref().is_some_and(by_file))
            {
                solution.expect = expected.expectation();
                matched = true;
            }
        }
        if !matched && own.contains_key(key) {
            unmatched.push(key);
        }
    }
    let warning = |key: &&At<String>| {
        let close = suggestion(key, problem.solutions.iter().map(|solution| solution.name.as_str()));
        config.error(*key, format!("no solution of {} matches this{close}", problem.name)).to_string()
    };
    let mut warnings = Vec::from_iter(unmatched.iter().take(MOST_WARNINGS).map(warning));
    if unmatched.len() > MOST_WARNINGS {
        warnings.push(format!(
            "{} keys in [problems.{}.expect] match no solution; the first {MOST_WARNINGS} are shown",
            unmatched.len(),
            problem.name
        ));
    }
    Ok(warnings)
}

fn require_group(problem: &Problem, config: &Config, name: &At<String>) -> Result<()> {
    let known = || problem.cases.iter().flat_map(|case| upwards(&case.name));
    if problem.cases.is_empty() || known().any(|folder| folder == name.trim_matches('/')) {
        return Ok(());
    }
    Err(config.error(name, format!("there is no group `{}`{}", **name, suggestion(name, known()))))
}

pub fn assign(config: &Config, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    for (name, patterns) in settings.known_failures.iter().flatten() {
        let Some(at) = problem.solutions.iter().position(|solution| solution.name == **name) else {
            let close = suggestion(name, problem.solutions.iter().map(|solution| solution.name.as_str()));
            return Err(config.error(name, format!("{} has no solution of this name{close}", problem.name)));
        };
        for pattern in &patterns.0 {
            let names = || problem.cases.iter().map(|case| &case.name);
            // A file's own name may hold a glob's characters.
            let mut known = Vec::from_iter(names().find(|name| *name == pattern));
            if known.is_empty() {
                let glob = Glob::new(pattern).and_then(|glob| GlobSet::new([glob]));
                let glob = glob.map_err(|cause| config.error(patterns, cause))?;
                known.extend(names().filter(|name| covers(&glob, name)));
            }
            if known.is_empty() {
                return Err(config.error(
                    patterns,
                    format!("no case matches `{pattern}`; `judge list` shows their names"),
                ));
            }
            problem.solutions[at].known_failures.extend(known.into_iter().cloned());
        }
    }
    Ok(())
}
