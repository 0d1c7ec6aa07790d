//! A package's example submissions, and what their folders and `submissions.yaml` expect of them.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::files::{all_entries, entries};
use super::metadata::{Metadata, Version};
use super::programs;
use super::yaml::{Field, Mapping, any_size, read_yaml, scalar, words};
use crate::model::error::{Blame, Result};
use crate::model::expect::{Expectation, Rule, Timing, covers};
use crate::model::language::Languages;
use crate::model::problem::{Problem, Solution};
use crate::model::verdict::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};
use crate::scoring::Scorer;
use crate::submission;
use crate::text::{extension, file_name};

/// The format has one verdict for crashing and for passing any limit but time.
const RTE: &[Verdict] = &[Re, Mle, Ole];
const ANY: &[Verdict] = &[Ac, Wa, Tle, Re, Mle, Ole];

#[derive(Default, Deserialize)]
#[serde(transparent)]
struct File(#[serde(deserialize_with = "any_size")] Demands);

impl Mapping for File {
    fn field(&mut self, pattern: &str) -> Field<'_> {
        self.0.field(pattern)
    }
}

/// `submissions.yaml`, or any map within it.
type Demands = Map<String, Value>;

impl Mapping for Demands {
    fn field(&mut self, key: &str) -> Field<'_> {
        match self.get_mut(key) {
            Some(Value::Object(narrower)) => Field::Nested(narrower),
            Some(message) if key == "message" => Field::Text(message),
            _ => Field::Other,
        }
    }
}

/// Returns a warning for each demand that applies to nothing.
pub fn read(
    root: &Path,
    metadata: &Metadata,
    languages: &Languages,
    problem: &mut Problem,
) -> Result<Vec<String>> {
    let yaml = root.join("submissions/submissions.yaml");
    let File(stated) = read_yaml(&yaml, &metadata.origin.constants)?;
    let best = problem.groups[0].legacy.map(|rules| match metadata.lower_is_better {
        true => (rules.range.0 + 1e-5, f64::INFINITY),
        false if metadata.custom_score && rules.range.1.is_infinite() => (f64::NEG_INFINITY, f64::INFINITY),
        false => (f64::NEG_INFINITY, Scorer::new(problem).points(0).unwrap_or(f64::INFINITY) - 1e-5),
    });
    for folder in entries(&root.join("submissions"))?.iter().filter(|path| path.is_dir()) {
        let kind = file_name(folder);
        for path in all_entries(folder)? {
            if path.is_file()
                && ["md", "txt", "yaml", ""].contains(&extension(&path).as_str())
                && !submission::is_executable(&path)
            {
                problem.data.pass_over(path, "not a program");
                continue;
            }
            let source = programs::load(&path, metadata, languages, false);
            let expect = Expectation {
                groups: Vec::new(),
                label: kind.clone(),
                // DOMjudge's folder for what must not compile.
                verdicts: if kind == "compiler_error" { vec![Verdict::Ce] } else { ANY.into() },
                rules: vec![by_folder(&kind, metadata, best)],
                timing: Timing::Nothing,
            };
            let mut solution =
                Solution { expect, ..Solution::new(format!("{kind}/{}", file_name(&path)), source) };
            let (mut timing, mut entry) = (None, None);
            for (pattern, demands) in &stated {
                apply(pattern, demands, &mut solution, &mut timing, &mut entry, languages)
                    .map_err(|cause| format!("{pattern}: {cause}"))
                    .or_bad_file(&yaml)?;
            }
            solution.expect.timing = timing.unwrap_or_else(|| bearing_on_time(&solution.expect, metadata));
            let messages = solution.expect.rules.iter().filter_map(|rule| rule.message.clone());
            problem.jury.sought_messages.extend(messages);
            solution.source = submission::complete(solution.source, &problem.submissions);
            if let Some(entry) = entry {
                programs::set_entry_point(&mut solution.source, &entry);
            }
            let included = Vec::from_iter(problem.submissions.includes.iter().flat_map(|own| own.1.clone()));
            submission::restart(&mut solution.source, &included);
            problem.solutions.push(solution);
        }
    }
    let warnings = unmatched(&stated, problem).or_bad_file(&yaml)?;
    Ok(warnings.iter().map(|warning| format!("{}: {warning}", yaml.display())).collect())
}

fn unmatched(stated: &Demands, problem: &Problem) -> Result<Vec<String>, String> {
    let mut warnings = Vec::new();
    for (pattern, demands) in stated {
        let matcher = glob(pattern)?;
        // A bare folder name sets a default, whether or not the folder is in use.
        if pattern.contains(['/', '.', '*'])
            && !problem.solutions.iter().any(|solution| covers(&matcher, &solution.name))
        {
            warnings.push(format!("`{pattern}` matches no submission"));
        }
        for (key, _) in demands.as_object().into_iter().flatten().filter(|(key, value)| is_scope(key, value))
        {
            let matcher = glob(key)?;
            if !problem.cases.iter().any(|case| covers(&matcher, &case.name)) {
                warnings.push(format!("`{key}` matches no case"));
            }
        }
    }
    Ok(warnings)
}

fn is_scope(key: &str, value: &Value) -> bool {
    value.is_object() && key != "authors"
}

/// `below_best` is the range of scores short of the best, in a legacy scoring package.
fn by_folder(folder: &str, metadata: &Metadata, below_best: Option<(f64, f64)>) -> Rule {
    let is_legacy = metadata.version == Version::Legacy;
    let (required, also): (Vec<Verdict>, &[Verdict]) = match folder {
        "accepted" => (vec![Ac], &[]),
        "wrong_answer" => (vec![Wa], &[Ac]),
        "time_limit_exceeded" => (vec![Tle], if is_legacy { &[Ac, Wa] } else { &[Ac] }),
        "run_time_error" => (RTE.into(), if is_legacy { ANY } else { &[Ac] }),
        "rejected" => (ANY[1..].into(), ANY),
        "brute_force" => ([&[Tle], RTE].concat(), &[Ac]),
        "partially_accepted" if below_best.is_some() => {
            return Rule { graded: vec![Ac], score: below_best, ..Rule::default() };
        }
        _ => return Rule::default(),
    };
    let permitted =
        ANY.iter().copied().filter(|verdict| required.contains(verdict) || also.contains(verdict)).collect();
    Rule { permitted, required, ..Rule::default() }
}

fn bearing_on_time(expect: &Expectation, metadata: &Metadata) -> Timing {
    let whole = || expect.rules.iter().filter(|rule| rule.scope.is_none());
    if whole().any(Rule::must_fit) && (metadata.version != Version::Legacy || expect.label == "accepted") {
        Timing::MustFit
    } else if expect.rules.iter().any(|rule| rule.required == [Tle] && !rule.untimed) {
        Timing::MustExceed
    } else {
        Timing::Nothing
    }
}

fn glob(pattern: &str) -> Result<GlobSet, String> {
    // BAPCtools allows spaces around the choices in braces.
    let plain = pattern.trim_end_matches('/').replace("{ ", "{").replace(" }", "}").replace(", ", ",");
    let glob = GlobBuilder::new(&plain).literal_separator(true).build();
    glob.and_then(|glob| GlobSet::builder().add(glob).build()).map_err(|cause| cause.to_string())
}

fn apply(
    pattern: &str,
    demands: &Value,
    solution: &mut Solution,
    timing: &mut Option<Timing>,
    entry: &mut Option<String>,
    languages: &Languages,
) -> Result<(), String> {
    if !covers(&glob(pattern)?, &solution.name) || demands.is_null() {
        return Ok(());
    }
    // A bare folder name changes that folder's own rule; any other pattern adds one.
    let rules = &mut solution.expect.rules;
    let index = if pattern == solution.expect.label { 0 } else { rules.len() };
    rules.resize_with(rules.len().max(index + 1), Rule::default);
    for (key, value) in demands.as_object().ok_or("expected a map of demands")? {
        match (key.as_str(), value) {
            ("language", _) => solution.source.kind = programs::by_name(&scalar(value), languages),
            ("entrypoint", _) => *entry = Some(scalar(value)),
            ("authors" | "model_solution", _) => {}
            ("use_for_time_limit", _) => {
                *timing = (value == false).then_some(Timing::Nothing);
                rules.extend(opted_in(value, None)?);
            }
            (_, Value::Object(narrower)) => {
                let mut rule = Rule { scope: Some(glob(key)?), ..Rule::default() };
                rule.untimed = demands["use_for_time_limit"] == false;
                for (key, value) in narrower {
                    if key == "use_for_time_limit" {
                        rule.untimed = value == false;
                        rules.extend(opted_in(value, rule.scope.clone())?);
                    } else {
                        demand(&mut rule, key, value)?;
                    }
                }
                rules.push(rule);
            }
            _ => demand(&mut rules[index], key, value)?,
        }
    }
    Ok(())
}

/// The demand that `use_for_time_limit: lower` or `upper` stands for.
fn opted_in(value: &Value, scope: Option<GlobSet>) -> Result<Option<Rule>, String> {
    match scalar(value).as_str() {
        "true" | "false" => Ok(None),
        "lower" => Ok(Some(Rule { scope, permitted: [&[Ac, Wa], RTE].concat(), ..Rule::default() })),
        "upper" => Ok(Some(Rule { scope, required: vec![Tle], ..Rule::default() })),
        other => Err(format!("use_for_time_limit cannot be `{other}`")),
    }
}

fn demand(rule: &mut Rule, key: &str, value: &Value) -> Result<(), String> {
    let verdicts = || {
        let named = |name: &String| match name.as_str() {
            "AC" => Ok(&[Ac][..]),
            "WA" => Ok(&[Wa][..]),
            "TLE" => Ok(&[Tle][..]),
            "RTE" => Ok(RTE),
            _ => Err(format!("`{name}` is not AC, WA, TLE or RTE")),
        };
        words(value).iter().map(named).collect::<Result<Vec<_>, _>>().map(|lists| lists.concat())
    };
    match key {
        "permitted" => rule.permitted = verdicts()?,
        "required" => rule.required = verdicts()?,
        "message" => rule.message = Some(scalar(value)),
        "score" => match words(value)
            .iter()
            .map(|number| number.parse().ok())
            .collect::<Option<Vec<f64>>>()
            .as_deref()
        {
            Some(&[score]) => rule.score = Some((score, score)),
            Some(&[low, high]) => rule.score = Some((low, high)),
            _ => return Err("score must be a number or a pair of numbers".into()),
        },
        _ => return Err(format!("the key `{key}` is not supported here")),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_message_keeps_its_spelling_however_it_is_reached() {
        let yaml = "a: &a {message: 007, use_for_time_limit: no, score: &n 1.10}\n\
            b: {<<: *a, secret: {message: *n}}\nc: {message: [-99999999999999999999, 1e999, .INF, 0x1F, !!int 5, ~, {1.0: y}]}\nd:\n";
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, yaml).unwrap();
        let File(read) = read_yaml(file.path(), &[]).unwrap();
        assert_eq!(read["a"], json!({"message": "007", "use_for_time_limit": false, "score": 1.1}));
        assert_eq!((&read["b"]["message"], &read["b"]["secret"]["message"]), (&json!("007"), &json!("1.10")));
        assert_eq!(
            read["c"]["message"],
            json!(["-99999999999999999999", "1e999", ".INF", "0x1F", 5, null, {"1.0": "y"}])
        );
    }
}
