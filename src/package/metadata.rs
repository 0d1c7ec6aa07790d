//! `problem.yaml`, and DOMjudge's files beside it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::yaml::{Field, Mapping, any_size, read_yaml, scalar, words};
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::{Problem, TimePolicy};
use crate::model::source::Origin;
use crate::text::read_text;
use crate::text::units::{Bytes, parse_time};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: Value,
    validation: Value,
    #[serde(deserialize_with = "any_size")]
    validator_flags: Value,
    limits: Option<Limits>,
    #[serde(alias = "scoring")]
    grading: Option<Grading>,
    languages: Value,
    #[serde(deserialize_with = "any_size")]
    constants: Option<Constants>,
    // What follows describes the problem and has no bearing on a verdict.
    name: IgnoredAny,
    uuid: IgnoredAny,
    version: IgnoredAny,
    author: IgnoredAny,
    credits: IgnoredAny,
    source: IgnoredAny,
    source_url: IgnoredAny,
    license: IgnoredAny,
    rights_owner: IgnoredAny,
    embargo_until: IgnoredAny,
    keywords: IgnoredAny,
    /// Every program gets a private folder that it may write.
    allow_file_writing: IgnoredAny,
    // BAPCtools' own.
    ans_is_output: IgnoredAny,
    verified: IgnoredAny,
    comment: IgnoredAny,
}

impl Mapping for File {
    fn field(&mut self, key: &str) -> Field<'_> {
        match (key, &mut self.constants) {
            ("validator_flags", _) => Field::Text(&mut self.validator_flags),
            ("constants", Some(constants)) => Field::Nested(constants),
            _ => Field::Other,
        }
    }
}

type Constants = BTreeMap<String, Value>;

impl Mapping for Constants {
    fn field(&mut self, name: &str) -> Field<'_> {
        self.get_mut(name).map_or(Field::Other, Field::Text)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Grading {
    objective: Option<String>,
    show_test_data_groups: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multiplier: Option<f64>,
    time_safety_margin: Option<f64>,
    time_multipliers: Multipliers,
    memory: Option<f64>,
    output: Option<f64>,
    code: Option<f64>,
    compilation_time: Option<f64>,
    compilation_memory: Option<f64>,
    validation_time: Option<f64>,
    validation_memory: Option<f64>,
    validation_output: Option<f64>,
    validation_passes: Option<u16>,
    // BAPCtools' own.
    generator_time: IgnoredAny,
    visualizer_time: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    time_limit_to_tle: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Legacy,
    Draft,
    Current,
}

pub struct Metadata {
    pub version: Version,
    pub is_scoring: bool,
    pub is_interactive: bool,
    pub lower_is_better: bool,
    /// In the legacy format: `validation: custom`, and with it `score`.
    pub custom_validation: bool,
    pub custom_score: bool,
    pub validator_flags: Vec<String>,
    pub origin: Arc<Origin>,
}

/// Also sets the problem's limits.
pub fn read(root: &Path, problem: &mut Problem) -> Result<Metadata> {
    let path = root.join("problem.yaml");
    let (file, shown): (File, _) = (read_yaml(&path, &[])?, path.display());
    let version = match file.problem_format_version.as_deref() {
        None | Some("legacy" | "legacy-icpc") => Version::Legacy,
        Some("2023-07-draft" | "2023-07") => Version::Draft,
        Some("2025-09") => Version::Current,
        Some(other) => refuse!(
            "{shown}: problem_format_version `{other}` is not supported; legacy, 2023-07-draft and 2025-09 are"
        ),
    };
    let (kinds, validation) = (words(&file.kind), words(&file.validation));
    let unknown =
        |given: &[String], known: &[&str]| given.iter().find(|it| !known.contains(&it.as_str())).cloned();
    if let Some(kind) = unknown(&kinds, &["pass-fail", "scoring", "interactive", "multi-pass"]) {
        refuse!("{shown}: type `{kind}` is not supported");
    } else if let Some(word) =
        unknown(&validation, &["default", "custom", "interactive", "score", "multi-pass"])
    {
        refuse!("{shown}: validation `{word}` is not supported");
    } else if version == Version::Current && !(file.validation.is_null() && file.validator_flags.is_null()) {
        refuse!(
            "{shown}: 2025-09 has no `validation` or `validator_flags`; use `type`, and output_validator_args in test_group.yaml"
        );
    }
    let has = |word: &str| kinds.iter().chain(&validation).any(|given| given == word);
    let limits = file.limits.unwrap_or_default();
    problem.passes = if has("multi-pass") { limits.validation_passes.unwrap_or(2).into() } else { 1 };
    apply_limits(&limits, version, problem).or_bad_file(&path)?;
    if let Some(limit) = limits.time_limit.map(|_| problem.limits.cpu).or(domjudge_limit(root)?) {
        (problem.limits.cpu, problem.timing.derived_in_steps_of) = (limit, None);
    }
    problem.submissions.languages =
        Some(words(&file.languages)).filter(|names| !names.is_empty() && *names != ["all"]);
    let lower_is_better = match file.grading.and_then(|grading| grading.objective).as_deref() {
        None | Some("max") => false,
        Some("min") => true,
        Some(other) => refuse!("{shown}: objective `{other}` is neither max nor min"),
    };
    let mut constants = Vec::new();
    for (name, value) in file.constants.unwrap_or_default() {
        let variants = value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(variant, value)| (format!("{name}.{variant}"), scalar(value)));
        let plain = scalar(value.get("value").unwrap_or(&value));
        constants.extend(variants.chain([(format!("{name}.value"), plain.clone()), (name.clone(), plain)]));
    }
    Ok(Metadata {
        version,
        is_scoring: has("scoring"),
        is_interactive: has("interactive"),
        lower_is_better,
        custom_validation: has("custom"),
        custom_score: has("score"),
        validator_flags: words(&file.validator_flags),
        origin: Arc::new(Origin { package: Some(root.into()), constants, provided: Vec::new() }),
    })
}

fn apply_limits(limits: &Limits, version: Version, problem: &mut Problem) -> Result<(), String> {
    let time = |seconds: Option<f64>, default: f64| parse_time(&seconds.unwrap_or(default).to_string());
    let size = |mib: Option<f64>, default: f64| format!("{}MiB", mib.unwrap_or(default)).parse::<Bytes>();
    problem.limits = crate::model::limits::Limits {
        cpu: time(limits.time_limit, 1.0)?,
        memory: size(limits.memory, 2048.0)?,
        output: size(limits.output, 8.0)?,
    };
    (problem.compile_limits.cpu, problem.compile_limits.memory) =
        (time(limits.compilation_time, 60.0)?, size(limits.compilation_memory, 2048.0)?);
    (problem.jury.limits.cpu, problem.jury.limits.memory) =
        (time(limits.validation_time, 60.0)?, size(limits.validation_memory, 2048.0)?);
    if limits.validation_output.is_some() {
        problem.jury.limits.output = size(limits.validation_output, 0.0)?.max(problem.limits.output);
    }
    problem.submissions.code_limit = limits.code.map(|kib| size(Some(kib / 1024.0), 0.0)).transpose()?;
    let defaults = if version == Version::Legacy { (5.0, 2.0) } else { (2.0, 1.5) };
    problem.timing = TimePolicy {
        derived_in_steps_of: Some(time(limits.time_resolution, 1.0)?),
        accepted: limits.time_multipliers.ac_to_time_limit.or(limits.time_multiplier).unwrap_or(defaults.0),
        too_slow: limits
            .time_multipliers
            .time_limit_to_tle
            .or(limits.time_safety_margin)
            .unwrap_or(defaults.1),
    };
    if ![problem.timing.accepted, problem.timing.too_slow]
        .iter()
        .all(|margin| (1.0..=1000.0).contains(margin))
    {
        return Err("time multipliers must be from 1 to 1000".into());
    }
    Ok(())
}

fn domjudge_limit(root: &Path) -> Result<Option<Duration>> {
    let (ini, dotfile) = (root.join("domjudge-problem.ini"), root.join(".timelimit"));
    let read = |path: &Path| path.exists().then(|| read_text(path).or_bad_file(path)).transpose();
    let mut from_ini = None;
    for (key, value) in read(&ini)?.unwrap_or_default().lines().filter_map(|line| line.split_once('=')) {
        let value = value.trim().trim_matches(['"', '\'']);
        match key.trim() {
            "timelimit" => from_ini = Some(parse_time(value).or_bad_file(&ini)?),
            key @ ("special_run" | "special_compare") if !value.is_empty() => {
                refuse!(
                    "{}: {key} names a program on a DOMjudge server, which is not supported; put a validator in the package",
                    ini.display()
                )
            }
            _ => {}
        }
    }
    match (from_ini, read(&dotfile)?.map(|text| parse_time(text.trim())).transpose().or_bad_file(&dotfile)?) {
        (Some(first), Some(second)) if first != second => {
            refuse!("{} and {} give different time limits; remove one", ini.display(), dotfile.display())
        }
        (first, second) => Ok(first.or(second)),
    }
}
