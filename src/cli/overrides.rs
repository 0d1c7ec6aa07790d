//! The flags that stand for keys of `judge.toml`.

use std::path::PathBuf;

use crate::text::units::Bytes;
use crate::workspace::Overrides;

#[derive(clap::Args)]
#[command(next_help_heading = "In place of judge.toml")]
pub struct OverrideFlags {
    /// The folder of the cases [default with no workspace: test/, tests/ or samples/, or beside the file]
    #[arg(long = "cases", id = "case_folder", value_name = "DIR")]
    cases: Option<PathBuf>,
    /// A solution that gives the answers
    #[arg(long, value_name = "PATH")]
    reference: Option<String>,
    /// A kind such as float, a testlib checker's source, or a table as in judge.toml
    #[arg(long, value_name = "CHECKER")]
    checker: Option<String>,
    /// Replace the problem's memory limit
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Bytes>,
}

impl From<OverrideFlags> for Overrides {
    fn from(OverrideFlags { cases, reference, checker, memory_limit }: OverrideFlags) -> Self {
        Self { cases, reference, checker, memory_limit, lone_solution: None }
    }
}
