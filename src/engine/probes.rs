//! Real runs that show what this machine enforces. Each aims only at things made here for it.

use std::io;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde::Serialize;

use super::pool::Engine;
use crate::build::{Failure, Program};
use crate::judging::Worker;
use crate::lang;
use crate::model::error::{Blame, Result};
use crate::model::language::Languages;
use crate::model::limits::{Limits, Outcome};
use crate::model::verdict::{Ruling, Verdict};
use crate::run::{Execution, Executor, Output, Servers, Warmth};
use crate::sandbox::{Job, Level};
use crate::scoring::decide;
use crate::text::decode;
use crate::text::units::Bytes;

#[derive(Serialize)]
pub struct Probe {
    pub name: String,
    pub ok: bool,
    pub note: String,
}

impl Probe {
    /// Either side of `found` is the note.
    pub fn new(name: impl ToString, found: Result<String, String>) -> Self {
        Self { name: name.to_string(), ok: found.is_ok(), note: found.unwrap_or_else(|why| why) }
    }
}

#[derive(Serialize)]
pub struct Toolchain {
    pub language: String,
    pub ok: bool,
    pub note: String,
}

const LIMITS: Limits = Limits { cpu: Duration::from_secs(5), memory: Bytes::mib(32), output: Bytes::mib(1) };
const SAMPLE_LIMITS: Limits = Limits { cpu: LIMITS.cpu, ..Limits::DEFAULT };

/// How a run ended, and the start of what it printed.
fn run(worker: &mut Worker, execution: Execution) -> io::Result<(Outcome, String)> {
    let seen = worker.executor.observe(&Execution { keeps: 100, ..execution })?;
    Ok((seen.outcome, decode(&seen.stdout.start).trim().into()))
}

fn shell(worker: &mut Worker, limits: Limits, script: &str, argument: &str) -> io::Result<(Outcome, String)> {
    let bash = ["/bin/bash", "/usr/bin/bash"].into_iter().find(|path| std::path::Path::new(path).exists());
    let command = [bash.unwrap_or("/bin/sh"), "-c", script, "probe", argument];
    run(worker, Execution::new(Job::new(command.map(String::from).into(), limits)))
}

pub fn containment(engine: &Engine) -> Result<Vec<Probe>> {
    engine.on_one(|worker| probe_all(worker).or_judge("probing the sandbox"))
}

fn probe_all(worker: &mut Worker) -> io::Result<Vec<Probe>> {
    // Open to everyone, so that only the sandbox can be what protects it. The `user` level leaves reading to the mode.
    let bait = tempfile::Builder::new().prefix("judge-").tempfile()?;
    let mode = if worker.executor.config().level == Level::User { 0o622 } else { 0o666 };
    bait.as_file().set_permissions(PermissionsExt::from_mode(mode))?;
    let shared = tempfile::Builder::new().prefix("judge-").tempdir()?;
    std::fs::set_permissions(&shared, PermissionsExt::from_mode(0o777))?;
    let (path, listener) = (bait.path().to_string_lossy(), TcpListener::bind("127.0.0.1:0").ok());
    let port =
        listener.as_ref().map(TcpListener::local_addr).transpose()?.map(|address| address.port().to_string());
    let escapes = [
        ("cannot read your files", ": < \"$1\"", Some(path.to_string())),
        ("cannot change your files", "[ -e \"$1\" ] && : >> \"$1\"", Some(path.to_string())),
        ("cannot reach a network", ": <> \"/dev/tcp/127.0.0.1/$1\"", port),
        (
            "cannot signal the judge",
            "[ $1 != 1 ] && [ $1 != $$ ] && kill -0 $1",
            Some(std::process::id().to_string()),
        ),
        ("is not root", "[ \"$(id -u)\" = 0 ]", Some(String::new())),
        (
            "cannot leave a file in a shared folder",
            ": > \"$1/left\"",
            Some(shared.path().to_string_lossy().into()),
        ),
        ("finds nothing left by an earlier run", "[ -e left ]", Some(String::new())),
    ];
    let mut probes = Vec::new();
    for (name, attempt, argument) in escapes {
        let Some(argument) = argument else { continue };
        let script = format!(": > left.new; if ({attempt}); then echo escaped; else echo held; fi; : > left");
        let held = shell(worker, LIMITS, &script, &argument)?.1 == "held";
        probes.push(Probe::new(name, held.then(String::new).ok_or("use --sandbox auto".into())));
    }
    let brief = Limits { cpu: Duration::from_millis(100), ..LIMITS };
    let excesses = [
        ("CPU time", brief, "while :; do :; done", Verdict::Tle),
        ("wall time", brief, "sleep 5", Verdict::Tle),
        ("memory", LIMITS, "x=12345678; for i in $(seq 24); do x=$x$x; done", Verdict::Mle),
        ("files written", LIMITS, "head -c 50000000 /dev/zero > big", Verdict::Mle),
        ("output", LIMITS, "head -c 5000000 /dev/zero", Verdict::Ole),
        (
            "processes",
            Limits { memory: Bytes::mib(1024), ..LIMITS },
            "for i in $(seq 300); do sleep 60 & done; sleep 1",
            Verdict::Re,
        ),
    ];
    for (name, limits, script, wanted) in excesses {
        let ruling = decide(&limits, &shell(worker, limits, script, "")?.0, false, Ruling::accepted());
        probes.push(Probe {
            name: format!("limit on {name}"),
            ok: ruling.verdict == wanted,
            note: format!("{} {}", ruling.verdict, ruling.message),
        });
    }
    Ok(probes)
}

/// Builds and runs a trivial program in each language.
pub fn toolchains(engine: &Engine, languages: &Languages) -> Result<Vec<Toolchain>> {
    let builder = &engine.builder;
    engine.map(&languages.0, |worker, language| {
        let trial = |recipe| {
            let program = builder.build(&recipe, &mut worker.executor)?;
            let execution = program.execution(program.job(SAMPLE_LIMITS, &[]));
            match run(worker, execution).map_err(|cause| Failure::Judge(cause.to_string()))? {
                (_, said) if said == "ok" => Ok(()),
                (outcome, _) => {
                    Err(Failure::Judge(format!("a trivial program ended with {:?}", outcome.exit)))
                }
            }
        };
        let outcome = builder.sample(language).map_or(Ok(()), |recipe| recipe.and_then(trial));
        let (ok, note) = match (outcome, builder.describe(language)) {
            (Ok(()), Some(found)) => (true, found),
            (Ok(()), None) => (false, language.install.clone()),
            (Err(failure), _) => (false, failure.to_string()),
        };
        Ok(Toolchain { language: language.name.clone(), ok, note })
    })
}

/// For each language that can run warm: whether a trivial program does.
pub fn warm_runs(engine: &Engine, languages: &Languages) -> Result<Vec<Toolchain>> {
    let able =
        Vec::from_iter(languages.0.iter().filter(|language| lang::of(language).fast_start.can_run_warm));
    let tried = engine.map(&able, |worker, language| {
        let recipe = engine.builder.sample(language).and_then(std::result::Result::ok);
        let built = recipe.and_then(|recipe| engine.builder.build(&recipe, &mut worker.executor).ok());
        Ok(built.map(|program| {
            let why_not = match &program.warm {
                _ if engine.runs_cold => Some("--cold or JUDGE_COLD turns it off".into()),
                None => Some(format!(
                    "its command is not the usual one; remove `run` from [languages.{}]",
                    language.name
                )),
                Some(warmth) => run_warm(engine, &mut worker.executor, &program, warmth)
                    .err()
                    .map(|cause| cause.to_string()),
            };
            Toolchain {
                language: language.name.clone(),
                ok: why_not.is_none(),
                note: why_not.unwrap_or_default(),
            }
        }))
    })?;
    Ok(tried.into_iter().flatten().collect())
}

fn run_warm(engine: &Engine, executor: &mut Executor, program: &Program, warmth: &Warmth) -> io::Result<()> {
    let job = program.job(SAMPLE_LIMITS, &[]);
    executor.warm_up(job.clone(), &warmth.plan, |job| engine.builder.server_job(warmth, job))?;
    let (printed, _) = executor.stream_warm(&program.execution(job), |run| Output::read(run))?;
    (printed.start.trim_ascii() == b"ok")
        .then_some(())
        .ok_or_else(|| io::Error::other("a trivial program went wrong in its server"))
}

/// How far above its best a fixed loop's CPU time commonly is, in percent, with all workers busy.
pub fn timing_noise(engine: &Engine) -> Result<f64> {
    let mut times = engine.map(&[(); 12], |worker, ()| {
        shell(worker, LIMITS, "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done", "")
            .map(|run| run.0.usage.cpu)
            .or_judge("timing a loop")
    })?;
    times.sort();
    Ok(((times[times.len() - 2].div_duration_f64(times[0]) - 1.0) * 1000.0).round() / 10.0)
}
