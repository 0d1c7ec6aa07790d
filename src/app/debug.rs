//! Taking one case to a debugger.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::context::Context;
use super::problem_set::ProblemSet;
use super::run;
use crate::engine::Plan;
use crate::lang;
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::Problem;
use crate::model::source::SourceKind;
use crate::results::document::CaseResult;
use crate::sandbox::{HOME_DIR, Job, PROGRAM_DIR};
use crate::store::atomic;
use crate::text::units::Bytes;
use crate::text::{decode, suggestion};

const SCRIPT: &str = "run.sh";
/// What run-time checks may cost in time and memory.
const ROOM_FOR_CHECKS: u32 = 10;

pub struct Request {
    pub run: run::Request,
    pub case: Option<String>,
    pub sanitize: bool,
    pub out: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Debugged {
    pub problem: String,
    pub solution: String,
    pub result: CaseResult,
    pub stdout: String,
    pub stderr: String,
    /// Repeats the run outside the judge. `None` where nothing ran.
    pub script: Option<String>,
}

pub fn debug(context: &Context, request: &Request) -> Result<Debugged> {
    let set = ProblemSet::open_for(context, request.run.problems.first())?;
    let (mut engine, mut problems) = run::prepare(&request.run, &set)?;
    let [problem] = &mut problems[..] else { refuse!("name one problem, or one solution with -s") };
    if problem.solutions.len() > 1 {
        refuse!("name one solution, as in -s {}", problem.solutions[0].name);
    }
    engine.machine.runs_cold = true;
    add_flags(problem, request.sanitize)?;
    let names = || problem.cases.iter().map(|case| case.name.as_str());
    let name = match &request.case {
        Some(name) if names().any(|it| it == name) => name.clone(),
        Some(name) => refuse!("there is no case `{name}`{}", suggestion(name, names())),
        None => {
            let plan = Plan { fail_fast: true, ..Plan::default() };
            let document = engine.judge(std::slice::from_ref(problem), &plan, &|_| {})?;
            let failed = document.results.iter().find_map(|result| result.deciding_case());
            failed.map_or(&problem.cases[0].name, |case| &case.case).clone()
        }
    };
    problem.cases.retain(|case| case.name == name);
    let folder = request.out.clone().unwrap_or_else(|| set.state().join("debug"));
    if request.out.is_none() && folder.exists() {
        std::fs::remove_dir_all(&folder).or_cannot_write(&folder)?;
    } else if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        refuse!("{} is not empty; give --out a new folder", folder.display());
    }
    let (result, recording) = engine.record(problem, &problem.solutions[0], &folder)?;
    let script = recording.job.map(|job| leave_script(&job, &folder)).transpose()?;
    // A driver's own lines are no output of the solution's.
    let marked = regex::Regex::new("(call|test)-[0-9a-f]{24} .*\n").or_judge("reading the output")?;
    let stdout = marked.replace_all(&decode(&recording.stdout), "").into_owned();
    let (problem, solution) = (problem.name.clone(), problem.solutions[0].name.clone());
    Ok(Debugged { problem, solution, result, stdout, stderr: decode(&recording.stderr), script })
}

fn add_flags(problem: &mut Problem, sanitize: bool) -> Result<()> {
    let source = &mut problem.solutions[0].source;
    match &mut source.kind {
        SourceKind::Code(settings) if !lang::of(settings).instruments.debug_flags[1].is_empty() => {
            let flags = lang::of(settings).instruments.debug_flags;
            let words = flags.iter().take(1 + usize::from(sanitize)).flat_map(|flags| flags.split(' '));
            let settings = Arc::make_mut(settings);
            settings.compile.extend(words.map(String::from));
            settings.keeps_names = true;
        }
        _ if sanitize => refuse!(
            "--sanitize is for sources in C, C++ and Rust; with your own `build`, put the flags there"
        ),
        _ => {}
    }
    if sanitize {
        problem.limits.cpu *= ROOM_FOR_CHECKS;
        problem.limits.memory = Bytes(problem.limits.memory.0.saturating_mul(ROOM_FOR_CHECKS.into()));
    }
    Ok(())
}

fn leave_script(job: &Job, folder: &Path) -> Result<String> {
    if let Some(built) = &job.program {
        for file in
            walkdir::WalkDir::new(built).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            let copy = folder.join("program").join(file.path().strip_prefix(built).unwrap_or(file.path()));
            copy.parent().into_iter().try_for_each(std::fs::create_dir_all).or_cannot_write(&copy)?;
            std::fs::copy(file.path(), &copy).or_cannot_write(&copy)?;
        }
    }
    let quoted = |words: &[String]| {
        let words = Vec::from_iter(
            words.iter().map(|word| word.replace(PROGRAM_DIR, "../program").replace(HOME_DIR, ".")),
        );
        shlex::try_join(words.iter().map(String::as_str)).or_judge("writing the script")
    };
    let input = if folder.join("input").exists() { " < ../input" } else { "" };
    let (program, arguments) = job.argv.split_at(1.min(job.argv.len()));
    let in_gdb = quoted(&[format!("set args {}{input}", quoted(arguments)?)])?;
    let (variables, program, arguments) = (quoted(&job.env)?, quoted(program)?, quoted(arguments)?);
    let script = format!(
        r#"#!/bin/sh
# Repeats the run with no sandbox and no limits. Try `{SCRIPT} gdb`, or any tool, as in `{SCRIPT} valgrind`.
cd "$(dirname "$0")/work" || exit
ulimit -s {} 2> /dev/null
export ONLINE_JUDGE=1 {variables}
[ "$1" = gdb ] && exec "$@" -d ../source -ex {in_gdb} {program}
exec "$@" {program} {arguments}{input}
"#,
        job.limits.memory.as_kib()
    );
    let path = folder.join(SCRIPT);
    atomic::write(&path, script.as_bytes())?;
    std::fs::set_permissions(&path, Permissions::from_mode(0o755)).or_cannot_write(&path)?;
    Ok(path.to_string_lossy().into())
}
