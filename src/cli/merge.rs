//! `judge merge`.

use std::path::PathBuf;

use super::context::{Context, Reports};
use super::grade_folder;
use crate::model::error::{Result, refuse};
use crate::model::verdict::Verdict;
use crate::results::document::Document;
use crate::results::merge::merge;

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
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let mut document = read_and_merge(&self.shards)?;
        grade_folder::publish(context, &mut document, self.out.as_deref(), &self.reports)?;
        if document.results.iter().all(|result| result.verdict == Verdict::Skip) {
            refuse!("nothing was judged in any shard");
        }
        Ok(document.exit_code())
    }
}

pub fn read_and_merge(paths: &[PathBuf]) -> Result<Document> {
    merge(
        paths
            .iter()
            .map(|path| Ok((path.display().to_string(), grade_folder::read(path)?)))
            .collect::<Result<_>>()?,
    )
}
