//! Running a rule's `command` on a solution's sources, in the sandbox.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::sync::PoisonError;

use crate::checker::Data;
use crate::engine::pool::{Engine, Worker};
use crate::model::limits::Outcome;
use crate::model::problem::Problem;
use crate::model::reading::ReadFile;
use crate::model::rule::Linter;
use crate::model::source::{Source, SourceFile};
use crate::rules::{Breach, Finding};
use crate::sandbox::{Job, Sandbox};
use crate::scoring::exit_code_or_fault;
use crate::store::digest::key_of;
use crate::text::{excerpt, extension};

/// The error says why it cannot be told.
pub fn lint(
    engine: &Engine,
    worker: &mut Worker,
    problem: &Problem,
    source: &Source,
    linter: &Linter,
) -> Result<Finding, String> {
    let built =
        |file: &ReadFile| Some(SourceFile { name: file.built_as.clone()?, path: file.handed.path.clone() });
    let all = Vec::from_iter(source.files.iter().filter(|file| source.reading.reached.contains(&file.name)));
    let judged = Vec::from_iter(source.reading.judged().filter_map(built));
    let own = Vec::from_iter(judged.iter().map(|file| file.name.as_str()));
    let Some(first) = own.first() else {
        return if all.is_empty() { Err("there is no source to read".into()) } else { Ok(Finding::Kept) };
    };
    let mut job = Job::new(linter.words.clone(), problem.helper_limits).patient();
    let is_script = linter.words[0].starts_with("./") && !linter.files.is_empty();
    let missing = || format!("`{}` is not installed", linter.words[0]);
    let tool =
        (!is_script).then(|| engine.builder.tool(&linter.words[0])?.ok_or_else(missing)).transpose()?;
    if let Some(tool) = &tool {
        (job.argv[0], job.reads) = (tool.path.to_string_lossy().into(), tool.reads.clone());
    }
    let languages = source.language().into_iter();
    job.reads.extend(languages.flat_map(|language| language.reads.iter().chain(&language.venv)).cloned());
    let key = key_of("lint", &(linter, &tool, &all, &own, job.limits, engine.builder.surroundings()))
        .map_err(|cause| cause.to_string())?;
    engine.builder.cache.remembered(&key, || {
        let _shared = engine.exclusive.read().unwrap_or_else(PoisonError::into_inner);
        let mut check = |files: &[&SourceFile], names: &[&str]| {
            let (said, outcome) =
                run(&mut worker.sandbox, &job, linter, files, names).map_err(|cause| cause.to_string())?;
            match exit_code_or_fault(&job.limits, &outcome).map_err(|fault| format!("the command {fault}"))? {
                126 | 127 => Err(format!("the command could not start: {said}")),
                code => Ok((code, said)),
            }
        };
        let (code, said) = check(&all, &own)?;
        if code == 0 {
            return Ok(Finding::Kept);
        }
        // A linter that is itself broken would cost the whole class its points.
        if !said.is_empty() && !own.iter().any(|name| said.contains(name)) {
            let empty = SourceFile { name: format!("empty.{}", extension(first)), path: "/dev/null".into() };
            if check(&[&empty], &[&empty.name])? == (code, said.clone()) {
                return Err(format!("the command fails in the same way on an empty file:\n{said}"));
            }
        }
        let place = |name: &&str| {
            let (before, after) = said.split_once(&format!("{name}:"))?;
            Some((
                before.len(),
                (name.to_string(), after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?),
            ))
        };
        let place = own.iter().filter_map(place).min().map(|found| found.1);
        Ok(Finding::Broken(Breach {
            message: format!("it exited with code {code}\n{said}").trim_end().into(),
            place,
        }))
    })
}

fn run(
    sandbox: &mut Sandbox,
    job: &Job,
    linter: &Linter,
    files: &[&SourceFile],
    names: &[&str],
) -> io::Result<(String, Outcome)> {
    // A file name must not read as an option.
    let located =
        |name: &&str| if name.starts_with(['-', '@']) { format!("./{name}") } else { name.to_string() };
    let filled = |word: &String| {
        if word == "{sources}" { names.iter().map(located).collect() } else { vec![word.clone()] }
    };
    let job = Job { argv: job.argv.iter().flat_map(filled).collect(), ..job.clone() };
    let staged =
        || files.iter().copied().chain(&linter.files).map(|file| (&file.name, Data::Saved(&file.path)));
    let scratch = sandbox
        .stage(&job, staged().map(|file| Ok(file.1.size_at_most()? + 4096)).sum::<io::Result<u64>>()?)?;
    for (name, content) in staged() {
        // Linters compare a file's mode with its first line, and the mode here is not the student's doing.
        let is_program = content.head(2)? == b"#!" || job.argv[0].strip_prefix("./") == Some(name);
        scratch.write_with_mode(name, content.open()?, if is_program { 0o777 } else { 0o666 })?;
    }
    drop(scratch);
    let (mut run, mut said) = (sandbox.start(&job, File::open("/dev/null")?.as_fd())?, Vec::new());
    (&mut run).take(64 << 10).read_to_end(&mut said)?;
    let finished = run.finish()?;
    said.extend(finished.stderr);
    Ok((excerpt(said.trim_ascii(), 2000, 20), finished.outcome))
}
