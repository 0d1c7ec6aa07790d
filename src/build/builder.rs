//! Runs a recipe in the sandbox, or finds its result in the cache.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::compiler::{Compiled, collect, compilation, compiler_job, run_compiler};
use super::planning::{fill_in, with_whole_paths};
use super::program::{Program, STARTER, STARTER_TEXT};
use super::recipe::Recipe;
use super::shared_work::{SharedCompilers, SharedFiles};
use super::source_mistakes::{self, SourceMistakes};
use super::tools::{Once, Tools};
use super::{binary, data, own_build, own_product};
use crate::lang;
use crate::lang::traits::suite_driver::{SuiteDriver, TestFiles};
use crate::model::language::LanguageSettings;
use crate::model::limits::Limits;
use crate::model::source::Source;
use crate::model::warm::Serving;
use crate::run::{Execution, Executor, Instrument, Servers, Warmth};
use crate::sandbox::{Job, Sandbox, SandboxConfig};
use crate::store::cache::{Cache, Draft, Entry};
use crate::text::excerpt;
use crate::toolchain::owner::Stage;
use crate::toolchain::plan::{BuildFile, Failure, OUTPUT};
use crate::toolchain::tool::Tool;

/// For a program that was built with sanitizers. A finding is a signal, which no case can take for an answer.
/// Looking for leaks needs `ptrace`, and freed memory that is held back counts against the limit.
const SANITIZERS: [&str; 2] = [
    "ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:quarantine_size_mb=16:print_legend=0",
    "UBSAN_OPTIONS=abort_on_error=1:halt_on_error=1:print_stacktrace=1",
];

pub struct Builder {
    pub cache: Arc<Cache>,
    /// Compile errors, and what linters and valgrind say, are found again instead of being remembered.
    pub distrust_failures: bool,
    sandbox: Arc<SandboxConfig>,
    tools: Arc<Tools>,
    built: Once<Result<Arc<Program>, Failure>>,
    health: Once<Result<(), Failure>>,
    shared: SharedFiles,
    compilers: SharedCompilers,
}

impl Builder {
    pub fn new(cache: Cache, sandbox: &Arc<SandboxConfig>) -> Self {
        let cache = Arc::new(cache);
        let tools = Arc::new(Tools::new(Arc::clone(&cache), sandbox));
        Self {
            shared: SharedFiles::new(Arc::clone(&cache), Arc::clone(&tools)),
            sandbox: Arc::clone(sandbox),
            tools,
            cache,
            distrust_failures: false,
            built: Once::default(),
            health: Once::default(),
            compilers: SharedCompilers::default(),
        }
    }

    /// The version and the path of a language's compiler or runtime.
    pub fn describe(&self, language: &LanguageSettings) -> Option<String> {
        let tool = self.tools.find(language.compile.first().or(language.run.first())?).ok()??;
        Some(format!("{} ({})", tool.version, tool.path.display()))
    }

    /// `None` if it is not installed.
    pub fn tool(&self, name: &str) -> Result<Option<Tool>, String> {
        self.tools.find(name)
    }

    /// For the key of whatever else is run and stored.
    pub fn surroundings(&self) -> &impl serde::Serialize {
        &self.tools.surroundings
    }

    /// Changes with the packages of these tools, and with any file below these folders.
    pub fn contents(&self, tools: &[Tool], folders: &[PathBuf]) -> Vec<String> {
        [self.tools.packages(tools.iter()), self.tools.libraries(folders)].concat()
    }

    /// What a tool found before, unless all is to be run again.
    pub fn remembered<T: serde::Serialize + serde::de::DeserializeOwned + Clone>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, String> {
        if self.distrust_failures {
            self.cache.remove(key).map_err(|cause| cause.to_string())?;
        }
        self.cache.remembered(key, work)
    }

    pub fn recipe(&self, source: &Source, limits: Limits) -> Result<Recipe, Failure> {
        Recipe::of(source, limits, &self.tools)
    }

    /// The recipe of a program that is known to be right, for a built-in language.
    pub fn sample(&self, language: &Arc<LanguageSettings>) -> Option<Result<Recipe, Failure>> {
        Some(Recipe::of_text(language, lang::of(language).sample?, &self.tools))
    }

    /// Tells of the builds to come, so that work which they share is done once.
    pub fn expect<'a>(&self, sources: impl Iterator<Item = (&'a Source, Limits)>) {
        self.shared.expect(sources);
    }

    pub fn build(&self, recipe: &Recipe, executor: &mut Executor) -> Result<Arc<Program>, Failure> {
        match self.built.get(&recipe.key, || self.fetch_or_compile(recipe, executor)) {
            Err(Failure::Compile(message)) => Err(Failure::Compile(recipe.own_name().restore(&message))),
            built => built,
        }
    }

    /// The cache's note on a build is its compile error, if it had one.
    fn fetch_or_compile(&self, recipe: &Recipe, executor: &mut Executor) -> Result<Arc<Program>, Failure> {
        let judge_failed = |cause| Failure::Judge(format!("the build could not be run or stored: {cause}"));
        let entry: Entry<Option<String>> = match self.cache.get::<Option<String>>(&recipe.key) {
            Some(entry) if entry.note.is_none() || !self.distrust_failures => entry,
            stale => {
                let (draft, error) = self.compile(recipe, executor).map_err(judge_failed)?;
                if error.is_some() {
                    self.health
                        .get(&recipe.language.name, || self.check_toolchain(&recipe.language, executor))?;
                    self.check_driver(recipe, executor)?;
                }
                if stale.is_some() {
                    self.cache.remove(&recipe.key).map_err(judge_failed)?;
                }
                self.cache.put(&recipe.key, draft, error).map_err(judge_failed)?
            }
        };
        if let Some(message) = entry.note.or_else(|| recipe.plan.diagnosis.defect.clone()) {
            return Err(match own_build::missing_program(&message).filter(|_| recipe.is_own_build) {
                Some(name) => Failure::Unsupported(format!(
                    "its build needs `{name}`, which this machine lacks; install that, or give an `override` in the marks\n{message}"
                )),
                None => Failure::Compile(message),
            });
        }
        let mut program = Program {
            key: recipe.key.clone(),
            run: recipe.plan.run.clone(),
            reads: recipe.toolchain.run_reads.clone(),
            env: recipe.toolchain.run_env.iter().cloned().chain(SANITIZERS.map(String::from)).collect(),
            language: lang::of(&recipe.language),
            data: data::of(recipe, &entry.files),
            links: recipe.plan.links.clone(),
            compiled: BTreeSet::new(),
            folder: entry.files,
            folders: recipe.plan.folders.clone(),
            recipe: recipe.takes_tests.then(|| recipe.clone().into()),
            source_mistakes: SourceMistakes::of(lang::of(&recipe.language), &recipe.plan),
            starts_in: recipe.plan.launch.starts_in.clone(),
            warm: None,
        };
        if recipe.is_own_build {
            own_product::settle(&mut program, recipe)?;
        }
        binary::check(&program, recipe.plan.product.in_place && recipe.plan.compile.is_empty(), executor)?;
        if recipe.is_own_build {
            return Ok(Arc::new(program));
        }
        let warm_plan = (program.language.fast_start.warm_plan)(&recipe.plan, &program.folder);
        program.warm = warm_plan
            .filter(|_| program.starts_in.is_none())
            .map(|plan| Warmth::new(plan, recipe.language.clone(), program.language.hints.out_of_heap_marks));
        program.reads.extend(self.shared.speed_up(Stage::Run, &mut program.run, recipe, executor));
        Ok(Arc::new(program))
    }

    /// The files that a build opens. Unless it `may_fail`, its failure is the error.
    pub fn opened_by(
        &self,
        recipe: &Recipe,
        may_fail: bool,
        executor: &mut Executor,
    ) -> Result<BTreeSet<String>, String> {
        self.cache.remembered(&format!("{}-opened", recipe.key), || {
            let execution = Execution {
                instrument: Some(Instrument::Opens),
                ..compilation(recipe, compiler_job(recipe))
            };
            let seen = executor.observe(&execution).map_err(|cause| cause.to_string())?;
            match seen.exit_code(&recipe.limits)? == 0 || may_fail {
                true => Ok(seen.measured.used_files),
                false => Err(excerpt(&seen.all_printed(), 500, 5)),
            }
        })
    }

    /// A compile error counts only if the toolchain can compile anything at all.
    fn check_toolchain(
        &self,
        language: &Arc<LanguageSettings>,
        executor: &mut Executor,
    ) -> Result<(), Failure> {
        let Some(sample) = self.sample(language).transpose()? else { return Ok(()) };
        match self.compile(&sample, executor).map_err(|cause| Failure::Judge(cause.to_string()))?.1 {
            None => Ok(()),
            Some(message) => Err(Failure::Judge(format!(
                "the {} toolchain cannot compile even a trivial program; check its flags, or {}\n{message}",
                language.name, language.install
            ))),
        }
    }

    /// An error in the driver's file proves nothing, since a solution's names can cause one. So it is built alone.
    fn check_driver(&self, recipe: &Recipe, executor: &mut Executor) -> Result<(), Failure> {
        if recipe.plan.driver.is_empty() {
            return Ok(());
        }
        let alone = Recipe { data: Vec::new(), limits: Limits::COMPILE, ..recipe.clone() }
            .changed(|plan| *plan = plan.driver_alone())?;
        self.health.get(&alone.key, || {
            let compiled = self.compile(&alone, executor).map_err(|cause| Failure::Judge(cause.to_string()))?;
            let Some(message) = compiled.1 else { return Ok(()) };
            let compiler = self.describe(&recipe.language).unwrap_or_else(|| "this compiler".into());
            Err(Failure::Judge(format!(
                "the judge's own driver does not compile with {compiler}; check that version, and the flags and \
                 libraries in [languages.{}]\n{}",
                recipe.language.name,
                excerpt(message.as_bytes(), 2000, 12)
            )))
        })
    }

    /// The program's files, or the compile error.
    fn compile(&self, recipe: &Recipe, executor: &mut Executor) -> io::Result<(Draft, Option<String>)> {
        let draft = self.cache.draft()?;
        recipe.plan.product.resources.iter().try_for_each(|file| draft.add(&file.name, &file.bytes[..]))?;
        if recipe.plan.product.keeps_sources {
            recipe.plan.files.iter().try_for_each(|file| draft.add(&file.name, &file.bytes[..]))?;
        }
        data::store(recipe, &draft)?;
        if recipe.plan.run.len() > 1 {
            draft.add(STARTER, STARTER_TEXT.as_bytes())?;
        }
        if recipe.plan.compile.is_empty() {
            return Ok((draft, None));
        }
        let attempt = self.compilers.compile(recipe, &self.shared, executor);
        if let Some(Ok(files)) = attempt {
            files.iter().try_for_each(|file| draft.add(&file.name, &file.bytes[..]))?;
            return Ok((draft, None));
        }
        let mut faster = compiler_job(recipe);
        let shared = (!recipe.is_own_build && attempt.is_none())
            .then(|| self.shared.speed_up(Stage::Compile, &mut faster.argv, recipe, executor))
            .flatten();
        faster.reads.extend(shared.clone());
        let compiled = match shared.map(|_| run_compiler(recipe, faster, executor)) {
            Some(Ok(compiled)) if compiled.is_ok() || self.shared.is_shown_to_work(recipe, executor) => {
                compiled
            }
            // Otherwise only the plain command may find a source at fault.
            _ => run_compiler(recipe, compiler_job(recipe), executor)?,
        };
        let Compiled { warned, opened } = match compiled {
            Ok(compiled) => compiled,
            Err(error) => {
                let cause = recipe.plan.diagnosis.likely_cause.iter().map(|cause| format!("{cause}\n"));
                return Ok((draft, Some(cause.chain([error]).collect())));
            }
        };
        collect(
            executor,
            if recipe.plan.product.in_place { "" } else { OUTPUT },
            &recipe.toolchain.compile_reads,
            &draft,
        )?;
        if recipe.is_own_build {
            draft.add(own_product::OPENED, &serde_json::to_vec(&opened)?[..])?;
        }
        // A solution's own build may have left any file.
        if !warned.is_empty() && !recipe.plan.product.in_place {
            draft.add(source_mistakes::FILE, warned.as_bytes())?;
        }
        Ok((draft, None))
    }

    /// `files` are those that the driver compiles. With `is_lenient`, a test that does not compile fails by itself.
    pub fn build_with_tests(
        &self,
        solution: &Recipe,
        driver: &dyn SuiteDriver,
        (mut files, chosen): (Vec<BuildFile>, &str),
        is_lenient: bool,
        executor: &mut Executor,
    ) -> Result<Arc<Program>, Failure> {
        let mut compile = with_whole_paths(&solution.language).compile;
        compile.splice(..compile.len().min(1), solution.plan.compile.first().cloned());
        let support = driver.support(&compile, &files).map(|mut plan| {
            fill_in(&mut plan);
            let mut recipe = Recipe { plan, data: Vec::new(), takes_tests: false, ..solution.clone() };
            recipe.limits.cpu = LONGEST_SUPPORT_BUILD;
            self.build(&recipe.changed(|_| {})?, executor)
                .map_err(|why| Failure::Judge(format!("the test framework cannot be built: {why}")))
        });
        let support = support.transpose()?.map(|program| program.folder.clone());
        let mut solution = Recipe { takes_tests: false, ..solution.clone() };
        solution.toolchain.compile_reads.extend(support.clone());
        let mut build = |files: &[BuildFile]| {
            let support = support.as_deref().and_then(|folder| folder.to_str());
            let tests = TestFiles { files: files.into(), chosen, compile: compile.clone(), support };
            let recipe = solution.changed(|plan| {
                driver.add_tests(plan, tests);
                fill_in(plan);
            });
            self.build(&recipe?, executor)
        };
        let first = build(&files);
        let mut last = first.clone();
        for _ in (0..MOST_ROUNDS).filter(|_| is_lenient) {
            match &last {
                Err(Failure::Compile(message)) if driver.do_without(&mut files, message) => {
                    last = build(&files)
                }
                _ => break,
            }
        }
        if let Err(Failure::Compile(_)) = last { first } else { last }
    }

    /// For a suite's own `build`, a line for the shell. It follows the problem's, which may have made objects for it.
    pub fn build_by_command(
        &self,
        solution: &Recipe,
        line: &str,
        (files, chosen): (Vec<BuildFile>, &str),
        executor: &mut Executor,
    ) -> Result<Arc<Program>, Failure> {
        let script = format!("file=$1; shift; \"$@\" || exit; set -- \"$file\"\n{line}");
        let recipe = solution.changed(|plan| {
            plan.files.extend(files);
            plan.compile.splice(..0, ["/bin/sh", "-c", &script, "build", chosen].map(String::from));
            plan.product.keeps_sources = false;
        });
        self.build(&recipe?, executor)
    }
}

impl Servers for Builder {
    fn server_job(&self, warmth: &Warmth, mut job: Job) -> io::Result<Job> {
        if warmth.plan.start.serving != Serving::Forks {
            let like = self.sample(&warmth.language).and_then(Result::ok);
            let executor = &mut Executor::new(Sandbox::new(Arc::clone(&self.sandbox)));
            let folder =
                like.and_then(|like| self.shared.speed_up(Stage::WarmRun, &mut job.argv, &like, executor));
            job.reads.push(folder.ok_or_else(|| io::Error::other("the judge's server does not compile"))?);
        }
        Ok(job)
    }
}

/// A compiler reports some errors only once others are gone.
const MOST_ROUNDS: usize = 6;
const LONGEST_SUPPORT_BUILD: Duration = Duration::from_secs(300);
