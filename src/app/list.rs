//! Finding what a workspace holds. Nothing is run but the reference of a suite, which lists its tests.

use super::context::Context;
use super::problem_set::ProblemSet;
use crate::model::error::Result;
use crate::model::problem::Problem;

pub fn list(context: &Context, names: &[String]) -> Result<Vec<Problem>> {
    ProblemSet::open(context)?.problems(names)
}
