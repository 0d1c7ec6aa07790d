//! `judge autograder`.

use std::path::PathBuf;

use serde_json::json;

use crate::app::autograder::{Request, pack};
use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::text::one_line;

/// Build the zip that Gradescope takes as an autograder
#[derive(clap::Args)]
#[command(after_help = "\
The zip holds this judge, the problems and their test data. --sandbox and --time-limit go with it.

Example:
  judge autograder --problem ddr --out autograder.zip")]
pub struct Args {
    /// The problems of this assignment [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,
    #[arg(short, long, value_name = "ZIP", default_value = "autograder.zip")]
    out: PathBuf,
    /// The packages that setup.sh installs
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "gcc,g++,python3,default-jdk-headless,nodejs,rustc"
    )]
    apt: Vec<String>,
    /// Pack this build of the judge, such as a static one [default: the running one]
    #[arg(long, value_name = "PATH", default_value = "/proc/self/exe", hide_default_value = true)]
    binary: PathBuf,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let Self { problems, out, apt, binary } = self;
        let name = out.to_string_lossy().into_owned();
        pack(&invocation.app, &Request { problems, out, apt, binary })?;
        invocation.show(&json!({"files": [name]}), |out| {
            writeln!(out, "wrote {}; upload it under Configure Autograder", one_line(&name))
        })?;
        Ok(0)
    }
}
