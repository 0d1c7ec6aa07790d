//! What a case may add to its call.

use serde::Serialize;

use crate::model::case::Pattern;

#[derive(Clone, Debug, Default, Serialize)]
pub struct CallOptions {
    /// Python statements. With them, the case's input is any Python expression.
    pub setup: Option<String>,
    pub stdin: Option<String>,
    pub seed: Option<u32>,
    /// Each must be found in what the call prints.
    pub patterns: Vec<Pattern>,
}

/// What not every language can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Setup,
    Seed,
    Keywords,
    Stdin,
    ArgumentsAfter,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Setup => "`setup`",
            Self::Seed => "`seed`",
            Self::Keywords => "keyword arguments without a `signature`",
            Self::Stdin => "`stdin`",
            Self::ArgumentsAfter => "`arguments_after`",
        }
    }
}
