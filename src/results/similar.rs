//! Groups of submissions that are unlikely to be alike by chance.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::class::SimilarPair;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SimilarGroup {
    pub problem: String,
    /// Of its strongest link, from 0 to 1. It orders the groups, and is no probability.
    pub strength: f64,
    /// The keys of its students. Earlier work is in `links` only.
    pub students: Vec<String>,
    /// How many submissions were compared, earlier work included.
    pub compared: usize,
    pub reasons: Vec<Reason>,
    /// The fewest pairs that join the group, the strongest first.
    pub links: Vec<SimilarPair>,
}

/// The rare traits of one kind that linked members share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    pub kind: TraitKind,
    /// How many names, lines or outputs show them.
    pub count: usize,
    /// The rarest few of those.
    pub examples: Vec<RareTrait>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RareTrait {
    /// A name, a string or a line; for wrong output, the first such case.
    pub text: String,
    /// How many submissions outside the group have the trait too.
    pub others: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TraitKind {
    Comment,
    Name,
    Text,
    WrongOutput,
    Layout,
    Code,
}
