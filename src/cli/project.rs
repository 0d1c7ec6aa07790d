//! Where a command's problems come from: the workspace, or `--package`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::console;
use super::context::Context;
use crate::engine::Shard;
use crate::model::error::{Error, Result, refuse};
use crate::model::expect::Expectation;
use crate::model::language::Languages;
use crate::model::problem::{Problem, Reference, Solution};
use crate::package::Package;
use crate::sources;
use crate::store::cache::Cache;
use crate::text::file_name;
use crate::workspace::Workspace;

pub struct Project {
    /// With a package, this supplies only the languages.
    workspace: Workspace,
    package: Option<Package>,
    time_limit: Option<Duration>,
}

impl Project {
    pub fn open(context: &Context) -> Result<Self> {
        let workspace = Workspace::open()?;
        // A zip is unpacked to a temporary folder, which Ctrl-C must not leave behind.
        let open =
            |path: &PathBuf| context.interrupt().and_then(|_| Package::open(path, &workspace.languages));
        let package = context.options.package.as_ref().map(open).transpose()?;
        package.iter().flat_map(|package| &package.warnings).for_each(|warning| console::warn(warning));
        Ok(Self { workspace, package, time_limit: context.options.time_limit })
    }

    pub fn package_folder(&self) -> Option<&Path> {
        self.package.as_ref().map(|package| package.root.as_path())
    }

    pub fn is_package(&self) -> bool {
        self.package.is_some()
    }

    pub fn package_faults(&self) -> &[String] {
        self.package.as_ref().map_or(&[], |package| &package.warnings)
    }

    pub fn languages(&self) -> &Languages {
        &self.workspace.languages
    }

    pub fn names(&self) -> Vec<String> {
        self.package
            .as_ref()
            .map_or_else(|| self.workspace.problem_names(), |package| vec![package.problem.name.clone()])
    }

    /// Where caches and history live. Nothing is written into a package, or into a folder that is
    /// not a workspace.
    pub fn state(&self) -> PathBuf {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let personal = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        match variable("JUDGE_STATE_DIR") {
            Some(folder) => folder,
            None if self.package.is_none() && !self.names().is_empty() => ".judge".into(),
            None => personal().map_or(".judge".into(), |folder| folder.join("judge")),
        }
    }

    /// Shards may run on several machines, which cannot safely share one SQLite file.
    pub fn history(&self, shard: Option<Shard>) -> PathBuf {
        let part = shard.map(|shard| format!("-{}-of-{}", shard.index, shard.count)).unwrap_or_default();
        self.state().join(format!("history{part}.sqlite"))
    }

    pub fn cache(&self) -> Result<Cache> {
        Cache::open(&self.state(), self.workspace.cache_cap().unwrap_or(Cache::DEFAULT_CAP))
    }

    /// Folders that hold answers or solutions.
    pub fn folders(&self) -> Vec<PathBuf> {
        let own = self.package.as_ref().map_or(".".into(), |package| package.root.clone());
        vec![own, self.state(), "solutions".into(), "testdata".into()]
    }

    /// The named problems, or all of them, with their cases and solutions.
    pub fn problems(&self, names: &[String]) -> Result<Vec<Problem>> {
        let mut names = if names.is_empty() {
            self.names()
        } else {
            names.iter().map(|name| name.trim_end_matches('/').into()).collect()
        };
        if names.is_empty() {
            refuse!(
                "there is nothing to judge here: no judge.toml, solutions/ or testdata/; run `judge init`, or pass -C DIR"
            );
        }
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        let load = |name: &String| match &self.package {
            Some(_) => self.definition(Some(name)),
            None => {
                let (problem, warnings) = self.workspace.problem(name)?;
                warnings.iter().for_each(|warning| console::warn(warning));
                Ok(self.with_time_limit(problem))
            }
        };
        names.iter().map(load).collect()
    }

    /// The name given, or that of the only problem.
    pub fn choose(&self, name: Option<&String>) -> Result<String> {
        match (name, &self.names()[..]) {
            (Some(name), _) | (None, [name]) => Ok(name.clone()),
            (None, []) => refuse!("name a problem"),
            (None, names) => refuse!("name a problem: {}", names.join(", ")),
        }
    }

    /// One problem, without looking for its cases or solutions. A built-in one needs no workspace.
    pub fn definition(&self, name: Option<&String>) -> Result<Problem> {
        let name = self.choose(name)?;
        let builtin = crate::builtin::find(name.strip_prefix("builtin:").unwrap_or(&name));
        let problem = match (&self.package, builtin) {
            (Some(package), _) if package.problem.name == name => package.problem.clone(),
            (Some(package), _) => {
                refuse!("the package's problem is `{}`, not `{name}`", package.problem.name)
            }
            (None, Some(builtin)) if !self.names().contains(&name) => {
                let reference = Some(Reference::Builtin(builtin.name().into()));
                Problem {
                    reference,
                    ..Problem::new(builtin.name().into(), Path::new("testdata").join(builtin.name()))
                }
            }
            (None, _) => self.workspace.definition(&name)?,
        };
        Ok(self.with_time_limit(problem))
    }

    fn with_time_limit(&self, mut problem: Problem) -> Problem {
        if let Some(limit) = self.time_limit {
            (problem.limits.cpu, problem.derive_time) = (limit, None);
        }
        problem
    }

    /// A solution named on the command line: one of the problem's own, or any file or folder.
    pub fn solution(&self, problem: &Problem, path: &Path) -> Result<Solution> {
        let real = path.canonicalize().ok();
        let is_it = |own: &&Solution| match &real {
            Some(real) => own.source.path.canonicalize().is_ok_and(|own| own == *real),
            None => Path::new(&own.name) == path,
        };
        if let Some(own) = problem.solutions.iter().find(is_it) {
            return Ok(own.clone());
        }
        let folder = Path::new("solutions").join(&problem.name);
        let path =
            &if real.is_none() && folder.join(path).exists() { folder.join(path) } else { path.into() };
        let source = sources::load(path, self.languages())
            .map_err(|trouble| Error::Usage(format!("{}: {trouble}", path.display())))?;
        let name = path.strip_prefix(&folder).map_or_else(
            |_| file_name(real.as_deref().filter(|_| path.file_name().is_none()).unwrap_or(path)),
            |name| name.to_string_lossy().into_owned(),
        );
        Ok(Solution {
            name,
            source: sources::complete(source, &problem.submissions),
            expect: Expectation::accepted(),
            student: None,
        })
    }
}

pub fn require_cases(problem: &Problem) -> Result<()> {
    if problem.cases.is_empty() {
        refuse!(
            "{} has no cases; add {}/CASE/input.txt or CASE.in, or run `judge gen {0}`",
            problem.name,
            problem.data.display()
        );
    }
    Ok(())
}
