//! `testdata.yaml`, `test_group.yaml`, and a case's own `.yaml`.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::yaml::{Field, Mapping, any_size, scalar, words};
use crate::model::group::{LegacyGrading, Points, ScoreMode, Scoring, VerdictMode};
use crate::model::judging::{Comparison, Spacing, Tolerance};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "any_size")]
    pub args: Option<Value>,
    #[serde(alias = "input_validator_flags", deserialize_with = "any_size")]
    input_validator_args: Option<Value>,
    #[serde(alias = "output_validator_flags", deserialize_with = "any_size")]
    output_validator_args: Option<Value>,
    pub full_feedback: Option<bool>,

    on_reject: Option<String>,
    pub grading: Option<String>,
    grader_flags: Option<String>,
    accept_score: Option<Value>,
    reject_score: Option<Value>,
    range: Option<Value>,

    max_score: Option<Value>,
    score_aggregation: Option<String>,
    pub require_pass: Value,
    pub static_validation_score: Option<Value>,
    scoring: Option<DraftScoring>,

    // No bearing on a verdict.
    static_validator_args: IgnoredAny,
    answer_validator_args: IgnoredAny,
    input_visualizer_args: IgnoredAny,
    output_visualizer_args: IgnoredAny,
    hint: IgnoredAny,
    description: IgnoredAny,
}

/// The draft's names for `max_score`, `score_aggregation` and `require_pass`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DraftScoring {
    score: Option<Value>,
    aggregation: Option<String>,
    #[serde(alias = "require-pass")]
    require_pass: Value,
}

impl Mapping for Settings {
    fn field(&mut self, key: &str) -> Field<'_> {
        let arguments = match key {
            "args" => self.args.as_mut(),
            "input_validator_args" | "input_validator_flags" => self.input_validator_args.as_mut(),
            "output_validator_args" | "output_validator_flags" => self.output_validator_args.as_mut(),
            _ => None,
        };
        arguments.map_or(Field::Other, Field::Text)
    }
}

fn number(value: &Value, key: &str) -> Result<f64, String> {
    scalar(value)
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("{key} must be a number"))
}

impl Settings {
    /// Scoring in the 2025-09 format is never inherited.
    pub fn inheriting(self, parent: &Self) -> Self {
        let parent = parent.clone();
        Self {
            args: self.args.or(parent.args),
            input_validator_args: self.input_validator_args.or(parent.input_validator_args),
            output_validator_args: self.output_validator_args.or(parent.output_validator_args),
            full_feedback: self.full_feedback.or(parent.full_feedback),
            on_reject: self.on_reject.or(parent.on_reject),
            grader_flags: self.grader_flags.or(parent.grader_flags),
            accept_score: self.accept_score.or(parent.accept_score),
            reject_score: self.reject_score.or(parent.reject_score),
            range: self.range.or(parent.range),
            ..self
        }
    }

    pub fn has_draft_scoring(&self) -> bool {
        self.scoring.is_some()
    }

    pub fn take_draft_scoring(&mut self) -> Result<(), String> {
        let Some(draft) = self.scoring.take() else { return Ok(()) };
        if let Some(key) = self.foreign_key(true) {
            return Err(format!("it has both `scoring` and `{key}`; keep one"));
        }
        (self.max_score, self.score_aggregation, self.require_pass) =
            (draft.score, draft.aggregation, draft.require_pass);
        Ok(())
    }

    /// A scoring key that this format would pass over.
    pub fn foreign_key(&self, is_legacy: bool) -> Option<&'static str> {
        let legacy = [
            ("on_reject", self.on_reject.is_some()),
            ("grader_flags", self.grader_flags.is_some()),
            ("accept_score", self.accept_score.is_some()),
            ("reject_score", self.reject_score.is_some()),
            ("range", self.range.is_some()),
        ];
        let current = [
            ("max_score", self.max_score.is_some()),
            ("score_aggregation", self.score_aggregation.is_some()),
            ("require_pass", !self.require_pass.is_null()),
        ];
        if is_legacy { &current[..] } else { &legacy }.iter().find(|key| key.1).map(|key| key.0)
    }

    pub fn validator_args(&self) -> Vec<(Option<String>, Vec<String>)> {
        match &self.input_validator_args {
            Some(Value::Object(map)) if map.contains_key("flags") => {
                vec![(map.get("name").map(scalar), words(&map["flags"]))]
            }
            Some(Value::Object(map)) => {
                map.iter().map(|(name, arguments)| (Some(name.clone()), words(arguments))).collect()
            }
            other => other.iter().map(|arguments| (None, words(arguments))).collect(),
        }
    }

    pub fn checker_args(&self) -> Result<Vec<String>, String> {
        match &self.output_validator_args {
            Some(Value::Object(map)) if map.contains_key("name") => {
                Err("choosing an output validator by name is not supported".into())
            }
            Some(value) => Ok(words(value.get("flags").unwrap_or(value))),
            None => Ok(Vec::new()),
        }
    }

    pub fn legacy_grading(&self) -> Result<LegacyGrading, String> {
        let bounds: Vec<f64> = self.range.iter().flat_map(words).flat_map(|bound| bound.parse()).collect();
        let score =
            |given: &Option<Value>, key, usual| given.as_ref().map_or(Ok(usual), |it| number(it, key));
        let mut rules = LegacyGrading {
            stop_at_rejection: match self.on_reject.as_deref() {
                None | Some("break") => true,
                Some("continue") => false,
                Some(other) => return Err(format!("on_reject `{other}` is neither break nor continue")),
            },
            accept_score: score(&self.accept_score, "accept_score", 1.0)?,
            reject_score: score(&self.reject_score, "reject_score", 0.0)?,
            range: match bounds[..] {
                _ if self.range.is_none() => (f64::NEG_INFINITY, f64::INFINITY),
                [low, high] if low <= high => (low, high),
                _ => return Err("range must be two numbers, the lower first".into()),
            },
            verdict: VerdictMode::WorstError,
            score: ScoreMode::Sum,
            ignore_sample: false,
            accept_if_any_accepted: false,
        };
        for flag in self.grader_flags.iter().flat_map(|flags| flags.split_whitespace()) {
            match flag {
                "worst_error" | "no_errors" => rules.verdict = VerdictMode::WorstError,
                "first_error" => rules.verdict = VerdictMode::FirstError,
                "always_accept" => rules.verdict = VerdictMode::AlwaysAccept,
                "sum" => rules.score = ScoreMode::Sum,
                "avg" => rules.score = ScoreMode::Average,
                "min" => rules.score = ScoreMode::Min,
                "max" => rules.score = ScoreMode::Max,
                "ignore_sample" => rules.ignore_sample = true,
                "accept_if_any_accepted" => rules.accept_if_any_accepted = true,
                _ => return Err(format!("the default grader has no flag `{flag}`")),
            }
        }
        Ok(rules)
    }

    pub fn scoring(&self, is_secret: bool) -> Result<(Points, Scoring), String> {
        let points = match &self.max_score {
            None if is_secret => Points::Fixed(100.0),
            Some(value) if value != "unbounded" => Points::Fixed(number(value, "max_score")?),
            _ => Points::Unbounded,
        };
        let scoring =
            match self.score_aggregation.as_deref().unwrap_or(if is_secret { "sum" } else { "pass-fail" }) {
                "sum" => Scoring::Each,
                "min" => Scoring::Min,
                "pass-fail" if points == Points::Unbounded => {
                    return Err("a pass-fail group needs a max_score".into());
                }
                "pass-fail" => Scoring::All,
                other => return Err(format!("score_aggregation `{other}` is not sum, min or pass-fail")),
            };
        Ok((points, scoring))
    }
}

/// Reads the arguments of the default output validator.
/// Before 2025-09, the last of repeated tolerances wins; since then, repeating is an error.
pub fn comparison(arguments: &[String], refuse_repeats: bool) -> Result<Comparison, String> {
    let mut how = Comparison { ignore_case: true, ..Comparison::default() };
    let (mut absolute, mut relative, mut arguments) = (None, None, arguments.iter());
    while let Some(flag) = arguments.next() {
        let bounds = match flag.as_str() {
            "case_sensitive" => {
                how.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                how.spacing = Spacing::Exact;
                continue;
            }
            "float_absolute_tolerance" => vec![&mut absolute],
            "float_relative_tolerance" => vec![&mut relative],
            "float_tolerance" => vec![&mut absolute, &mut relative],
            _ => return Err(format!("the default validator has no flag `{flag}`")),
        };
        let value = arguments
            .next()
            .and_then(|text| text.parse::<f64>().ok())
            .filter(|value| value.is_finite() && *value >= 0.0);
        let value = value.ok_or_else(|| format!("`{flag}` needs a number that is not negative"))?;
        for bound in bounds {
            if bound.replace(value).is_some() && refuse_repeats {
                return Err(format!("`{flag}` sets a tolerance that is already set"));
            }
        }
    }
    if absolute.is_some() || relative.is_some() {
        let (absolute, relative) = (absolute.unwrap_or(0.0), relative.unwrap_or(0.0));
        how.tolerance = Some(Tolerance { absolute, relative, exact_integers: false, reject_nan: false });
    }
    Ok(how)
}
