//! Applying a problem's keys, apart from those that need its cases or solutions.

use super::files::{self, ConfiguredFiles};
use super::languages::{laid_over, unknown_placeholder};
use super::{checker, rules, student_tests, suite};
use crate::model::case::Streams;
use crate::model::error::Result;
use crate::model::problem::{Problem, SubmissionRules, Validator};
use crate::model::source::OwnCommands;
use crate::model::source_file::SourceFile;
use crate::submission::files_below;
use crate::text::extension;
use crate::text::file_name;
use crate::workspace::cases::corpus::{NOT_A_WORKING_NAME, working_name};
use crate::workspace::cases::database;
use crate::workspace::config::schema::{MissingToolchain, ProblemConfig};
use crate::workspace::config::setting;
use crate::workspace::config::values::{At, List};

pub fn apply(named: &ConfiguredFiles, settings: &ProblemConfig, problem: &mut Problem) -> Result<()> {
    problem.submissions = submission_rules(named, settings)?;
    student_tests::prepare(named, settings, problem)?;
    suite::configure(named, settings, problem)?;
    let reference = |value: &At<String>| match value.strip_prefix(files::PREFIX) {
        Some(_) => files::reference(named, settings, value),
        None => named.reference(value, &problem.submissions),
    };
    problem.reference = settings.reference.as_ref().map(reference).transpose()?;
    student_tests::configure(named, settings, problem)?;
    set_limits(settings, problem);
    problem.jury.generator = settings.generator.as_ref().map(|path| named.program(path)).transpose()?;
    for path in settings.validator.iter() {
        problem.jury.validators.push(Validator { source: named.program(path)?, zero_is_valid: true });
    }
    if let Some(judging) = checker::judging(named, settings)? {
        problem.judging = judging;
    }
    if let Some(objective) = &settings.objective {
        if problem.judging.programs().is_empty() {
            return Err(named
                .config
                .error(objective, "add a `checker` of kind testlib or kattis, which reports each value"));
        }
        problem.objective = Some(**objective);
    }
    if let Some(path) = &settings.statement {
        if !["md", "tex"].contains(&&*extension(&**path)) {
            return Err(named.config.error(path, "a statement is a .md or a .tex file"));
        }
        problem.statement = Some(named.existing(path, path)?);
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
        setting: setting::read(settings.env.as_ref(), settings.masks.as_ref())
            .map_err(|(place, why)| named.config.error_at(place, why))?,
    };
    let is_program =
        settings.signature.is_none() && settings.interactor.is_none() && settings.suite.is_none();
    if let Some(key) = settings.ignore_prompts.as_ref().filter(|_| !is_program || streams.are_files()) {
        let advice =
            "this is for a program that reads standard input and prints, with no interactor; remove it";
        return Err(named.config.error(key, advice));
    }
    let places = settings.env.iter().flatten().map(|it| it.0.span());
    if let Some(place) =
        places.chain(settings.masks.iter().flatten().map(At::span)).next().filter(|_| !is_program)
    {
        let advice = "`env` and `masks` are for whole programs, with no `signature`, `suite` or `interactor`; remove this";
        return Err(named.config.error_at(place, advice));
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
    if let Some(given) = &settings.split {
        let split = crate::model::case::Pattern::new(given).ok().filter(|pattern| pattern.groups() > 0);
        let advice =
            r"`split` is a regular expression whose group names the part, such as '^-- Question (\d+)'";
        data.split = Some(split.ok_or_else(|| named.config.error(given, advice))?);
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

fn submission_rules(named: &ConfiguredFiles, settings: &ProblemConfig) -> Result<SubmissionRules> {
    let mut own_languages = None;
    for tables in named.config.defaults.languages.iter().chain(&settings.languages) {
        let below = own_languages.unwrap_or_else(|| named.languages.clone());
        own_languages = Some(laid_over(below, tables, named.config, named.root)?);
    }
    let provided =
        settings.provide.as_ref().map(|paths| provided(named, paths)).transpose()?.unwrap_or_default();
    Ok(SubmissionRules {
        own_languages,
        provided,
        commands: commands(named, settings)?,
        ..SubmissionRules::default()
    })
}

fn provided(named: &ConfiguredFiles, paths: &At<List>) -> Result<Vec<SourceFile>> {
    let mut files: Vec<SourceFile> = Vec::new();
    for given in &paths.0 {
        let path = named.existing(paths, given)?;
        let found = match path.is_dir() {
            true => files_below(&path)
                .map_err(|trouble| named.config.error(paths, format!("{given}: {trouble}")))?,
            false => vec![SourceFile { name: file_name(&path), path }],
        };
        if let Some(twin) = found.iter().find(|file| files.iter().any(|other| other.name == file.name)) {
            return Err(named.config.error(
                paths,
                format!(
                    "two files are called {}; provide the folder above them, which keeps them apart",
                    twin.name
                ),
            ));
        }
        files.extend(found);
    }
    Ok(files)
}

fn commands(named: &ConfiguredFiles, settings: &ProblemConfig) -> Result<OwnCommands> {
    if let Some(build) =
        settings.build.as_ref().filter(|build| shlex::split(&build.0).is_none_or(|words| words.is_empty()))
    {
        return Err(named
            .config
            .error(build, "`build` needs a command such as \"make\", with its quotes closed"));
    }
    if let Some(run) = &settings.run {
        let has = |wanted: &[&str]| run.0.iter().any(|word| wanted.contains(&word.as_str()));
        let names_a_product = run
            .0
            .iter()
            .any(|word| ["{exe}", "{main}", "{class}", "{sources}"].iter().any(|name| word.contains(name)));
        if run.0.is_empty() || has(&["&&", "||", "|", ";", "<", ">"]) {
            return Err(named
                .config
                .error(run, "`run` is one command, such as \"./shell\"; for more, write \"sh -c '...'\""));
        } else if let Some(unknown) = run.0.iter().find_map(|word| unknown_placeholder(word)) {
            return Err(named.config.error(run, format!("unknown placeholder {{{unknown}}}")));
        } else if names_a_product && settings.build.is_some() {
            return Err(named.config.error(run, "with `build`, name what it makes, as in \"./shell\""));
        }
    }
    Ok(OwnCommands {
        build: settings.build.as_ref().map(|build| build.0.clone()),
        run: settings.run.as_ref().map(|run| run.0.clone()),
    })
}
