//! The results document. Every report is a function of it. Its comments become the JSON Schema.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::Change;
use super::class::Class;
use super::contest::BrokenProblem;
use super::counts::{CountComparison, CountMethod};
use super::is_default;
use super::toolchains::Toolchains;
use crate::model::objective::Objective;
use crate::model::reading::{Reading, Role};
use crate::model::verdict::Verdict;

pub use super::SourceText;
pub use super::case::{CaseResult, Detail, DocumentedCause, RareFields};

pub const SCHEMA: u32 = 1;

/// What `judge run` and `judge grade` found.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    /// The version of this format.
    pub schema: u32,
    /// The sandbox level used: namespaces, landlock, user or none.
    pub sandbox: String,
    /// The version of the compiler or runtime of each language that was used.
    #[serde(default, skip_serializing_if = "is_default")]
    pub toolchains: Toolchains,
    /// The command was stopped before it had run everything.
    #[serde(default, skip_serializing_if = "is_default")]
    pub interrupted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardInfo>,
    /// What the command line narrowed, so that the rest is absent and not gone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selected: Selection,
    #[serde(default)]
    pub problems: Vec<ProblemInfo>,
    /// Everyone in a graded class, including those with nothing to judge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
    /// Present for a folder of packages: those of them that could not be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contest: Option<Vec<BrokenProblem>>,
    pub results: Vec<SolutionResult>,
    /// What `judge scale` measured.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scaling: Vec<Scaling>,
    /// With `--baseline`, what differs from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    /// With `--instructions`, what counted them; absent where nothing could.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count_method: Option<CountMethod>,
    /// With `--baseline`, where either run has counts of instructions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared_counts: Option<CountComparison>,
}

impl Document {
    pub fn problem(&self, name: &str) -> Option<&ProblemInfo> {
        self.problems.iter().find(|problem| problem.problem == name)
    }

    /// Whether a result is JE only for an unchecked rule, and the marks give its student's total.
    pub fn is_settled(&self, result: &SolutionResult) -> bool {
        let has = |wanted: fn(Verdict) -> bool| result.cases.iter().any(|case| wanted(case.verdict));
        let mut students = self.class.iter().flat_map(|class| &class.students);
        result.verdict == Verdict::Je
            && has(|verdict| verdict != Verdict::Skip)
            && !has(|verdict| verdict == Verdict::Je)
            && students
                .any(|it| it.marks.r#override.is_some() && result.student_key.as_ref() == Some(&it.key))
    }

    /// Whether the judge failed on a result, and someone has yet to act.
    pub fn is_open_error(&self, result: &SolutionResult) -> bool {
        result.verdict == Verdict::Je && !self.is_settled(result)
    }

    /// The changes from the baseline; empty without one.
    pub fn changes(&self) -> &[Change] {
        self.changes.as_deref().unwrap_or_default()
    }

    pub fn broken(&self) -> &[BrokenProblem] {
        self.contest.as_deref().unwrap_or_default()
    }

    /// Takes in the results of other problems.
    pub fn append(&mut self, other: Self) {
        self.toolchains.0.extend(other.toolchains.0);
        self.interrupted |= other.interrupted;
        self.problems.extend(other.problems);
        self.results.extend(other.results);
        other.changes.into_iter().for_each(|changes| self.changes.get_or_insert_default().extend(changes));
        if let Some(counts) = other.compared_counts {
            let all =
                self.compared_counts.get_or_insert(CountComparison { totals: Vec::new(), notes: Vec::new() });
            all.totals.extend(counts.totals);
            all.notes.extend(counts.notes);
        }
    }

    pub fn exit_code(&self) -> u8 {
        if self.interrupted {
            130
        } else if self.results.iter().any(|result| self.is_open_error(result)) {
            3
        } else if let Some(code) = self.broken().iter().map(|it| it.exit_code).max() {
            code
        } else {
            let regressed = self.changes.iter().flatten().any(|change| change.regression);
            u8::from(regressed || self.results.iter().any(SolutionResult::is_unexpected))
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    pub problems: bool,
    pub solutions: bool,
    pub cases: bool,
}

/// Which part of a split job this document is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShardInfo {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// A digest of the whole job's test data, checkers, limits and scoring.
    pub tests: String,
    /// A digest of the whole job's solutions.
    pub solutions: String,
    /// Where each of this document's results stands in the whole job.
    pub positions: Vec<usize>,
    /// The version of each language's compiler or runtime.
    #[serde(default, skip_serializing_if = "is_default")]
    pub toolchains: Toolchains,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProblemInfo {
    pub problem: String,
    pub time_limit_ms: f64,
    pub memory_limit_kib: u64,
    pub output_limit_kib: u64,
    /// The best possible score, without bonus groups; null where it is unbounded.
    pub points: Option<f64>,
    pub groups: Vec<GroupInfo>,
    /// Whether the cases' values should be low or high.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// The name of the program that gives the answers.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reference: String,
    /// Code that everyone was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub starter: Vec<SourceText>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupInfo {
    /// Empty for cases in no folder.
    pub group: String,
    pub points: Option<f64>,
    /// Its points are no part of the problem's, so a score may exceed those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bonus: bool,
    pub hidden: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SolutionResult {
    pub problem: String,
    pub solution: String,
    /// The name of the student who handed it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    /// The `key` of that student in the class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student_key: Option<String>,
    /// Where the solution is, from the current folder.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(default)]
    pub language: String,
    pub verdict: Verdict,
    /// What the graders of a legacy scoring package make of the cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package_verdict: Option<Verdict>,
    /// Null for JE and SKIP.
    pub score: Option<f64>,
    /// The compiler's message, or why the solution was not run.
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// The verdict that the solution was supposed to get.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub expected: String,
    /// How the solution fell short of that; absent where it did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unexpected: Option<String>,
    /// The problem's limit times the language's factor.
    #[serde(default)]
    pub time_limit_ms: f64,
    #[serde(default)]
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    /// With no workspace, the inputs that have no answer. Each is SKIP, with what it printed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unanswered: Vec<CaseResult>,
    /// In `run`, for a solution that fails a case: the command that repeats one, before `--case NAME`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub repeat: String,
    /// The rules that it broke. Their points are already taken off `score`, which they do not take below 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<Deduction>,
    /// The rules that do not apply to its language.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rule_notes: Vec<String>,
    /// In `grade`, the cases that got another verdict when they were run again. `score` is from the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unstable: Vec<String>,
    /// With `--instructions`, the share by which its language's counts may differ and be no change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count_tolerance: Option<f64>,
    /// With `--instructions`, why cases that were run have no count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_counted: Vec<String>,
    /// With `--repeat`, the key under which the cache keeps its files, for a later `--baseline` to time them again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceText>,
    /// Every file that was handed in or provided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileRole>,
    /// Which file was judged, where a student's submission left a choice.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub choice: String,
    /// The student's files hold no attempt at this problem. The cases show what was tried in its place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unattempted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileRole {
    pub path: String,
    pub role: Role,
    pub why: Cow<'static, str>,
}

impl FileRole {
    pub fn all(reading: &Reading) -> Vec<Self> {
        reading
            .files
            .iter()
            .map(|file| Self { path: file.original.name.clone(), role: file.role, why: file.why.into() })
            .collect()
    }
}

impl SolutionResult {
    pub fn is_unexpected(&self) -> bool {
        self.unexpected.is_some()
    }

    /// The case that gave the solution its verdict, if one failed.
    pub fn deciding_case(&self) -> Option<&CaseResult> {
        let failed =
            self.cases.iter().filter(|case| case.verdict == self.verdict && case.verdict.is_failure());
        failed.min_by_key(|case| case.known_failure)
    }

    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Ac).count()
    }

    pub fn slowest_ms(&self) -> f64 {
        self.cases.iter().map(|case| case.cpu_ms).fold(0.0, f64::max)
    }

    pub fn peak_kib(&self) -> u64 {
        self.cases.iter().map(|case| case.memory_kib).max().unwrap_or(0)
    }

    /// The instructions of all its cases; `None` if any has no count.
    pub fn instructions(&self) -> Option<u64> {
        let add = |sum: u64, case: &CaseResult| sum.checked_add(case.rare.instructions?);
        self.cases.iter().try_fold(0, add).filter(|&sum| sum > 0)
    }

    /// The label, after the problem's name.
    pub fn full_label(&self) -> String {
        format!("{}/{}", self.problem, self.label())
    }

    /// The solution's name, after its student's where it has one.
    pub fn label(&self) -> String {
        match &self.student {
            Some(student) => format!("{student}: {}", self.solution),
            None => self.solution.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Deduction {
    pub rule: String,
    /// What it really took: the rule's penalty, or less where fewer points were left.
    pub points: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub group: String,
    pub verdict: Verdict,
    pub score: f64,
    /// A required group that was not passed, so that this one earns nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
}

/// How one solution's cost grows with the size given to the generator.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Scaling {
    pub problem: String,
    pub solution: String,
    /// The k of time ~ size^k; null where the time never rose above start-up.
    pub time_exponent: Option<f64>,
    pub memory_exponent: Option<f64>,
    pub points: Vec<ScalePoint>,
    /// Why there are no points.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ScalePoint {
    pub size: u64,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub memory_kib: u64,
}
