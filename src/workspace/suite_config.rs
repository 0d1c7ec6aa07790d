//! The shape of the `suite` key.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{At, List};
use crate::model::unit_test::SuiteKind;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { kind = \"unittest\", path = \"suite\" }")]
pub struct SuiteConfig {
    pub kind: SuiteKind,
    /// The folder of the tests.
    pub path: At<String>,
    /// Globs for the files in it that hold tests, where their names or contents do not show it.
    pub tests: Option<At<List>>,
    /// command: a line for the shell. "$1" is a test file, and "$2" a test's name, or empty for all.
    pub command: Option<String>,
    /// command: the JUnit XML file that it writes, or a folder of them. The default is "report.xml".
    pub report: Option<At<String>>,
}
