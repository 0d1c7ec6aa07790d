//! What a problem asks of how a solution is written.

use std::fmt;

use serde::Serialize;

use super::source_file::SourceFile;

const KEYWORDS: &str = "for while do loop if else switch break continue return lambda class import new try unsafe global static comprehensions";

#[derive(Clone, Debug, Serialize)]
pub struct CodeRule {
    pub demand: Demand,
    /// What students read.
    pub name: Option<String>,
    /// The functions that it is about. Empty for all.
    pub within: Vec<String>,
    pub penalty: Penalty,
}

#[derive(Clone, Debug, Serialize)]
pub enum Demand {
    Forbid(Vec<Construct>),
    /// Each of them.
    Require(Vec<Construct>),
    AllowImports(Vec<String>),
    /// Where it is strict, no block may be left unfreed.
    Memcheck {
        strict: bool,
    },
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
    Globals,
    /// One of [`KEYWORDS`].
    Keyword(&'static str),
    /// Called, imported or used as a type. It may be qualified, as `math.sqrt` is.
    Name(String),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Penalty {
    /// Of the points possible.
    Share(f64),
    Points(f64),
}

impl Demand {
    pub fn reads_code(&self) -> bool {
        matches!(self, Self::Forbid(_) | Self::Require(_) | Self::AllowImports(_))
    }
}

impl Construct {
    pub fn named(word: &str) -> Self {
        let kinds = [Self::Loops, Self::Recursion, Self::Keyword("goto"), Self::Globals];
        let is_it = |kind: &Self| kind.to_string().eq_ignore_ascii_case(word);
        kinds
            .into_iter()
            .find(is_it)
            .or(KEYWORDS.split(' ').find(|it| *it == word).map(Self::Keyword))
            .unwrap_or_else(|| Self::Name(word.into()))
    }
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Loops => "loops",
            Self::Recursion => "recursion",
            Self::Keyword(word) => word,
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
            Self::AllowImports(all) if all.is_empty() => f.write_str("no imports"),
            Self::AllowImports(all) => write!(f, "import only {}", all.join(", ")),

            Self::Memcheck { strict } => f.write_str(if *strict { "memcheck strict" } else { "memcheck" }),
            Self::Command(linter) => write!(f, "command {}", linter.words.join(" ")),
        }
    }
}

impl fmt::Display for CodeRule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.within[..] {
            [] => write!(f, "{}", self.demand),
            names => write!(f, "{} within {}", self.demand, names.join(", ")),
        }
    }
}

impl Penalty {
    pub fn points(self, possible: f64, bonus: f64) -> f64 {
        match self {
            Self::Share(1.0) => possible + bonus,
            Self::Share(share) => share * possible,
            Self::Points(points) => points,
        }
    }
}
