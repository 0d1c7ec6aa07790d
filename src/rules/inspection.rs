//! What a rule may use to look at one judged solution.

use super::called::Called;
use crate::build::Recipe;
use crate::judging::{CaseRunner, Test};
use crate::model::problem::Problem;
use crate::model::source::Source;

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
