//! Problems that have a better and a worse answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    Min,
    Max,
}

impl Objective {
    pub fn better(self, a: f64, b: f64) -> f64 {
        if self == Self::Min { a.min(b) } else { a.max(b) }
    }

    /// Below 1 where `value` is the worse. It is infinite where only dividing by 0 could say how much better it is.
    pub fn ratio(self, value: f64, other: f64) -> f64 {
        match self {
            _ if value == other => 1.0,
            Self::Min => other / value,
            Self::Max => value / other,
        }
    }
}
