//! Running a solution's cases again under valgrind, which can change no verdict.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use super::stability::{ended_by_itself, evenly_spread};
use crate::engine::judging::attempt::Candidate;
use crate::engine::pool::{Engine, Worker};
use crate::engine::schedule::prepared::PreparedProblem;
use crate::lang;
use crate::model::limits::Limits;
use crate::model::source::{Source, SourceKind};
use crate::results::document::CaseResult;
use crate::rules::{Finding, valgrind};
use crate::store::digest::key_of;
use crate::text::units::Bytes;

/// Valgrind takes about half a second to start.
const MOST_CASES: usize = 20;
const SLOWDOWN: u32 = 100;

/// The error says why it cannot be told.
pub fn memcheck(
    engine: &Engine,
    worker: &mut Worker,
    prepared: &PreparedProblem,
    source: &Source,
    results: &[CaseResult],
    strict: bool,
) -> Result<Finding, String> {
    let (problem, builder) = (prepared.problem, &engine.builder);
    let settings = source.language().ok_or("there is no source, so its language is not known")?;
    let flags = lang::of(settings).instruments.memcheck_flags;
    if flags.is_empty() {
        return Ok(Finding::Inapplicable(format!("it is for C and C++, and this is {}", settings.name)));
    }
    let tool = builder
        .tool("valgrind")?
        .ok_or("valgrind is not installed; install it with `apt install valgrind`")?;
    let mut traceable = source.clone();
    if let SourceKind::Code(settings) = &mut traceable.kind {
        Arc::make_mut(settings).compile.extend(flags.iter().map(|flag| flag.to_string()));
    }
    let recipe = builder.recipe(&traceable, problem.compile_limits).map_err(|failure| failure.to_string())?;
    let ended = Vec::from_iter((0..results.len()).filter(|&case| ended_by_itself(results[case].verdict)));
    let tests = Vec::from_iter(evenly_spread(&ended, MOST_CASES).map(|case| prepared.test(case)));
    let own = source
        .reading
        .judged()
        .filter_map(|file| Some((recipe.built_name(file.built_as.as_ref()?), file.original.name.clone())));
    let own = Vec::from_iter(own);
    let arguments = valgrind::arguments(problem.limits.memory, strict);
    let key =
        key_of("memcheck", &(&prepared.runner, &recipe.key, &tool, &arguments, &tests, &own, problem.limits))
            .map_err(|cause| cause.to_string())?;
    builder.remembered(&key, || {
        let program = builder.build(&recipe, &mut worker.sandbox).map_err(|failure| failure.to_string())?;
        let program = program.under(&tool, arguments).ok_or("`run` must start the program itself")?;
        let limits = Limits {
            cpu: problem.limits_for(source).cpu * SLOWDOWN + Duration::from_secs(10),
            memory: Bytes(problem.limits.memory.0 * 4 + Bytes::mib(512).0),
            ..problem.limits
        };
        for test in &tests {
            prepared
                .runner
                .judge(worker, Candidate::new(&program, limits), test)
                .map_err(|cause| cause.to_string())?;
            let mut log = Vec::new();
            if let Ok(Ok(file)) = worker.sandbox.scratch().and_then(|scratch| scratch.open(valgrind::LOG)) {
                file.take(1 << 20).read_to_end(&mut log).map_err(|cause| cause.to_string())?;
            }
            match valgrind::finding(&String::from_utf8_lossy(&log), &own) {
                Finding::Kept => {}
                Finding::Unknown(why) => return Err(why),
                other => return Ok(other),
            }
        }
        Ok(Finding::Kept)
    })
}
