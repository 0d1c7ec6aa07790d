//! `judge scale`.

use std::path::PathBuf;

use super::console;
use super::context::{Context, Reports};
use super::run::{choose_solutions, settle_time_limit};
use super::stress::Inputs;
use crate::engine::{Jury, blank_document, describe_problem};
use crate::model::error::{Result, refuse};
use crate::results::document::Document;
use crate::stress::scale;
use crate::text::one_line;

/// Sizes double up to the largest, in at most this many steps.
const STEPS: u32 = 14;

/// Rank solutions by how their time and memory grow with the input
#[derive(clap::Args)]
#[command(after_help = "\
Each solution runs on growing inputs until its first failure.

Examples:
  judge scale ddr --report html=scale.html
  judge scale mean --max-size 1000000 --solution a.py --solution b.py")]
pub struct Args {
    /// [default: the only problem]
    problem: Option<String>,
    /// Measure this file or folder instead of all solutions
    #[arg(short, long = "solution", value_name = "PATH")]
    solutions: Vec<PathBuf>,
    /// The sizes to try [default: doubling up to --max-size]
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', conflicts_with = "max_size")]
    sizes: Vec<u64>,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        let (mut problem, largest) = self.inputs.problem(&project, self.problem.as_ref())?;
        let engine = context.engine(&project, std::slice::from_ref(&problem), &self.solutions)?;
        settle_time_limit(&engine, &mut problem)?;
        if !self.solutions.is_empty() {
            problem.solutions = choose_solutions(&project, &problem, self.solutions.iter())?;
        } else if problem.solutions.is_empty() {
            refuse!("{} has no solutions; put one in solutions/{0}/, or pass --solution", problem.name);
        }
        if problem.generator.is_none()
            && problem.builtin().is_some()
            && self.sizes.iter().any(|&size| size > largest)
        {
            refuse!("the largest size that {} allows is {largest}", problem.name);
        }
        let mut sizes =
            if self.sizes.is_empty() { (0..STEPS).map(|step| largest >> step).collect() } else { self.sizes };
        // The smallest input measures start-up.
        sizes.push(1);
        sizes.retain(|&size| size > 0);
        sizes.sort_unstable();
        sizes.dedup();
        let scaling = scale(&Jury::new(&engine, &problem), &sizes, self.seed, &|curve| {
            console::note(&format!("measured {}", one_line(&curve.solution)))
        })?;
        let document =
            Document { problems: vec![describe_problem(&problem)], scaling, ..blank_document(&engine) };
        context.publish(&document, &self.reports)?;
        Ok(0)
    }
}
