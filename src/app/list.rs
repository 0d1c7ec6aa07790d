//! Finding what a workspace holds. Nothing is run but the reference of a suite, which lists its tests.

use super::context::Context;
use super::project::Project;
use crate::model::error::Result;
use crate::model::problem::Problem;

pub fn list(context: &Context, names: &[String]) -> Result<Vec<Problem>> {
    Project::open(context)?.problems(names)
}
