//! Running a solution's cases again under valgrind, which can change no verdict.

use std::sync::Arc;
use std::time::Duration;

use super::finding::Finding;
use super::inspection::Inspection;
use super::valgrind;
use crate::judging::{Candidate, Worker, sample_of_cases};
use crate::lang;
use crate::model::source::SourceKind;
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::run::Instrument;
use crate::store::digest::key_of;

/// Valgrind takes about half a second to start.
const MOST_CASES: usize = 20;
const SLOWDOWN: u32 = 100;

/// The error says why it cannot be told.
pub fn memcheck(
    inspection: &Inspection,
    worker: &mut Worker,
    results: &[CaseResult],
    strict: bool,
) -> Result<Finding, String> {
    let (Inspection { problem, runner, source, .. }, builder) =
        (*inspection, &inspection.runner.machine.builder);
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
    let recipe = inspection.recipe(&traceable)?;
    let tests = Vec::from_iter(
        sample_of_cases(results, &Verdict::OF_ENDED_RUNS, MOST_CASES).into_iter().map(inspection.test),
    );
    let own = source
        .reading
        .judged()
        .filter_map(|file| Some((recipe.built_name(file.built_as.as_ref()?), file.original.name.clone())));
    let own = Vec::from_iter(own);
    let arguments = valgrind::arguments(problem.limits.memory, strict);
    let key = key_of("memcheck", &(runner, &recipe.key, &tool, &arguments, &tests, &own, problem.limits))
        .map_err(|cause| cause.to_string())?;
    builder.remembered(&key, || {
        let program = builder.build(&recipe, &mut worker.executor).map_err(|failure| failure.to_string())?;
        if !program.starts_itself() {
            return Err("`run` must start the program itself".into());
        }
        let who = Candidate::new(&program, problem.limits_for(source));
        let watched = Instrument::Tool { tool: &tool, arguments: &arguments, log: valgrind::LOG };
        for test in &tests {
            let ran = runner.run_under(
                worker,
                who,
                test,
                (watched, who.limits.cpu * SLOWDOWN + Duration::from_secs(10)),
            );
            match valgrind::finding(&ran.map_err(|cause| cause.to_string())?.measured.logs.concat(), &own) {
                Finding::Kept => {}
                Finding::Unknown(why) => return Err(why),
                other => return Ok(other),
            }
        }
        Ok(Finding::Kept)
    })
}
