//! The shape of the `suite` key.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{At, List};
use crate::model::suite::{Isolate, SuiteKind};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { kind = \"unittest\", path = \"suite\" }")]
pub struct SuiteConfig {
    pub kind: SuiteKind,
    /// The folder of the tests.
    pub path: At<String>,
    /// Globs for the files in it that hold tests, where the framework's usual names will not do.
    pub tests: Option<At<List>>,
    /// command: a line for the shell. "$1" is a test file, and "$2" a test's name, or empty for all.
    pub command: Option<String>,
    /// command: a line for the shell that builds the tests of the file "$1" with a solution.
    pub build: Option<String>,
    /// command: a line for the shell that prints the name of each test in "$1". With it and no `report`, the exit code is the verdict.
    pub list: Option<String>,
    #[serde(default)]
    pub isolate: Isolate,
    /// command: the JUnit XML file that it writes, or a folder of them. The default is "report.xml".
    pub report: Option<At<String>>,
}
