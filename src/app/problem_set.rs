//! Where a command's problems come from: the workspace, or `--package`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::context::{Context, Settings};
use crate::build::Builder;
use crate::engine::{Engine, Shard, default_jobs};
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::Judging;
use crate::model::language::Languages;
use crate::model::problem::{Problem, Reference, Solution, SubmissionRules};
use crate::package::{self, Package};
use crate::sandbox::{Level, Sandbox};
use crate::store::cache::Cache;
use crate::submission::{self, Reader};
use crate::text::file_name;
use crate::text::units::{Bytes, show_time};
use crate::workspace::Workspace;

pub struct ProblemSet<'a> {
    pub context: &'a Context,
    /// With a package, this supplies only the languages.
    pub workspace: Workspace,
    pub package: Option<Package>,
    /// Keeps generated inputs from being evicted between one engine and the next.
    held_cache: OnceCell<Cache>,
}

impl<'a> ProblemSet<'a> {
    pub fn open(context: &'a Context) -> Result<Self> {
        Self::open_for(context, None)
    }

    /// Where `--package` is a contest, `problem` picks one of its packages.
    pub fn open_for(context: &'a Context, problem: Option<&String>) -> Result<Self> {
        let workspace = Workspace::open(&context.settings.root)?.overridden(&context.settings.overrides)?;
        // A zip is unpacked to a temporary folder, which Ctrl-C must not leave behind.
        let open = |path: &PathBuf| {
            context.interrupt()?;
            match package::members(path).into_iter().find(|member| Some(&member.0) == problem) {
                Some((_, member)) => Package::open(&member, Some(path), &workspace.languages),
                None => Package::open(path, None, &workspace.languages),
            }
        };
        let package = context.settings.package.as_ref().map(open).transpose()?;
        for warning in package.iter().flat_map(|package| &package.warnings) {
            context.observer.warn(warning);
        }
        let set = Self { context, workspace, package, held_cache: OnceCell::new() };
        set.folders().iter().try_for_each(|folder| require_utf8(folder))?;
        Ok(set)
    }

    /// Of something in the workspace.
    pub fn path(&self, name: &str) -> PathBuf {
        self.workspace.root.join(name)
    }

    pub fn is_package(&self) -> bool {
        self.package.is_some()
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
        let Settings { state_folder, user_cache, overrides, .. } = &self.context.settings;
        match (state_folder, user_cache) {
            (Some(folder), _) => folder.clone(),
            (None, Some(cache))
                if self.package.is_some() || self.names().is_empty() || overrides.lone_solution.is_some() =>
            {
                cache.join("judge")
            }
            _ => self.path(".judge"),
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
        let own = self.package.as_ref().map_or(self.path("."), |package| package.root.clone());
        let contest =
            self.context.settings.package.iter().filter(|path| path.is_dir() && **path != own).cloned();
        [own.clone(), self.state(), self.path("solutions"), self.path("testdata")]
            .into_iter()
            .chain(contest)
            .collect()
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
                "there is nothing to judge here: no judge.toml, solutions/ or testdata/; name a source file, run `judge init`, or pass -C DIR"
            );
        }
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        let load = |name: &String| match &self.package {
            Some(_) => self.definition(Some(name)),
            None => {
                let (mut problem, warnings) =
                    self.workspace.problem(name, &|problem, suite, reference| {
                        self.engine(std::slice::from_ref(problem), &[])?.list_tests(
                            problem,
                            suite,
                            reference,
                            &*self.context.observer.progress(),
                        )
                    })?;
                warnings.iter().for_each(|warning| self.context.observer.warn(warning));
                self.make_cases(&mut problem)?;
                Ok(self.with_time_limit(problem))
            }
        };
        names.iter().map(load).collect()
    }

    fn make_cases(&self, problem: &mut Problem) -> Result<()> {
        if problem.cases.iter().all(|case| case.options.generation.is_none()) {
            return Ok(());
        }
        let cache = self.cache()?;
        self.held_cache.get_or_init(|| cache.trimmed_when_dropped());
        self.engine(std::slice::from_ref(problem), &[])?
            .make_cases(problem, &*self.context.observer.progress())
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
                    ..Problem::new(builtin.name().into(), self.path("testdata").join(builtin.name()))
                }
            }
            (None, _) => self.workspace.definition(&name)?,
        };
        Ok(self.with_time_limit(problem))
    }

    /// `private` is whatever else, beyond the project, programs must not see.
    pub fn engine(&self, problems: &[Problem], private: &[PathBuf]) -> Result<Engine> {
        let context = self.context;
        let memory = problems.iter().map(|problem| problem.limits.memory).max().unwrap_or(Bytes(0));
        let mut secrets = self.folders();
        secrets
            .extend(problems.iter().map(|problem| problem.data.path.clone()).chain(private.iter().cloned()));
        let cache = self.cache()?;
        let sandbox = Sandbox::open(context.settings.sandbox, &secrets, &context.interrupt()?)?;
        let builder = Builder::new(cache, sandbox.config());
        for limit in &sandbox.config().inherited {
            if problems.iter().any(|problem| limit.is_tighter_than(&problem.limits)) {
                context.observer.warn(&format!("{limit}, or a program that crashes may get JE"));
            }
        }
        if sandbox.config().level == Level::None {
            context.observer.warn("programs run with no sandbox, and can read answers and change your files");
        }
        let mut engine =
            Engine::new(sandbox, builder, context.settings.jobs.unwrap_or_else(|| default_jobs(memory)))?;
        engine.machine.runs_cold = context.settings.cold;
        Ok(engine)
    }

    /// Derives the limit of a package that states none.
    pub fn settle_time_limit(&self, engine: &Engine, problem: &mut Problem) -> Result<()> {
        if problem.timing.derived_in_steps_of.is_some() {
            engine.derive_time_limit(problem)?;
            self.context.observer.note(&format!(
                "{} states no time limit; its accepted submissions give {}",
                problem.name,
                show_time(problem.limits.cpu)
            ));
        }
        Ok(())
    }

    /// Uses this generator in place of the problem's own.
    pub fn replace_generator(&self, problem: &mut Problem, generator: Option<&PathBuf>) -> Result<()> {
        if let Some(path) = generator {
            let source = Reader::new("", &SubmissionRules::default(), self.languages()).load_named(path);
            problem.jury.generator = Some(source.or_bad_file(path)?);
        }
        Ok(())
    }

    pub fn warn_of_made_up_calls(&self, problem: &Problem) {
        if problem.jury.generator.is_none()
            && matches!(&problem.judging, Judging::Calls(rules) if rules.signature.is_some())
        {
            self.context.observer.warn("the calls are made up from the signature, with none of the function's preconditions; have the reference raise where one fails, or set `generator`");
        }
    }

    fn with_time_limit(&self, mut problem: Problem) -> Problem {
        if let Some(limit) = self.context.settings.time_limit {
            (problem.limits.cpu, problem.timing.derived_in_steps_of) = (limit, None);
        }
        problem
    }

    pub fn solutions<'p>(
        &self,
        problem: &Problem,
        paths: impl Iterator<Item = &'p PathBuf>,
    ) -> Result<Vec<Solution>> {
        let mut chosen: Vec<Solution> = Vec::new();
        for path in paths {
            let mut solution = self.solution(problem, path)?;
            match chosen.iter().find(|other| other.name == solution.name) {
                Some(other) if other.source.path == solution.source.path => continue,
                Some(_) => solution.name = path.to_string_lossy().into_owned(),
                None => {}
            }
            chosen.push(solution);
        }
        Ok(chosen)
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
        let folder = self.path("solutions").join(&problem.name);
        let path =
            &if real.is_none() && folder.join(path).exists() { folder.join(path) } else { path.into() };
        let source = Reader::new(&problem.name, &problem.submissions, self.languages())
            .load_named(path)
            .or_bad_file(path)?;
        let name = path.strip_prefix(&folder).map_or_else(
            |_| file_name(real.as_deref().filter(|_| path.file_name().is_none()).unwrap_or(path)),
            |name| name.to_string_lossy().into_owned(),
        );
        Ok(Solution::new(name, submission::complete(source, &problem.submissions)))
    }
}

/// Moves to `solutions` each of `problems` that names no problem, but a file. Returns the first solution where
/// it is for no problem of a workspace.
pub fn sort_words(
    context: &Context,
    has_cases: bool,
    problems: &mut Vec<String>,
    solutions: &mut Vec<PathBuf>,
) -> Result<Option<PathBuf>> {
    if problems.is_empty() && solutions.is_empty() {
        return Ok(None);
    }
    let names = Workspace::open(&context.settings.root)?.problem_names();
    let is_file = |word: &mut String| {
        let is_problem = names.iter().any(|name| name == word.trim_end_matches('/'))
            || (context.settings.package.is_some() && !Path::new(word).is_file());
        !is_problem && (Path::new(word).exists() || (word.contains('.') && !word.starts_with("builtin:")))
    };
    solutions.splice(..0, problems.extract_if(.., is_file).map(PathBuf::from));
    let is_lone = problems.is_empty()
        && context.settings.package.is_none()
        && (names.is_empty() || (has_cases && names.len() > 1));
    Ok(solutions.first().filter(|_| is_lone).cloned())
}

/// Paths go into commands, caches and results as text.
fn require_utf8(folder: &Path) -> Result<()> {
    let whole = folder.canonicalize().or_else(|_| std::path::absolute(folder)).unwrap_or(folder.into());
    if whole.to_str().is_none() {
        refuse!("the path {} is not UTF-8; rename the folder, or move the work to another", whole.display());
    }
    Ok(())
}

/// For the commands that make or answer inputs.
pub fn require_inputs(problem: &Problem) -> Result<()> {
    if problem.judging.suite().is_some() {
        refuse!(
            "{} is judged by unit tests, which take no input to generate or solve; use `judge run`",
            problem.name
        );
    }
    Ok(())
}

/// For scores that must not depend on which other solutions are judged.
pub fn require_standard(problem: &Problem) -> Result<()> {
    if problem.objective.is_some() && problem.reference_source().is_none() {
        refuse!(
            "{} has an `objective`, so each score would depend on the other solutions; set its `reference`",
            problem.name
        );
    }
    Ok(())
}

pub fn require_cases(problem: &Problem) -> Result<()> {
    if problem.cases.is_empty() && problem.data.is_shared {
        refuse!(
            "there are no cases beside the solution, nor in test/, tests/ or samples/; write 1.in and 1.out, or pass --cases DIR"
        );
    } else if problem.cases.is_empty() {
        refuse!(
            "{} has no cases; add {}/CASE/input.txt or CASE.in, or run `judge gen {0}`",
            problem.name,
            problem.data.path.display()
        );
    }
    Ok(())
}
