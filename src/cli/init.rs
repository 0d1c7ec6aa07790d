//! `judge init`.

use std::path::PathBuf;

use serde_json::json;

use super::invocation::Invocation;
use crate::app;
use crate::model::error::Result;

/// Write a small working workspace
#[derive(clap::Args)]
#[command(after_help = "Example:\n  judge init course && judge -C course run")]
pub struct Args {
    /// [default: the current folder]
    folder: Option<PathBuf>,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let names = app::init::init(&self.folder.unwrap_or_default())?;
        invocation.show(&json!({"files": names}), |out| {
            writeln!(out, "{}\n\nNext, in that folder: judge run", names.join("\n"))
        })?;
        Ok(0)
    }
}
