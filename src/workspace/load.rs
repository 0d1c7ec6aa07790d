//! Putting configuration and discovery together.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::config::{Config, MissingToolchain};
use super::values::At;
use super::{cases, checker, groups, languages, solutions};
use crate::model::error::{Result, refuse};
use crate::model::language::{Family, Languages};
use crate::model::problem::{Checker, Problem, Protocol, Reference, Validator};
use crate::model::source::{Source, SourceFile};
use crate::text::units::Bytes;
use crate::text::{extension, file_name, is_clutter, natural_order, suggestion};
use crate::{builtin, sources};

/// The workspace in the current folder.
pub struct Workspace {
    pub(super) config: Config,
    pub languages: Languages,
}

impl Workspace {
    pub fn open() -> Result<Self> {
        let config = Config::read()?;
        Ok(Self { languages: languages::configured(&config)?, config })
    }

    pub fn cache_cap(&self) -> Option<Bytes> {
        self.config.cache.max_size.as_ref().map(|size| size.0)
    }

    /// Every problem that is configured or has a folder.
    pub fn problem_names(&self) -> Vec<String> {
        let folders = ["solutions", "testdata"]
            .into_iter()
            .flat_map(|top| fs::read_dir(top).into_iter().flatten().flatten());
        let folders =
            folders.map(|entry| entry.path()).filter(|path| path.is_dir()).map(|path| file_name(&path));
        let names: BTreeSet<String> =
            folders.filter(|name| !is_clutter(name)).chain(self.config.problems.keys().cloned()).collect();
        let mut names = Vec::from_iter(names);
        names.sort_by(|a, b| natural_order(a, b));
        names
    }

    /// A problem as configured, without its cases and solutions.
    pub fn definition(&self, name: &str) -> Result<Problem> {
        let names = self.problem_names();
        if !names.iter().any(|known| known == name) {
            refuse!(
                "there is no problem `{name}` in this workspace{}",
                suggestion(name, names.iter().map(String::as_str))
            );
        } else if name.contains('/') || name.starts_with('.') || name.is_empty() {
            refuse!("`{name}` cannot name a problem, since it cannot name a folder in testdata/");
        }
        let settings =
            self.config.problems.get(name).cloned().unwrap_or_default().or(self.config.defaults.clone());
        let has_checker = settings.checker.is_some();
        let mut problem = Problem::new(name.into(), Path::new("testdata").join(name));
        let Problem { limits, compile_limits, helper_limits, .. } = &mut problem;
        limits.cpu = settings.time_limit.map_or(limits.cpu, |time| time.0);
        limits.memory = settings.memory_limit.map_or(limits.memory, |size| size.0);
        limits.output = settings.output_limit.map_or(limits.output, |size| size.0);
        compile_limits.cpu = settings.compile_time_limit.map_or(compile_limits.cpu, |time| time.0);
        helper_limits.cpu =
            settings.jury_time_limit.map_or(helper_limits.cpu.max(limits.cpu * 5), |time| time.0);
        helper_limits.memory = helper_limits.memory.max(limits.memory);
        problem.raw = settings.raw.unwrap_or(false);
        problem.skip_missing_toolchain = settings.missing_toolchain == Some(MissingToolchain::Skip);
        problem.reference = settings.reference.map(|reference| self.reference(&reference)).transpose()?;
        problem.generator = settings.generator.map(|path| self.program(&path)).transpose()?;
        for path in settings.validator.iter() {
            problem.validators.push(Validator { source: self.program(path)?, zero_is_valid: true });
        }
        if let Some(settings) = &settings.checker {
            problem.checker = checker::checker(self, settings)?;
        }
        if let Some(settings) = &settings.interactor {
            let interactor = checker::interactor(self, settings)?;
            problem.checks_interactor_file =
                matches!(interactor.protocol, Protocol::Testlib { .. }) && has_checker;
            if !problem.checks_interactor_file && matches!(problem.checker, Checker::Programs(_)) {
                return Err(self
                    .config
                    .error(settings, "a kattis interactor is its own checker; remove `checker`"));
            }
            problem.interactor = Some(interactor);
        }
        if let Some(files) = &settings.files {
            files
                .0
                .iter()
                .try_for_each(|pattern| globset::Glob::new(pattern).map(drop))
                .map_err(|cause| self.config.error(files, cause))?;
            problem.submissions.patterns = files.0.clone();
        }
        if let Some(starter) = &settings.starter {
            problem.submissions.starter =
                starter.0.iter().map(|path| self.existing(starter, path)).collect::<Result<_>>()?;
        }
        Ok(problem)
    }

    /// A problem with its cases and solutions, and any warnings about it.
    pub fn problem(&self, name: &str) -> Result<(Problem, Vec<String>)> {
        let mut problem = self.definition(name)?;
        let own = self.config.problems.get(name).cloned().unwrap_or_default();
        let all = own.clone().or(self.config.defaults.clone());
        cases::discover(&mut problem)?;
        groups::assign(
            &mut problem,
            &self.config,
            &all.groups.unwrap_or_default(),
            &own.groups.unwrap_or_default(),
        )?;
        solutions::discover(&mut problem, &Path::new("solutions").join(name), &self.languages)?;
        let mut warnings = solutions::expect(
            &mut problem,
            &self.config,
            &all.expect.unwrap_or_default(),
            &own.expect.unwrap_or_default(),
        )?;
        warnings.extend(groups::unweighted_groups_warning(&problem));
        problem.passed_over.sort();
        Ok((problem, warnings))
    }

    fn reference(&self, value: &At<String>) -> Result<Reference> {
        match value.strip_prefix("builtin:") {
            Some(name) if builtin::find(name).is_some() => Ok(Reference::Builtin(name.into())),
            Some(_) => {
                let known: Vec<_> = builtin::names().map(|name| format!("builtin:{name}")).collect();
                Err(self.config.error(value, format!("the built-in references are {}", known.join(" and "))))
            }
            None => self.program(value).map(Reference::Program),
        }
    }

    fn existing<T>(&self, value: &At<T>, path: &str) -> Result<PathBuf> {
        let advice = if path.contains('\\') {
            "write it with / between folders"
        } else {
            "paths start at the folder of judge.toml"
        };
        fs::metadata(path)
            .map(|_| path.into())
            .map_err(|cause| self.config.error(value, format!("{path}: {cause}; {advice}")))
    }

    /// One of the problem's own programs.
    pub(super) fn program(&self, value: &At<String>) -> Result<Source> {
        let path = self.existing(value, value)?;
        let mut source = sources::load(&path, &self.languages)
            .map_err(|trouble| self.config.error(value, format!("{}: {trouble}", **value)))?;
        if path.is_file()
            && source.language().is_some_and(|language| matches!(language.family, Family::C | Family::Cpp))
        {
            // Such as testlib.h.
            let beside = fs::read_dir(Path::new(".").join(&path).with_file_name(""))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path());
            let mut headers: Vec<_> =
                beside.filter(|path| ["h", "hpp"].contains(&extension(path).as_str())).collect();
            headers.sort();
            source.files.extend(headers.into_iter().map(|path| SourceFile { name: file_name(&path), path }));
        }
        Ok(source)
    }
}
