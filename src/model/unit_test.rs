//! One unit test, and what a build knows of its suite.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::stem;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SuiteKind {
    Unittest,
    Pytest,
    /// JUnit 5, which runs tests of JUnit 4 too.
    Junit,
    /// Python's.
    Doctest,
    Gtest,
    Catch2,
    /// Whatever writes JUnit XML, or tells by its exit code.
    Command,
}

/// All that a solution's build knows of a suite, which is none of its tests.
#[derive(Clone, Debug, Serialize)]
pub struct SuiteTarget {
    pub kind: SuiteKind,
    /// The name of the suite's folder within a run's working folder.
    pub folder: String,
    /// The names that the reference's files have, and that the tests therefore use.
    pub expected: Vec<String>,
    /// What each of those defines, by which a file of another name is known to stand for it.
    #[serde(skip)]
    pub defines: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UnitTest {
    pub file: String,
    /// What its framework selects it by.
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    pub hidden: bool,
    /// When Gradescope shows its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<String>,
    /// By which it is found where its id is another's too, or has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<FamilyPosition>,
    /// With the reference, it passes only in a runtime of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub runs_cold: bool,
    /// Where its file's text shows it, as far as that is known: at this line, or by the name of this class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub owner: String,
    /// Students read this in place of the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_message: Option<String>,
}

/// Among the tests that differ only in their parameters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FamilyPosition {
    pub family: String,
    pub position: usize,
    pub size: usize,
}

/// What shares a process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Isolate {
    /// Each test starts afresh.
    #[default]
    Test,
    /// A file's tests run in order, each with what the earlier ones left.
    File,
}

impl UnitTest {
    pub fn case_name(&self) -> String {
        format!("{}/{}", stem(&self.file), self.name)
    }
}

/// What a case of a suite runs.
#[derive(Clone, Debug, Serialize)]
pub struct ChosenTest {
    pub test: UnitTest,
    /// A compiler's message on its file may quote a hidden test.
    pub is_in_withheld_file: bool,
}
