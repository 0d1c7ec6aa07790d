//! Applying a problem's keys, apart from those that need its cases or solutions.

use super::files::{self, ConfiguredFiles};
use super::{checker, projects, rules, suite};
use crate::model::case::Streams;
use crate::model::error::Result;
use crate::model::problem::{Problem, Validator};
use crate::workspace::cases::database;
use crate::workspace::cases::discovery::{NOT_A_WORKING_NAME, working_name};
use crate::workspace::config::schema::{MissingToolchain, ProblemConfig};
use crate::workspace::config::values::{At, List};

pub fn apply(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    problem.submissions = projects::rules(named, settings)?;
    suite::configure(named, settings, problem)?;
    let reference = |value: &At<String>| match value.strip_prefix(files::PREFIX) {
        Some(_) => files::reference(named, settings, value),
        None => named.reference(value, &problem.submissions),
    };
    problem.reference = settings.reference.as_ref().map(reference).transpose()?;
    set_limits(settings, problem);
    problem.jury.generator = settings.generator.as_ref().map(|path| named.program(path)).transpose()?;
    for path in settings.validator.iter() {
        problem.jury.validators.push(Validator { source: named.program(path)?, zero_is_valid: true });
    }
    if let Some(judging) = checker::judging(named, settings)? {
        problem.judging = judging;
    }
    problem.streams = streams(named, settings)?;
    problem.rules =
        settings.rules.iter().flatten().map(|rule| rules::read(named, rule)).collect::<Result<_>>()?;
    add_files(named, settings, problem)
}

fn set_limits(settings: &ProblemConfig, problem: &mut Problem) {
    let Problem { limits, compile_limits, jury, .. } = problem;
    limits.cpu = settings.time_limit.as_ref().map_or(limits.cpu, |time| time.0);
    limits.memory = settings.memory_limit.as_ref().map_or(limits.memory, |size| size.0);
    limits.output = settings.output_limit.as_ref().map_or(limits.output, |size| size.0);
    compile_limits.cpu = settings.compile_time_limit.as_ref().map_or(compile_limits.cpu, |time| time.0);
    jury.limits.cpu =
        settings.jury_time_limit.as_ref().map_or(jury.limits.cpu.max(limits.cpu * 5), |time| time.0);
    jury.limits.memory = jury.limits.memory.max(limits.memory);
}

fn streams(named: &ConfiguredFiles, settings: &ProblemConfig) -> Result<Streams> {
    let file = |given: &At<String>| match settings.interactor {
        Some(_) => Err(named
            .config
            .error(given, "an interactor talks through standard input and output; remove this key")),
        None => working_name(given).ok_or_else(|| named.config.error(given, NOT_A_WORKING_NAME)),
    };
    let streams = Streams {
        input_file: settings.input_file.as_ref().map(file).transpose()?,
        output_file: settings.output_file.as_ref().map(file).transpose()?,
        ignore_prompts: settings.ignore_prompts.as_deref().copied(),
    };
    let is_program =
        settings.signature.is_none() && settings.interactor.is_none() && settings.suite.is_none();
    if let Some(key) = settings.ignore_prompts.as_ref().filter(|_| !is_program || streams.are_files()) {
        let advice =
            "this is for a program that reads standard input and prints, with no interactor; remove it";
        return Err(named.config.error(key, advice));
    }
    Ok(streams)
}

fn add_files(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    let Problem { data, submissions, .. } = problem;
    if let Some(files) = &settings.files {
        let is_glob = |pattern: &String| globset::Glob::new(pattern).map(drop);
        files.0.iter().try_for_each(is_glob).map_err(|cause| named.config.error(files, cause))?;
        submissions.patterns = files.0.clone();
    }
    if let Some(given) = &settings.database {
        data.database =
            Some(database::at(named.root.join(&**given)).map_err(|why| named.config.error(given, why))?);
    }
    data.raw = settings.raw.unwrap_or(false);
    let existing = |given: &Option<At<List>>| {
        given
            .iter()
            .flat_map(|list| list.0.iter().map(move |path| named.existing(list, path)))
            .collect::<Result<_>>()
    };
    (submissions.starter, submissions.handout_files) =
        (existing(&settings.starter)?, existing(&settings.handout_files)?);
    submissions.skip_missing_toolchain = settings.missing_toolchain == Some(MissingToolchain::Skip);
    Ok(())
}
