//! A case's `dialog`.

use serde::Deserialize;
use toml::Value;

use crate::model::case::{Pattern, Step};
use crate::model::error::{Error, Result};
use crate::workspace::config::values::{At, List};

const MOST_STEPS: usize = 2000;
/// A terminal cuts a longer line.
const LONGEST_LINE: usize = 3999;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step such as { type = \"3\" }")]
pub struct WrittenStep {
    expect: Option<At<List>>,
    #[serde(rename = "type")]
    typed: Option<At<Value>>,
    waits: Option<bool>,
}

/// How the file that holds them reads a value, and points at a mistake.
pub struct StepReader<'a> {
    pub patterns: &'a dyn Fn(&At<List>) -> Result<Vec<Pattern>>,
    pub text: &'a dyn Fn(&At<Value>) -> Result<String>,
    pub error: &'a dyn Fn(&At<WrittenStep>, &str) -> Error,
}

impl StepReader<'_> {
    pub fn read(&self, written: &[At<WrittenStep>]) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for step in written {
            match (&step.expect, &step.typed, step.waits) {
                _ if steps.len() >= MOST_STEPS => {
                    return Err((self.error)(step, &format!("a dialog may have {MOST_STEPS} steps")));
                }
                (Some(patterns), None, None) => {
                    steps.extend((self.patterns)(patterns)?.into_iter().map(Step::Expect))
                }
                (None, Some(typed), None) => {
                    let text = (self.text)(typed)?;
                    let line = text.strip_suffix('\n').unwrap_or(&text);
                    if line.len() > LONGEST_LINE || line.contains(|c: char| c.is_control() && c != '\t') {
                        return Err((self.error)(
                            step,
                            &format!("type one line of at most {LONGEST_LINE} bytes in each step"),
                        ));
                    }
                    steps.push(Step::Type(line.into()));
                }
                (None, None, Some(true)) => steps.push(Step::Waits),
                _ => {
                    return Err((self.error)(
                        step,
                        "a step has one of `expect`, `type` and `waits = true`; give each its own braces",
                    ));
                }
            }
        }
        Ok(steps)
    }
}
