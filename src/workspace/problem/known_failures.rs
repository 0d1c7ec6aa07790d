//! Finding the cases that `known_failures` means.

use globset::{Glob, GlobSet};

use crate::model::error::Result;
use crate::model::expect::covers;
use crate::model::problem::Problem;
use crate::text::suggestion;
use crate::workspace::config::schema::{Config, ProblemConfig};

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
