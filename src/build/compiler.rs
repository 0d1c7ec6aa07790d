//! One run of a compiler in the sandbox.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::messages::{errors_first, own_words};
use super::recipe::Recipe;
use crate::lang;
use crate::lang::traits::hints::position;
use crate::model::limits::{Exit, Limits, Stop};
use crate::run::{Data, Execution, Executor, Instrument, Staged, StagedContent};
use crate::sandbox::{Job, WORK};
use crate::store::cache::Draft;
use crate::text::excerpt;
use crate::text::units::show_time;
use crate::toolchain::plan::OUTPUT;

pub(super) fn compiler_job(recipe: &Recipe) -> Job {
    let mut job = Job::new(recipe.plan.compile_command(), recipe.limits);
    (job.env, job.reads, job.wall) =
        (recipe.toolchain.compile_env.clone(), recipe.toolchain.compile_reads.clone(), job.limits.cpu);
    job.reports_memory = false;
    // Makefiles ask `tput` for colours, and some fail where it has none.
    job.env.extend(recipe.is_own_build.then(|| "TERM=xterm".into()));
    job
}

pub(super) fn compilation(recipe: &Recipe, job: Job) -> Execution<'_> {
    let folders = recipe.plan.folders.iter().map(String::as_str).chain([OUTPUT]);
    let files = recipe.plan.files.iter().map(|file| Staged::file(&file.name, Data::Memory(&file.bytes)));
    let files = folders.map(|folder| Staged::new(folder, StagedContent::Folder)).chain(files).collect();
    let instrument = recipe.is_own_build.then_some(Instrument::Opens);
    Execution { files, keeps: 1 << 20, instrument, ..Execution::new(job) }
}

pub(super) struct Compiled {
    pub warned: String,
    /// The files that a solution's own build opened.
    pub opened: BTreeSet<String>,
}

/// The inner error is the compile error.
pub(super) fn run_compiler(
    recipe: &Recipe,
    job: Job,
    executor: &mut Executor,
) -> io::Result<Result<Compiled, String>> {
    let (limits, mut execution) = (job.limits, compilation(recipe, job));
    let seen = executor.observe(&execution)?;
    let (mut said, outcome) = (seen.all_printed(), seen.outcome);
    if seen.exit_code(&limits) == Ok(0) {
        let warned = super::source_mistakes::telling(lang::of(&recipe.language), &recipe.plan, &said);
        return Ok(Ok(Compiled { warned, opened: seen.measured.used_files }));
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
    // The commands that make prints would crowd out the error.
    if recipe.is_own_build
        && seen.stdout.start.len() > 2000
        && !seen.stderr.is_empty()
        && said.ends_with(&seen.stderr)
    {
        said = seen.stderr.to_vec();
    }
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
