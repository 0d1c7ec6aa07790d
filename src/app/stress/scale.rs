//! Measuring how the time and memory of solutions grow.

use std::path::PathBuf;

use super::solutions::InputSource;
use crate::app::context::Context;
use crate::app::problem_set::ProblemSet;
use crate::builtin::generator_of;
use crate::engine::{TestData, blank_document, describe_problem};
use crate::model::error::{Result, refuse};
use crate::results::document::Document;
use crate::stress::scale;
use crate::text::one_line;

/// Sizes double up to the largest, in at most this many steps.
const STEPS: u32 = 14;

pub struct Request {
    pub problem: Option<String>,
    pub solutions: Vec<PathBuf>,
    pub sizes: Vec<u64>,
    pub seed: u64,
    pub inputs: InputSource,
}

pub fn measure(context: &Context, request: Request) -> Result<Document> {
    let observer = context.observer;
    let set = ProblemSet::open(context)?;
    let (mut problem, largest) = request.inputs.problem(&set, request.problem.as_ref())?;
    let mut engine = set.engine(std::slice::from_ref(&problem), &request.solutions)?;
    engine.machine.runs_cold = true;
    set.settle_time_limit(&engine, &mut problem)?;
    if !request.solutions.is_empty() {
        problem.solutions = set.solutions(&problem, request.solutions.iter())?;
    } else if problem.solutions.is_empty() {
        refuse!("{} has no solutions; put one in solutions/{0}/, or pass --solution", problem.name);
    }
    if generator_of(&problem).is_some() && request.sizes.iter().any(|&size| size > largest) {
        refuse!("the largest size that {} allows is {largest}", problem.name);
    }
    let mut sizes = if request.sizes.is_empty() {
        (0..STEPS).map(|step| largest >> step).collect()
    } else {
        request.sizes
    };
    // The smallest input measures start-up.
    sizes.push(1);
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable();
    sizes.dedup();
    let scaling = scale(&TestData::new(&engine, &problem), &sizes, request.seed, &|curve| {
        observer.note(&format!("measured {}", one_line(&curve.solution)))
    })?;

    Ok(Document { problems: vec![describe_problem(&problem)], scaling, ..blank_document(&engine) })
}
