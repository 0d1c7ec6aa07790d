//! `judge merge`.

use std::path::PathBuf;

use crate::app::grade::output_folder::merge_into;
use crate::cli::invocation::{Invocation, Reports};
use crate::model::error::Result;

/// Join the results of shards into those of one run
#[derive(clap::Args)]
#[command(after_help = "\
Exits as the one run would have, or with 2 if the shards are not all those of one job.

Examples:
  judge merge shard-*.json --report junit=judge.xml
  judge merge part-1 part-2 --out grades")]
pub struct Args {
    /// Results documents, or the folders that `judge grade --shard` wrote
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    /// Write all that `judge grade` writes to this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Exit 1 when a row needs attention, or the class has a warning
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let graded = merge_into(&self.shards, self.out.as_deref())?;
        invocation.publish_graded(&graded, self.out.as_deref(), &self.reports, self.strict)
    }
}
