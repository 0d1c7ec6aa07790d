//! A group of cases, and how it earns points.

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub parent: Option<usize>,
    pub points: Points,
    /// Earned, but no part of the points possible.
    pub bonus: bool,
    pub scoring: Scoring,
    /// Groups that must be passed in full before this one earns anything.
    pub requires: Vec<usize>,
    pub hidden: bool,
    /// Replaces `points` and `scoring` in a legacy scoring package.
    pub legacy: Option<LegacyGrading>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Points {
    Fixed(f64),
    /// The cases of all such groups share what the fixed groups leave of 100.
    Pooled,
    Unbounded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoring {
    /// Members add up.
    Each,
    All,
    /// The worst member decides.
    Min,
}

impl Group {
    pub fn root() -> Self {
        Self { parent: None, ..Self::new(String::new(), 0) }
    }

    pub fn new(name: String, parent: usize) -> Self {
        let (points, scoring) = (Points::Pooled, Scoring::Each);
        Self {
            name,
            parent: Some(parent),
            points,
            bonus: false,
            scoring,
            requires: Vec::new(),
            hidden: false,
            legacy: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LegacyGrading {
    pub stop_at_rejection: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    pub range: (f64, f64),
    pub verdict: VerdictMode,
    pub score: ScoreMode,
    pub ignore_sample: bool,
    pub accept_if_any_accepted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerdictMode {
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug)]
pub enum ScoreMode {
    Sum,
    Average,
    Min,
    Max,
}
