//! A suite of unit tests, and each test as a case.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source_file::SourceFile;
use crate::text::{file_name, stem};

/// A run's own files are in its case, so they are no part of this one's key.
#[derive(Clone, Debug, Serialize)]
pub struct Suite {
    pub kind: SuiteKind,
    pub isolate: Isolate,
    /// These three are a command's: where it leaves its XML, and lines for the shell.
    pub report: Option<String>,
    pub build: Option<String>,
    pub lister: Option<String>,
    /// Some file of it has Gradescope's paths.
    pub names_autograder: bool,
    /// By their names in the working folder.
    #[serde(skip)]
    pub files: Vec<SourceFile>,
    /// The names of those that may hold tests.
    #[serde(skip)]
    pub test_files: Vec<String>,
    /// The groups that `judge.toml` hides.
    #[serde(skip)]
    pub hidden_groups: Vec<String>,
    /// Set once the tests are known.
    #[serde(skip)]
    pub list: Option<TestList>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestList {
    pub tests: Vec<UnitTest>,
    /// The test files that hold something hidden.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub withheld: BTreeSet<String>,
    /// The cases that were left out, because the reference skips them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
}

/// Whether a file is a test file, or is named after it as `test_a.json` and `test_a/1.txt` are.
fn belongs_to(name: &str, test_file: &str) -> bool {
    let own = stem(test_file);
    name == test_file || Path::new(name).iter().skip(1).any(|part| stem(&part.to_string_lossy()) == own)
}

impl Suite {
    /// Its files, but for these test files and what belongs to them.
    pub fn files_without<'a>(&self, absent: impl Iterator<Item = &'a String> + Clone) -> Vec<SourceFile> {
        let is_there = |file: &&SourceFile| !absent.clone().any(|other| belongs_to(&file.name, other));
        self.files.iter().filter(is_there).cloned().collect()
    }

    /// What a run of one test file finds. A command may run all that it finds, so it gets no other.
    pub fn files_for(&self, test_file: &str, withheld: &BTreeSet<String>) -> Vec<SourceFile> {
        let is_absent = |other: &&String| {
            *other != test_file && (self.kind == SuiteKind::Command || withheld.contains(*other))
        };
        self.files_without(Vec::from_iter(self.test_files.iter().filter(is_absent)).into_iter())
    }

    pub fn path_of(&self, name: &str) -> Option<&PathBuf> {
        self.files.iter().find(|file| file.name == name).map(|file| &file.path)
    }

    /// What `judge check` has to say of it.
    pub fn warnings(&self) -> Vec<String> {
        let Some(list) = &self.list else { return Vec::new() };
        let is_mixed = |file: &&String| list.tests.iter().any(|test| test.file == **file && !test.hidden);
        let mixed = list.withheld.iter().filter(is_mixed).map(|file| {
            format!(
                "{} mixes hidden and visible tests, so a solution can read the hidden ones; move them to a file of their own",
                file_name(file.as_ref())
            )
        });
        let skipped =
            list.skipped.iter().map(|name| format!("{name} is left out, since the reference skips it"));
        mixed.chain(skipped).collect()
    }
}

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
    /// What its author calls it for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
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
