//! Putting configuration and discovery together.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cases::recipes;
use super::cases::{calls, database, discovery, groups};
use super::config::schema::{Config, ProblemConfig};
use super::overrides::Overrides;
use super::problem::files::{self, ConfiguredFiles};
use super::problem::{checker, keys, languages, solutions, suite};
use crate::model::call::Functions;
use crate::model::error::{Result, refuse};
use crate::model::judging::Judging;
use crate::model::language::Languages;
use crate::model::problem::Problem;
use crate::text::units::Bytes;
use crate::text::{file_name, is_clutter, natural_order, paths_in, suggestion};

pub struct Workspace {
    pub root: PathBuf,
    pub(super) config: Config,
    pub languages: Languages,
    overrides: Overrides,
}

impl Workspace {
    pub fn open(root: &Path) -> Result<Self> {
        let config = Config::read(root)?;
        Ok(Self {
            root: root.into(),
            languages: languages::configured(&config, root)?,
            config,
            overrides: Overrides::default(),
        })
    }

    pub fn overridden(mut self, overrides: &Overrides) -> Result<Self> {
        let given = overrides.settings()?;
        overrides.add_flags(&mut self.languages)?;
        if let Some(name) = overrides.lone_problem() {
            self.config.problems = [(name, ProblemConfig::default())].into();
        }
        for name in self
            .problem_names()
            .into_iter()
            .filter(|_| given.reference.is_some() || given.checker.is_some() || given.memory_limit.is_some())
        {
            let own = self.config.problems.entry(name).or_default();
            own.reference = given.reference.clone().or(own.reference.take());
            own.checker = given.checker.clone().or(own.checker.take());
            own.memory_limit = given.memory_limit.clone().or(own.memory_limit.take());
        }
        Ok(Self { overrides: overrides.clone(), ..self })
    }

    pub fn forget_known_failures(&mut self) {
        for settings in self.config.problems.values_mut().chain([&mut self.config.defaults]) {
            settings.known_failures = None;
        }
    }

    pub fn is_handout(root: &Path) -> bool {
        Config::read(root).is_ok_and(|config| config.handout)
    }

    /// The handout in whose `solutions/` this folder lies, unless the folder is a workspace itself.
    pub fn handout_above(folder: &Path) -> Option<&Path> {
        let root = folder.ancestors().find(|above| above.join(super::config::schema::FILE).is_file())?;
        (folder.starts_with(root.join("solutions")) && Self::is_handout(root)).then_some(root)
    }

    pub fn cache_cap(&self) -> Option<Bytes> {
        self.config.cache.max_size.as_ref().map(|size| size.0)
    }

    /// Every problem that is configured or has a folder.
    pub fn problem_names(&self) -> Vec<String> {
        if let Some(name) = self.overrides.lone_problem() {
            return vec![name];
        }
        let paths = ["solutions", "testdata"].into_iter().flat_map(|top| paths_in(self.root.join(top)));
        let folders = paths.filter(|path| path.is_dir()).map(|path| file_name(&path));
        let names: BTreeSet<String> =
            folders.filter(|name| !is_clutter(name)).chain(self.config.problems.keys().cloned()).collect();
        let mut names = Vec::from_iter(names);
        names.sort_by(|a, b| natural_order(a, b));
        names
    }

    /// A problem without its cases and solutions.
    pub fn definition(&self, name: &str) -> Result<Problem> {
        let mut problem = self.configured(name)?;
        // Only its cases may show that the reference is to be called.
        if problem.reference_source().is_some()
            && problem.judging.suite().is_none()
            && discovery::discover(&mut problem).is_ok()
            && problem.cases.iter().all(|case| case.options.call().is_some())
        {
            self.notice_calls(&mut problem)?;
        }
        (problem.cases, problem.data.passed_over) = Default::default();
        Ok(problem)
    }

    /// Cases make a problem one of calls, even without a signature.
    fn notice_calls(&self, problem: &mut Problem) -> Result<()> {
        let functions = calls::called(problem)?;
        let has_calls = !functions.names.is_empty() || !functions.methods.is_empty();
        if has_calls && !matches!(problem.judging, Judging::Calls(_)) {
            self.adopt_calls(problem, functions)?;
        }
        if let Judging::Calls(rules) = &mut problem.judging {
            rules.case_count = problem.cases.len();
        }
        Ok(())
    }

    fn adopt_calls(&self, problem: &mut Problem, functions: Functions) -> Result<()> {
        calls::adopt(problem, functions)?;
        let own = self.config.problems.get(&problem.name).and_then(|own| own.reference.as_ref());
        let reference = own.or(self.config.defaults.reference.as_ref());
        problem.reference =
            reference.map(|path| self.files().reference(path, &problem.submissions)).transpose()?;
        Ok(())
    }

    fn configured(&self, name: &str) -> Result<Problem> {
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
        let mut problem = Problem::new(name.into(), self.root.join("testdata").join(name));
        if let Some(folder) = self.overrides.case_folder()? {
            (problem.data.path, problem.data.is_shared) = folder;
            problem.data.is_informal = self.overrides.lone_solution.is_some();
        }
        let signature = calls::signature(&self.config, &settings)?;
        keys::apply(&self.files(), &settings, &mut problem)?;
        if let Some(signature) = signature {
            self.adopt_calls(
                &mut problem,
                Functions {
                    names: vec![signature.name.clone()],
                    methods: Vec::new(),
                    signature: Some(signature),
                },
            )?;
        }
        Ok(problem)
    }

    fn files(&self) -> ConfiguredFiles<'_> {
        ConfiguredFiles { root: &self.root, config: &self.config, languages: &self.languages }
    }

    /// A problem with its cases and solutions, and any warnings about it.
    pub fn problem(&self, name: &str, list_tests: suite::ListTests) -> Result<(Problem, Vec<String>)> {
        let mut problem = self.configured(name)?;
        let own = self.config.problems.get(name).cloned().unwrap_or_default();
        let all = own.clone().or(self.config.defaults.clone());
        let is_suite = suite::discover(&mut problem, list_tests)?;
        if !is_suite {
            discovery::discover(&mut problem)?;
            self.notice_calls(&mut problem)?;
        }
        let load = |line: &_, path: &str| self.files().program_in(line, path);
        recipes::add(&mut problem, &self.config, &all.groups.clone().unwrap_or_default(), &load)?;
        database::require_written_cases(&problem)?;
        groups::assign(
            &mut problem,
            &self.config,
            &all.groups.clone().unwrap_or_default(),
            &own.groups.unwrap_or_default(),
        )?;
        if is_suite && !problem.takes_tests() {
            suite::apply_weights(&mut problem);
        }
        solutions::discover(&mut problem, &self.root.join("solutions").join(name), &self.languages)?;
        files::add_solutions(&self.files(), &all, &mut problem)?;
        solutions::assign(&self.config, &all, &mut problem)?;
        let mut warnings = solutions::expect(
            &mut problem,
            &self.config,
            &all.expect.unwrap_or_default(),
            &own.expect.unwrap_or_default(),
        )?;
        warnings.extend(groups::unweighted_groups_warning(&problem));
        warnings.extend(checker::unread_answers_warning(&problem));
        problem.data.passed_over.sort();
        Ok((problem, warnings))
    }
}
