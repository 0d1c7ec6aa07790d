//! `judge report`.

use std::path::PathBuf;

use super::invocation::{Invocation, Reports};
use crate::app::grade_folder;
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
        let document = grade_folder::read(&self.results)?;
        if let Some(out) = &self.out {
            grade_folder::write(&document, out)?;
        }
        invocation.publish(&document, &self.reports)?;
        Ok(0)
    }
}
