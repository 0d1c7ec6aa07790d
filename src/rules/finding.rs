//! What came of checking one rule.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub enum Finding {
    Kept,
    Broken(Breach),
    /// The rule is not about this language.
    Inapplicable(String),
    /// Why it cannot be told whether the rule is kept.
    Unknown(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Breach {
    pub message: String,
    /// A file and a line from 1.
    pub place: Option<(String, usize)>,
}
