//! Counts of instructions, and what a comparison made of them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What counted the instructions. Counts from two methods are never compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CountMethod {
    Hardware,
    Cachegrind,
}

impl fmt::Display for CountMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hardware => "hardware counters",
            Self::Cachegrind => "cachegrind",
        })
    }
}

/// The range of one or more counts of the same thing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    pub least: u64,
    pub most: u64,
}

impl Count {
    pub fn exactly(count: u64) -> Self {
        Self { least: count, most: count }
    }

    pub fn with(self, again: Self) -> Self {
        Self { least: self.least.min(again.least), most: self.most.max(again.most) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { least: self.least.saturating_add(other.least), most: self.most.saturating_add(other.most) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CountComparison {
    /// Each solution for which counts, and not time, decided.
    pub totals: Vec<ComparedTotal>,
    /// For people: where time decided instead, and why.
    pub notes: Vec<String>,
}

/// A solution's instructions, over the cases that were counted both times.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ComparedTotal {
    pub problem: String,
    pub solution: String,
    pub cases: usize,
    pub old: u64,
    pub new: u64,
}
