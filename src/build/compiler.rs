//! Running a compiler in the sandbox: once for a build, or once for many builds.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::messages::{errors_first, own_words};
use super::recipe::Recipe;
use super::shared_work::SharedFiles;
use crate::lang;
use crate::lang::traits::hints::position;
use crate::model::error::lock;
use crate::model::limits::{Exit, Limits, Stop};
use crate::model::warm::{LARGEST_WARM_MESSAGE, Serving};
use crate::run::{Data, Execution, Executor, Output, Staged, StagedContent};
use crate::sandbox::{Job, Sandbox, WORK};
use crate::store::cache::Draft;
use crate::text::excerpt;
use crate::text::units::show_time;
use crate::toolchain::owner::Stage;
use crate::toolchain::plan::{BuildFile, OUTPUT};

pub(super) fn compiler_job(recipe: &Recipe) -> Job {
    let mut job = Job::new(recipe.plan.compile_command(), recipe.limits);
    (job.env, job.reads, job.wall) =
        (recipe.toolchain.compile_env.clone(), recipe.toolchain.compile_reads.clone(), job.limits.cpu);
    job.reports_memory = false;
    job
}

/// The warnings of a build that succeeds, or else the compile error.
pub(super) fn run_compiler(
    recipe: &Recipe,
    job: Job,
    executor: &mut Executor,
) -> io::Result<Result<String, String>> {
    let folders = recipe.plan.folders.iter().map(String::as_str).chain([OUTPUT]);
    let files = recipe.plan.files.iter().map(|file| Staged::file(&file.name, Data::Memory(&file.bytes)));
    let files = folders.map(|folder| Staged::new(folder, StagedContent::Folder)).chain(files).collect();
    let (limits, mut execution) = (job.limits, Execution { files, keeps: 1 << 20, ..Execution::new(job) });
    let seen = executor.observe(&execution)?;
    let (mut said, outcome) = (seen.all_printed(), seen.outcome);
    if seen.exit_code(&limits) == Ok(0) {
        return Ok(Ok(super::source_mistakes::telling(lang::of(&recipe.language), &recipe.plan, &said)));
    }
    // The sandbox keeps only the two ends of standard error, and warnings may have filled the first.
    if matches!(outcome.exit, Exit::Code(_))
        && said.len() >= 16 << 10
        && position("warning: ", &String::from_utf8_lossy(&said[..8 << 10])).is_some()
    {
        execution.job = compiler_job(recipe);
        execution.job.argv.splice(..0, ["/bin/sh", "-c", "exec \"$@\" 2>&1", "sh"].map(String::from));
        said = executor.observe(&execution)?.all_printed();
    }
    executor.config().rule_out_level(&said)?;
    let said = errors_first(&own_words(lang::of(&recipe.language), &said));
    let (bytes, lines) =
        if recipe.plan.diagnosis.keeps_whole_message { (1 << 20, 20_000) } else { (6000, 60) };
    let said = excerpt(said.trim_start_matches('\n').as_bytes(), bytes, lines);
    let error = match seen.exit_code(&limits) {
        Ok(126 | 127) if !recipe.plan.product.in_place => {
            return Err(io::Error::other(format!("the compiler could not start: {said}")));
        }
        Ok(code) if said.is_empty() => format!("the compiler exited with code {code}"),
        Ok(_) => said,
        Err(_) if matches!(outcome.exit, Exit::Stopped(Stop::Cpu | Stop::Wall)) => {
            format!("the compiler was stopped at the compile time limit of {}\n{said}", show_time(limits.cpu))
        }
        Err(fault) => format!("the compiler was stopped: {fault}\n{said}"),
    };
    Ok(Err(error.trim_end().into()))
}

/// Copies what a compiler left below `folder` of its scratch folder.
pub(super) fn collect(executor: &Executor, folder: &str, reads: &[PathBuf], draft: &Draft) -> io::Result<()> {
    let scratch = executor.folder()?;
    // A toolchain below /tmp is mounted inside the scratch folder, and is no part of the program.
    let is_mounted =
        |name: &str| reads.iter().any(|read| Path::new(WORK).join(folder).join(name).starts_with(read));
    // The bound is for sparse files, which cost the compiler nothing.
    scratch
        .files(folder)
        .iter()
        // The scratch folder is also the home folder, where build tools keep their caches.
        .filter(|(name, _)| !is_mounted(name) && !name.starts_with(".cache/"))
        .try_for_each(|(name, path)| draft.add(name, File::open(path)?.take(Limits::COMPILE.memory.0)))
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
