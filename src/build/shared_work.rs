//! Work that many builds or runs would repeat, done once. Each language says what that is.
//!
//! It is made from the judge's own source, never a candidate's, and is shown to programs read-only.
//! Failing to make it only costs time.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::compiler::{compiler_job, run_compiler};
use super::recipe::Recipe;
use super::tools::{Once, Tools};
use crate::lang;
use crate::model::error::lock;
use crate::model::limits::{Exit, Limits};
use crate::model::source::Source;
use crate::model::warm::{LARGEST_WARM_MESSAGE, Serving};
use crate::run::{Data, Execution, Executor, Output};
use crate::sandbox::{Job, Sandbox};
use crate::store::cache::Cache;
use crate::store::digest::key_of;
use crate::toolchain::owner::{SharedWork, Stage};
use crate::toolchain::plan::{BuildFile, OUTPUT};

/// Fewer sources than this do not repay the making.
const WORTHWHILE: usize = 4;
/// Go's library comes close to a candidate's limit, and passes it on a busy machine.
const LONGEST_MAKING: Duration = Duration::from_secs(300);

pub struct SharedFiles {
    cache: Arc<Cache>,
    tools: Arc<Tools>,
    /// What this command is going to build.
    expected: Mutex<Vec<(Source, Limits)>>,
    cached: Once<Option<PathBuf>>,
    worthwhile: Once<bool>,
    claimed: Mutex<HashSet<String>>,
    made: Once<Arc<OnceLock<Option<PathBuf>>>>,
}

impl SharedFiles {
    pub fn new(cache: Arc<Cache>, tools: Arc<Tools>) -> Self {
        let (expected, cached, worthwhile, claimed, made) = Default::default();
        Self { cache, tools, expected, cached, worthwhile, claimed, made }
    }

    pub fn expect<'a>(&self, sources: impl Iterator<Item = (&'a Source, Limits)>) {
        let may_gain = |source: &Source| {
            source.language().is_some_and(|language| !lang::of(language).fast_start.shared_work.is_empty())
        };
        let gaining = sources.filter(|(source, _)| may_gain(source));
        *lock(&self.expected) = gaining.map(|(source, limits)| (source.clone(), limits)).collect();
    }

    /// Gives a command a head start, where there is one. Returns the folder that it must then read.
    pub fn speed_up(
        &self,
        stage: Stage,
        command: &mut Vec<String>,
        recipe: &Recipe,
        executor: &mut Executor,
    ) -> Option<PathBuf> {
        let all = lang::of(&recipe.language).fast_start.shared_work;
        let work = all.iter().find(|work| work.stage == stage && (work.helps)(&recipe.plan))?;
        let folder = self.folder(work, recipe, executor)?;
        (work.apply)(command, folder.to_str()?);
        Some(folder)
    }

    /// After a build has failed with shared work that is too slow to do without: whether the judge's own
    /// source, which uses all of that work, still builds with it.
    pub fn is_shown_to_work(&self, failed: &Recipe, executor: &mut Executor) -> bool {
        let mut all = lang::of(&failed.language).fast_start.shared_work.iter();
        let work = all.find(|work| work.is_most_of_a_build && (work.helps)(&failed.plan));
        let own = work.and_then(|work| Recipe::of_text(&failed.language, work.source, &self.tools).ok());
        own.is_some_and(|own| {
            let mut job = compiler_job(&own);
            let Some(folder) = self.speed_up(Stage::Compile, &mut job.argv, &own, executor) else {
                return false;
            };
            job.reads.push(folder);
            matches!(run_compiler(&own, job, executor), Ok(Ok(_)))
        })
    }

    fn folder(&self, work: &SharedWork, recipe: &Recipe, executor: &mut Executor) -> Option<PathBuf> {
        let key =
            key_of("shared work", &(work.stage, work.source, &recipe.language, &recipe.toolchain.tools))
                .ok()?;
        let is_worthwhile = || self.worthwhile.get(&key, || self.is_worthwhile(work, recipe));
        let cached = self.cached.get(&key, || self.cache.get::<()>(&key).map(|entry| entry.files));
        // Starting a compiler costs as much with its server made.
        if (cached.is_none() || work.stage == Stage::SharedCompiler) && !is_worthwhile() {
            return None;
        } else if cached.is_some() {
            return cached;
        }
        let slot = self.made.get(&key, Default::default);
        // Other builds go on without it meanwhile. Runs wait, so that all are timed alike.
        if work.stage != Stage::Compile || work.is_most_of_a_build || lock(&self.claimed).insert(key.clone())
        {
            slot.get_or_init(|| self.make(work, &key, recipe, executor));
        }
        slot.get()?.clone()
    }

    fn is_worthwhile(&self, work: &SharedWork, like: &Recipe) -> bool {
        if work.stage == Stage::WarmRun {
            return true;
        }
        let expected = lock(&self.expected);
        let alike = expected.iter().filter(|(source, _)| source.language_name() == like.language.name);
        let mut seen = HashSet::new();
        let gains = |recipe: &Recipe| {
            work.stage == Stage::Run
                || ((work.helps)(&recipe.plan)
                    && seen.insert(recipe.key.clone())
                    && !self.cache.has(&recipe.key))
        };
        let recipes = alike.filter_map(|(source, limits)| Recipe::of(source, *limits, &self.tools).ok());
        recipes.filter(gains).nth(if work.is_most_of_a_build { 0 } else { WORTHWHILE - 1 }).is_some()
    }

    fn make(&self, work: &SharedWork, key: &str, like: &Recipe, executor: &mut Executor) -> Option<PathBuf> {
        let recipe = Recipe::of_text(&like.language, work.source, &self.tools).ok()?;
        let mut job = Job { argv: (work.command)(&recipe.plan)?, ..compiler_job(&recipe) };
        (job.limits.cpu, job.cpu_cutoff, job.wall) = (LONGEST_MAKING, LONGEST_MAKING, LONGEST_MAKING);
        job.reads.extend(recipe.toolchain.run_reads.iter().cloned());
        run_compiler(&recipe, job, executor).ok()?.ok()?;
        let (scratch, draft) = (executor.folder().ok()?, self.cache.draft().ok()?);
        let made = Some(scratch.files(&format!("{OUTPUT}/{}", work.made))).filter(|made| !made.is_empty())?;
        for (name, path) in made {
            let kept = if name.is_empty() { work.kept.into() } else { format!("{}/{name}", work.kept) };
            File::open(path).and_then(|file| draft.add(&kept, file)).ok()?;
        }
        Some(self.cache.put(key, draft, ()).ok()?.files)
    }
}

/// The longest name that a file system takes.
const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub struct SharedCompilers {
    idle: Mutex<Vec<Executor>>,
}

impl SharedCompilers {
    /// `None` where there is none for this build.
    pub fn compile(
        &self,
        recipe: &Recipe,
        shared: &SharedFiles,
        executor: &mut Executor,
    ) -> Option<io::Result<Vec<BuildFile>>> {
        let mut job = compiler_job(recipe);
        let folder = shared.speed_up(Stage::SharedCompiler, &mut job.argv, recipe, executor)?;
        job.reads.push(folder);
        let request = Some(packed(recipe)).filter(|request| request.len() < LARGEST_WARM_MESSAGE)?;
        let idle = lock(&self.idle).pop();
        let mut own = idle.unwrap_or_else(|| Executor::new(Sandbox::new(executor.config().clone())));
        let made = ask(&mut own, job, &request);
        lock(&self.idle).push(own);
        Some(made)
    }
}

fn ask(executor: &mut Executor, job: Job, request: &[u8]) -> io::Result<Vec<BuildFile>> {
    executor.warm_up(job.clone(), &Serving::Compiles.into(), Ok)?;
    let execution = Execution { input: Data::Memory(request), ..Execution::new(job) };
    let (reply, seen) = executor.stream_warm(&execution, |run| Output::read(run))?;
    let is_built = seen.outcome.exit == Exit::Code(0);
    unpacked(&reply.bytes()?).filter(|_| is_built).ok_or_else(|| io::ErrorKind::InvalidData.into())
}

fn packed(recipe: &Recipe) -> Vec<u8> {
    let one = |file: &BuildFile| {
        [format!("{}\0{}\0", file.name, file.bytes.len()).as_bytes(), &file.bytes].concat()
    };
    recipe.plan.sources.iter().filter_map(|name| recipe.plan.file(name)).flat_map(one).collect()
}

fn unpacked(mut bytes: &[u8]) -> Option<Vec<BuildFile>> {
    let mut files = Vec::new();
    while !bytes.is_empty() {
        let mut parts = bytes.splitn(3, |&byte| byte == 0);
        let (name, size) = (str::from_utf8(parts.next()?).ok()?, str::from_utf8(parts.next()?).ok()?);
        let (content, rest) = parts.next()?.split_at_checked(size.parse().ok()?)?;
        if name.split('/').any(|part| part.is_empty() || part == ".." || part.len() > LONGEST_NAME) {
            return None;
        }
        files.push(BuildFile { name: name.into(), bytes: content.into() });
        bytes = rest;
    }
    Some(files)
}
