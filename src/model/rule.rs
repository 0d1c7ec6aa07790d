//! What a problem asks of how a solution is written.

use std::fmt;

use serde::Serialize;

use super::source::SourceFile;

#[derive(Clone, Debug, Serialize)]
pub struct CodeRule {
    pub demand: Demand,
    pub penalty: Penalty,
}

#[derive(Clone, Debug, Serialize)]
pub enum Demand {
    Forbid(Vec<Construct>),
    /// Each of them.
    Require(Vec<Construct>),
    Memcheck,
    Command(Linter),
}

#[derive(Clone, Debug, Serialize)]
pub struct Linter {
    pub words: Vec<String>,
    /// Those of the workspace's files that the words name.
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Construct {
    Loops,
    Recursion,
    Goto,
    Globals,
    /// Called, imported or used as a type. It may be qualified, as `math.sqrt` is.
    Name(String),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Penalty {
    /// Of the points possible.
    Share(f64),
    Points(f64),
}

impl Construct {
    pub fn named(word: &str) -> Self {
        let kinds = [Self::Loops, Self::Recursion, Self::Goto, Self::Globals];
        let is_it = |kind: &Self| kind.to_string().eq_ignore_ascii_case(word);
        kinds.into_iter().find(is_it).unwrap_or_else(|| Self::Name(word.into()))
    }
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Loops => "loops",
            Self::Recursion => "recursion",
            Self::Goto => "goto",
            Self::Globals => "globals",
            Self::Name(name) => name,
        })
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let listed = |all: &[Construct]| Vec::from_iter(all.iter().map(Construct::to_string)).join(", ");
        match self {
            Self::Forbid(all) => write!(f, "forbid {}", listed(all)),
            Self::Require(all) => write!(f, "require {}", listed(all)),
            Self::Memcheck => f.write_str("memcheck"),
            Self::Command(linter) => write!(f, "command {}", linter.words.join(" ")),
        }
    }
}

impl Penalty {
    pub fn points(self, possible: f64) -> f64 {
        match self {
            Self::Share(share) => share * possible,
            Self::Points(points) => points,
        }
    }
}
