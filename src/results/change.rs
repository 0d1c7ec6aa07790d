//! One difference between two results documents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub problem: String,
    pub solution: String,
    /// Absent for a change in the solution as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// For a change in the solution as a whole, the cases that show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
    pub kind: ChangeKind,
    pub regression: bool,
    /// For people.
    pub old: String,
    pub new: String,
}

impl Change {
    pub fn shown_by(&self) -> impl Iterator<Item = &String> {
        self.case.iter().chain(&self.cases)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Worse,
    Better,
    /// Another verdict, neither better nor worse.
    Changed,
    Added,
    Gone,
    Slower,
    Faster,
    MoreMemory,
    LessMemory,
    MoreInstructions,
    FewerInstructions,
}

impl ChangeKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Better => "better",
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Gone => "gone",
            Self::Slower => "slower",
            Self::Faster => "faster",
            Self::MoreMemory => "more memory",
            Self::LessMemory => "less memory",
            Self::MoreInstructions => "more instructions",
            Self::FewerInstructions => "fewer instructions",
        }
    }

    pub fn is_regression(self) -> bool {
        matches!(self, Self::Worse | Self::Slower | Self::MoreMemory | Self::MoreInstructions)
    }
}
