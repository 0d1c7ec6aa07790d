//! `judge scale`.

use std::path::PathBuf;

use super::stress::Inputs;
use crate::app::stress::scale::{Request, measure};
use crate::cli::invocation::{Invocation, Reports};
use crate::model::error::Result;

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
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let Self { problem, solutions, sizes, seed, inputs, reports } = self;
        let document =
            measure(&invocation.app, Request { problem, solutions, sizes, seed, inputs: inputs.into() })?;
        invocation.publish(&document, &reports)?;
        Ok(0)
    }
}
