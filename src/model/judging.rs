//! The ways of judging a run.

use std::sync::{Mutex, PoisonError};

use regex::bytes::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::Signature;
use super::source::Source;
use super::suite::Suite;

/// `P` is a checker: as configured, or as the engine has built it.
#[derive(Clone, Debug, Serialize)]
pub enum Judging<P = CheckerProgram> {
    Diff(Comparison),
    /// A function is called, and what it returns is compared.
    Calls(CallRules),
    /// All must accept.
    Programs(Vec<P>),
    /// Each case is a unit test.
    Suite(Box<Suite>),
    /// The file that a testlib interactor writes may go on to a `checker`.
    Interactive {
        interactor: P,
        checker: Option<Box<Self>>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct CallRules {
    pub comparison: Comparison,
    pub signature: Option<Signature>,
    /// Before any were selected.
    #[serde(skip)]
    pub case_count: usize,
}

impl<P> Judging<P> {
    pub fn is_interactive(&self) -> bool {
        matches!(self, Self::Interactive { .. })
    }

    pub fn suite(&self) -> Option<&Suite> {
        if let Self::Suite(suite) = self { Some(suite) } else { None }
    }

    /// Whether a case cannot be judged without an answer. An interactor may need only the input.
    pub fn needs_answers(&self) -> bool {
        match self {
            Self::Interactive { checker, .. } => matches!(checker.as_deref(), Some(Self::Diff(_))),
            _ => true,
        }
    }

    /// Whether a case with no answer is worth trying. A checker's run shows whether it needs one.
    pub fn may_do_without_answers(&self) -> bool {
        matches!(self, Self::Programs(_)) || !self.needs_answers()
    }

    /// How two answers are compared.
    pub fn comparison(&self) -> Comparison {
        match self {
            Self::Diff(comparison) | Self::Calls(CallRules { comparison, .. }) => *comparison,
            Self::Interactive { checker: Some(checker), .. } => checker.comparison(),
            _ => Comparison::default(),
        }
    }

    pub fn programs(&self) -> Vec<&P> {
        match self {
            Self::Diff(_) | Self::Calls(_) | Self::Suite(_) => Vec::new(),
            Self::Programs(programs) => programs.iter().collect(),
            Self::Interactive { interactor, checker } => {
                checker.iter().flat_map(|checker| checker.programs()).chain([interactor]).collect()
            }
        }
    }

    pub fn try_map<Q, E>(&self, map: &mut impl FnMut(&P) -> Result<Q, E>) -> Result<Judging<Q>, E> {
        Ok(match self {
            Self::Diff(comparison) => Judging::Diff(*comparison),
            Self::Calls(rules) => Judging::Calls(rules.clone()),
            Self::Suite(suite) => Judging::Suite(suite.clone()),
            Self::Programs(programs) => {
                Judging::Programs(programs.iter().map(map).collect::<Result<_, _>>()?)
            }
            Self::Interactive { interactor, checker } => Judging::Interactive {
                interactor: map(interactor)?,
                checker: checker.as_ref().map(|checker| checker.try_map(map)).transpose()?.map(Box::new),
            },
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckerKind {
    #[default]
    Tokens,
    Lines,
    Exact,
    Float,
    Numbers,
    Contains,
    Json,
    Testlib,
    Kattis,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub spacing: Spacing,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extract: Option<Extract>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub any_order: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_json: bool,
}

impl Comparison {
    /// Whether an output may have words of its own, such as prompts.
    pub fn allows_prompts(&self) -> bool {
        self.search.is_some() || self.extract.is_some()
    }

    /// The same strictness, for a file that has no prompts to pass over.
    pub fn of_whole_text(self) -> Self {
        Self { search: None, extract: None, ..self }
    }
}

/// What of the answer is looked for among other output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Search {
    Numbers,
    Lines,
}

/// A pattern whose captures are compared in place of the whole text.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Extract {
    text: &'static str,
    ignore_case: bool,
    #[serde(skip)]
    regex: &'static Regex,
}

impl Extract {
    /// Each pattern is compiled once and kept, so that a comparison stays a plain value.
    pub fn new(text: &str, ignore_case: bool) -> Result<Self, regex::Error> {
        static COMPILED: Mutex<Vec<Extract>> = Mutex::new(Vec::new());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) =
            compiled.iter().find(|known| (known.text, known.ignore_case) == (text, ignore_case))
        {
            return Ok(*known);
        }
        let regex: &Regex = Box::leak(RegexBuilder::new(text).case_insensitive(ignore_case).build()?.into());
        let extract = Self { text: regex.as_str(), ignore_case, regex };
        compiled.push(extract);
        Ok(extract)
    }

    pub fn regex(self) -> &'static Regex {
        self.regex
    }
}

impl PartialEq for Extract {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.regex, other.regex)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Spacing {
    /// Any run of whitespace is as good as another.
    #[default]
    Tokens,
    /// Whitespace counts, except at the end of a line or of the output.
    Lines,
    Exact,
    /// As `Exact`, for what is not text and has no lines.
    Binary,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// What the answer writes as an integer must be matched as text.
    pub exact_integers: bool,
    /// `nan` fails even where the answer has it too.
    pub reject_nan: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckerProgram {
    pub protocol: Protocol,
    pub source: Source,
    pub args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Protocol {
    /// `full_points` is the value of `quitp` that earns all of a case.
    Testlib {
        full_points: f64,
    },
    Kattis {
        scores: Scores,
    },
}

/// What becomes of a Kattis validator's score files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Scores {
    Optional,
    Required,
    Forbidden,
    Ignored,
}
