//! A teacher's unit tests, each of which becomes a case.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::source::SourceFile;
use super::unit_test::{Isolate, SuiteKind, UnitTest};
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
