//! One run of a compiler in the sandbox.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use super::messages::{errors_first, own_words};
use super::recipe::Recipe;
use crate::lang::traits::hints::position;
use crate::lang::{self};
use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::sandbox::{Job, Sandbox, WORK};
use crate::scoring::exit_code_or_fault;
use crate::store::cache::Draft;
use crate::text::excerpt;
use crate::text::units::show_time;
use crate::toolchain::plan::OUTPUT;

pub(super) fn compiler_job(recipe: &Recipe) -> Job {
    let mut job = Job::new(recipe.plan.compile_command(), recipe.limits).ignoring_cpu_waits();
    (job.env, job.reads, job.wall) =
        (recipe.toolchain.compile_env.clone(), recipe.toolchain.compile_reads.clone(), job.limits.cpu);
    job.reports_memory = false;
    job
}

/// Returns the compile error, if there is one.
pub(super) fn run_compiler(recipe: &Recipe, job: &Job, sandbox: &mut Sandbox) -> io::Result<Option<String>> {
    run_for_warnings(recipe, job, sandbox, &mut String::new())
}

/// The same. A build that succeeds fills in `warnings`.
pub(super) fn run_for_warnings(
    recipe: &Recipe,
    job: &Job,
    sandbox: &mut Sandbox,
    warnings: &mut String,
) -> io::Result<Option<String>> {
    let (mut said, outcome) = match run_once(recipe, job, sandbox)? {
        (_, outcome) if outcome.exit.may_be_from_outside() => run_once(recipe, job, sandbox)?,
        ran => ran,
    };
    if outcome.exit == Exit::Code(0) && exit_code_or_fault(&job.limits, &outcome).is_ok() {
        *warnings = super::warnings::telling(lang::of(&recipe.language), &recipe.plan, &said);
        return Ok(None);
    }
    // The sandbox keeps only the two ends of standard error, and warnings may have filled the first.
    if matches!(outcome.exit, Exit::Code(_))
        && said.len() >= 16 << 10
        && position("warning: ", &String::from_utf8_lossy(&said[..8 << 10])).is_some()
    {
        let mut merged = compiler_job(recipe);
        merged.argv.splice(..0, ["/bin/sh", "-c", "exec \"$@\" 2>&1", "sh"].map(String::from));
        said = run_once(recipe, &merged, sandbox)?.0;
    }
    sandbox.config().rule_out_level(&said)?;
    let said = errors_first(&own_words(lang::of(&recipe.language), &said));
    let (bytes, lines) =
        if recipe.plan.diagnosis.keeps_whole_message { (1 << 20, 20_000) } else { (6000, 60) };
    let said = excerpt(said.trim_start_matches('\n').as_bytes(), bytes, lines);
    match exit_code_or_fault(&job.limits, &outcome) {
        Ok(0) => Ok(None),
        Ok(126 | 127) if !recipe.plan.product.in_place => {
            Err(io::Error::other(format!("the compiler could not start: {said}")))
        }
        Ok(code) if said.is_empty() => Ok(Some(format!("the compiler exited with code {code}"))),
        Ok(_) => Ok(Some(said)),
        Err(_) if matches!(outcome.exit, Exit::Stopped(Stop::Cpu | Stop::Wall)) => {
            let limit = show_time(job.limits.cpu);
            Ok(Some(
                format!("the compiler was stopped at the compile time limit of {limit}\n{said}")
                    .trim_end()
                    .into(),
            ))
        }
        Err(fault) => Ok(Some(format!("the compiler was stopped: {fault}\n{said}").trim_end().into())),
    }
}

fn run_once(recipe: &Recipe, job: &Job, sandbox: &mut Sandbox) -> io::Result<(Vec<u8>, Outcome)> {
    let scratch =
        sandbox.stage(job, recipe.plan.files.iter().map(|file| file.bytes.len() as u64 + 4096).sum())?;
    for folder in recipe.plan.folders.iter().map(String::as_str).chain([OUTPUT]) {
        scratch.make_folder(Path::new(folder))?;
    }
    recipe.plan.files.iter().try_for_each(|file| scratch.write(&file.name, &file.bytes[..]))?;
    let mut run = sandbox.start(job, File::open("/dev/null")?.as_fd())?;
    let mut said = Vec::new();
    (&mut run).take(1 << 20).read_to_end(&mut said)?;
    let finished = run.finish()?;
    said.extend(finished.stderr);
    Ok((said, finished.outcome))
}

/// Copies what a compiler left below `folder` of its scratch folder.
pub(super) fn collect(sandbox: &Sandbox, folder: &str, reads: &[PathBuf], draft: &Draft) -> io::Result<()> {
    let scratch = sandbox.scratch()?;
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
