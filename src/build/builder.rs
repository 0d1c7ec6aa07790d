//! Runs a recipe in the sandbox, or finds its result in the cache.

use std::collections::HashMap;
use std::fs::File;
use std::io::{
    Read, {self},
};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::accelerator::Accelerators;
use super::program::Program;
use super::recipe::{OUTPUT, Recipe};
use super::samples::known_good;
use super::toolchain::Tools;
use crate::model::language::Language;
use crate::model::limits::Limits;
use crate::model::source::Source;
use crate::sandbox::{Job, Sandbox};
use crate::scoring::exit_code_or_fault;
use crate::store::cache::{Cache, Draft, Entry};
use crate::text::excerpt;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The source's fault, with the compiler's message.
    Compile(String),
    MissingToolchain(String),
    Unsupported(String),
    Judge(String),
}

/// Work that happens once for each key, however many threads ask.
pub(super) struct Once<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Once<T> {
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let slot =
            Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.into()).or_default());
        slot.get_or_init(make).clone()
    }
}

pub struct Builder {
    pub cache: Arc<Cache>,
    /// Compile errors are found again instead of being remembered.
    pub distrust_failures: bool,
    tools: Tools,
    built: Once<Result<Arc<Program>, Failure>>,
    health: Once<Result<(), Failure>>,
    pub(super) accelerators: Accelerators,
}

impl Builder {
    pub fn new(cache: Cache) -> Self {
        let cache = Arc::new(cache);
        Self {
            tools: Tools::new(Arc::clone(&cache)),
            cache,
            distrust_failures: false,
            built: Once::default(),
            health: Once::default(),
            accelerators: Accelerators::default(),
        }
    }

    /// The version and the path of a language's compiler or runtime.
    pub fn describe(&self, language: &Language) -> Option<String> {
        let tool = self.tools.find(language.compile.first().or(language.run.first())?)?;
        Some(format!("{} ({})", tool.version, tool.path.display()))
    }

    pub fn recipe(&self, source: &Source, limits: Limits) -> Result<Recipe, Failure> {
        Recipe::of(source, limits, &self.tools)
    }

    /// The recipe of a program that is known to be right, for a built-in language.
    pub fn sample(&self, language: &Language) -> Option<Result<Recipe, Failure>> {
        let (name, text) = known_good(language.family)?;
        Some(self.recipe_of_text(language, name, text))
    }

    pub(super) fn recipe_of_text(
        &self,
        language: &Language,
        name: &str,
        text: &str,
    ) -> Result<Recipe, Failure> {
        Recipe::of_code(language, vec![(name.into(), text.into())], None, Limits::COMPILE, &self.tools)
    }

    pub fn build(&self, recipe: &Recipe, sandbox: &mut Sandbox) -> Result<Arc<Program>, Failure> {
        self.built.get(&recipe.key, || self.fetch_or_compile(recipe, sandbox)).map_err(|failure| {
            match (failure, &recipe.renamed) {
                (Failure::Compile(message), Some((built_as, own))) => {
                    Failure::Compile(message.replace(built_as, own))
                }
                (failure, _) => failure,
            }
        })
    }

    /// The cache's note on a build is its compile error, if it had one.
    fn fetch_or_compile(&self, recipe: &Recipe, sandbox: &mut Sandbox) -> Result<Arc<Program>, Failure> {
        let judge_failed = |cause| Failure::Judge(format!("the build could not be run or stored: {cause}"));
        let entry: Entry<Option<String>> = match self.cache.get::<Option<String>>(&recipe.key) {
            Some(entry) if entry.note.is_none() || !self.distrust_failures => entry,
            stale => {
                let (draft, error) = self
                    .compile(recipe, sandbox)
                    .or_else(|_| self.compile(recipe, sandbox))
                    .map_err(judge_failed)?;
                if error.is_some() {
                    self.health
                        .get(&recipe.language.name, || self.check_toolchain(&recipe.language, sandbox))?;
                }
                if stale.is_some() {
                    self.cache.remove(&recipe.key).map_err(judge_failed)?;
                }
                self.cache.put(&recipe.key, draft, error).map_err(judge_failed)?
            }
        };
        if let Some(message) = entry.note.or_else(|| recipe.defect.clone()) {
            return Err(Failure::Compile(message));
        }
        let mut program = Program {
            key: recipe.key.clone(),
            folder: entry.files,
            run: recipe.run.clone(),
            reads: recipe.run_reads.clone(),
            family: recipe.language.family,
            data: recipe.data.clone(),
            opens_a_file: recipe.opens_a_file(),
        };
        self.speed_up_start(&mut program, recipe, sandbox);
        Ok(Arc::new(program))
    }

    /// A compile error counts only if the toolchain can compile anything at all.
    fn check_toolchain(&self, language: &Language, sandbox: &mut Sandbox) -> Result<(), Failure> {
        let Some(sample) = self.sample(language).transpose()? else { return Ok(()) };
        match self.compile(&sample, sandbox).map_err(|cause| Failure::Judge(cause.to_string()))?.1 {
            None => Ok(()),
            Some(message) => Err(Failure::Judge(format!(
                "the {} toolchain cannot compile even a trivial program; check its flags, or {}\n{message}",
                language.name, language.install
            ))),
        }
    }

    /// The program's files, or the compile error.
    fn compile(&self, recipe: &Recipe, sandbox: &mut Sandbox) -> io::Result<(Draft, Option<String>)> {
        let draft = self.cache.draft()?;
        let runs_from_source =
            recipe.language.run.iter().any(|word| word.contains("{main}") || word == "{sources}");
        if runs_from_source || recipe.compile.is_empty() {
            recipe.files.iter().try_for_each(|(name, bytes)| draft.add(name, &bytes[..]))?;
        }
        if recipe.compile.is_empty() {
            return Ok((draft, None));
        }
        // Only the plain command may find a source at fault.
        let is_built = self
            .faster_job(recipe, sandbox)
            .is_some_and(|job| matches!(run_compiler(recipe, &job, sandbox), Ok(None)));
        if !is_built && let Some(error) = run_compiler(recipe, &compiler_job(recipe), sandbox)? {
            return Ok((draft, Some(error)));
        }
        collect(sandbox, if recipe.in_place { "" } else { OUTPUT }, &draft)?;
        Ok((draft, None))
    }
}

pub(super) fn compiler_job(recipe: &Recipe) -> Job {
    let mut job = Job::new(recipe.compile.clone(), recipe.limits.unwrap_or(Limits::COMPILE)).patient();
    (job.env, job.reads, job.wall) = (recipe.env.clone(), recipe.compile_reads.clone(), job.limits.cpu);
    job.reports_memory = false;
    job
}

/// Returns the compile error, if there is one.
pub(super) fn run_compiler(recipe: &Recipe, job: &Job, sandbox: &mut Sandbox) -> io::Result<Option<String>> {
    let scratch = sandbox.stage(job, recipe.files.iter().map(|file| file.1.len() as u64 + 4096).sum())?;
    scratch.make_folder(Path::new(OUTPUT))?;
    recipe.files.iter().try_for_each(|(name, bytes)| scratch.write(name, &bytes[..]))?;
    let mut run = sandbox.start(job, File::open("/dev/null")?.as_fd())?;
    let mut said = Vec::new();
    (&mut run).take(8 << 10).read_to_end(&mut said)?;
    let finished = run.finish()?;
    said.extend(finished.stderr);
    let said = excerpt(&said, 6000, 60);
    match exit_code_or_fault(&job.limits, &finished.outcome) {
        Ok(0) => Ok(None),
        Ok(126 | 127) if !recipe.in_place => {
            Err(io::Error::other(format!("the compiler could not start: {said}")))
        }
        Ok(code) if said.is_empty() => Ok(Some(format!("the compiler exited with code {code}"))),
        Ok(_) => Ok(Some(said)),
        Err(fault) => Ok(Some(format!("the compiler was stopped: {fault}\n{said}").trim_end().into())),
    }
}

/// Copies what a compiler left below `folder` of its scratch folder.
fn collect(sandbox: &Sandbox, folder: &str, draft: &Draft) -> io::Result<()> {
    let scratch = sandbox.scratch()?;
    // The bound is for sparse files, which cost the compiler nothing.
    scratch
        .files(folder)
        .iter()
        .try_for_each(|(name, path)| draft.add(name, File::open(path)?.take(Limits::COMPILE.memory.0)))
}
