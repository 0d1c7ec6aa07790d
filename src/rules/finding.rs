//! What a rule may look at, and what comes of checking it.

use serde::{Deserialize, Serialize};

use super::reach::Called;
use crate::build::Recipe;
use crate::judging::{CaseRunner, Test};
use crate::model::problem::Problem;
use crate::model::source::Source;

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

#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    pub problem: &'a Problem,
    pub runner: &'a CaseRunner<'a>,
    pub called: &'a Called,
    /// The test of a case, by its index.
    pub test: &'a dyn Fn(usize) -> Test<'a>,
    pub source: &'a Source,
}

impl Inspection<'_> {
    pub(super) fn recipe(&self, source: &Source) -> Result<Recipe, String> {
        self.runner.machine.builder.recipe(source, self.problem.compile_limits).map_err(|why| why.to_string())
    }
}
