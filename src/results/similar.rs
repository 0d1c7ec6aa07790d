//! Pairs of submissions that are alike, and groups that are unlikely to be so by chance.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SourceText, is_default};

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SimilarPair {
    pub problem: String,
    /// The share, from 0 to 1, of the smaller one's distinctive code that the other has too.
    pub score: f64,
    pub sides: [SimilarSide; 2],
    /// The two are the same text, apart from blank lines and spaces at the ends of lines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub identical: bool,
    /// The second side is this earlier work: its `student_key` is empty, and its passages lie in these sources.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<EarlierWork>,
}

/// A program from `--previous`, which is compared and never graded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EarlierWork {
    pub problem: String,
    /// The name of the folder or zip that held it.
    pub from: String,
    /// Who handed it in.
    pub student: String,
    pub sources: Vec<SourceText>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SimilarSide {
    pub student_key: String,
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    /// An index into the result's `sources`.
    pub file: usize,
    pub first_line: usize,
    pub last_line: usize,
}
