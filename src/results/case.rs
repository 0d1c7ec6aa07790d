//! One case's result, as the results document and the history keep it. Its comments become the JSON Schema.

use std::ops::Deref;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::counts::Count;
use super::is_default;
use crate::model::verdict::{Cause, Credit, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub case: String,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: String,
    /// What the case earned by itself, before its group's rule.
    #[serde(default)]
    pub score: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// Students may learn the verdict and nothing else.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// How often the case was run again alone, because its time was in doubt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reruns: u8,
    /// The result came from a warm run, in a runtime that was already started. This can depend on timing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warm: bool,
    /// `known_failures` names it for this solution.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known_failure: bool,
    #[serde(flatten)]
    pub rare: Rare,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
    /// Only the history keeps it.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RareFields {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// With an `objective`, the checker's raw value for a valid output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The value that earns the whole case: the reference's, or else the best in this run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<f64>,
    /// When Gradescope shows its result, where a test's decorator says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visibility: Option<String>,
    /// A JUnit test's display name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// For a test with a `visibility`, what it is worth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// With `--repeat`, the CPU time of every run; `cpu_ms` is their median.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cpu_samples_ms: Vec<f64>,
    /// With `--instructions`, those run in user space by a case that passed: the least of its counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<u64>,
    /// The greatest of them, where they differed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_instructions: Option<u64>,
}

// Few cases have any of these, and they would be half of each result's size.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(from = "RareFields", into = "RareFields")]
pub struct Rare(Option<Box<RareFields>>);

impl Rare {
    pub fn change(&mut self, change: impl FnOnce(&mut RareFields)) {
        let mut fields = std::mem::take(self).into();
        change(&mut fields);
        *self = fields.into();
    }
}

impl From<RareFields> for Rare {
    fn from(fields: RareFields) -> Self {
        Self((fields != RareFields::default()).then(|| fields.into()))
    }
}

impl From<Rare> for RareFields {
    fn from(rare: Rare) -> Self {
        rare.0.map_or_else(Self::default, |fields| *fields)
    }
}

impl Deref for Rare {
    type Target = RareFields;

    fn deref(&self) -> &RareFields {
        static NONE: LazyLock<RareFields> = LazyLock::new(RareFields::default);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

/// A cause of failure that reports treat apart.
#[derive(Clone, Copy, PartialEq)]
pub enum DocumentedCause {
    /// The run was stopped at its limit on CPU time.
    NeverFinished,
    /// A unit test used a name that the solution does not define.
    MissingName,
}

impl CaseResult {
    pub const NEVER_FINISHED: &str = "it was still running when it was stopped: this is an endless loop, or a method that is far too slow; check that each loop's condition can become false";

    /// Version 1 records a cause only in its words, so this is the one place that decodes them.
    pub fn documented_cause(&self) -> Option<DocumentedCause> {
        if self.detail.as_ref().is_some_and(|detail| detail.hint == Self::NEVER_FINISHED) {
            Some(DocumentedCause::NeverFinished)
        } else {
            self.message.contains("does not define").then_some(DocumentedCause::MissingName)
        }
    }

    /// A run that had to be stopped is no close call, even if a busy machine made the judge repeat it.
    pub fn was_close_call(&self) -> bool {
        self.reruns > 0 && self.documented_cause() != Some(DocumentedCause::NeverFinished)
    }

    pub fn not_run(verdict: Verdict, message: String) -> Self {
        Self { verdict, message, ..Self::default() }
    }

    pub fn count(&self) -> Option<Count> {
        let least = self.rare.instructions?;
        Some(Count { least, most: self.rare.most_instructions.unwrap_or(least).max(least) })
    }

    pub fn set_count(&mut self, Count { least, most }: Count) {
        self.rare.change(|it| {
            (it.instructions, it.most_instructions) = (Some(least), (most > least).then_some(most))
        });
    }

    /// The least CPU time of any run. A busy machine only ever adds time.
    pub fn best_ms(&self) -> f64 {
        self.rare.cpu_samples_ms.iter().copied().fold(self.cpu_ms, f64::min)
    }
}

/// Short excerpts that explain a case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// What an interactor was given. It holds the secret, so it is for staff only.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub interactor_input: String,
    /// As they would be typed in a shell.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub arguments: String,
    /// The line for the shell that the case ran.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub shell: String,
    /// With `like_reference`, how the reference ended and what it printed. It is for staff only.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reference: String,
    /// Lines start with `-` (the answer), `+` (the output) or a space (both).
    #[serde(skip_serializing_if = "String::is_empty")]
    pub diff: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// The compiler's warnings that could explain the failure, each with its file and line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub warnings: String,
    /// The call that was made, as in a cases.toml.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub call: String,
    /// What it had to return, or `raises` and a class.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expected: String,
    /// What it returned.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub returned: String,
    /// What it printed, which is not judged.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub printed: String,
    /// An optimal plan, for a built-in problem.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub plan: String,
    /// Lines start with `<` (from the interactor) or `>` (from the solution).
    #[serde(skip_serializing_if = "String::is_empty")]
    pub transcript: String,
    /// What was on the terminal, with what was typed in its place.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    /// What a checker or an interactor wrote for staff only.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub checker: String,
    /// A unit test's failed assertion or exception, with where it happened.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub failure: String,
    /// With `student_tests`, the student's tests that do not count, since they fail on the reference.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub left_out: String,
    /// The text of that test, for staff only.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub test_source: String,
}
