//! Joining the results of shards.

use std::path::{Path, PathBuf};

use super::output_folder;
use super::output_folder::Graded;
use crate::model::error::{Result, refuse};
use crate::model::verdict::Verdict;
use crate::results::document::Document;
use crate::results::merge::merge;

pub fn merge_into(shards: &[PathBuf], out: Option<&Path>) -> Result<Graded> {
    let document = read_and_merge(shards)?;
    if document.results.iter().all(|result| result.verdict == Verdict::Skip) {
        refuse!("nothing was judged in any shard");
    }
    output_folder::complete(document, out, None)
}

pub fn read_and_merge(paths: &[PathBuf]) -> Result<Document> {
    merge(
        paths
            .iter()
            .map(|path| Ok((path.display().to_string(), output_folder::read(path)?)))
            .collect::<Result<_>>()?,
    )
}
