//! `judge report`.

use std::path::PathBuf;

use crate::app::grade::output_folder;
use crate::cli::console;
use crate::cli::invocation::{Invocation, Reports};
use crate::model::error::Result;

/// Render stored results again, without running anything
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  judge report results.json
  judge report results.json --report html=report.html --report junit=judge.xml
  judge report grades/results.json --out copy")]
pub struct Args {
    /// A results document
    results: PathBuf,
    /// Write all that `judge grade` writes to this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let graded = output_folder::write(output_folder::read(&self.results)?, self.out.as_deref())?;
        invocation.publish(&graded.document, &self.reports)?;
        graded.warnings.iter().for_each(|warning| console::warn(warning));
        Ok(0)
    }
}
