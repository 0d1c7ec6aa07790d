//! `judge cache`.

use serde_json::json;

use super::context::Context;
use crate::model::error::{Blame, Result};
use crate::text::one_line;
use crate::text::units::Bytes;

/// Show or clear the cache of builds and answers
#[derive(clap::Args)]
#[command(after_help = "\
The cache keeps itself under `max_size` in [cache]. Clearing it keeps stored grading results.

Examples:
  judge cache
  judge cache clear")]
pub struct Args {
    #[arg(default_value = "show")]
    action: Action,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    Show,
    Clear,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<u8> {
        let project = context.project()?;
        let cache = project.cache()?;
        if self.action == Action::Clear {
            cache.trim_to(Bytes(0)).or_judge("cannot clear the cache")?;
        }
        let (folder, size, cap) = (project.state().to_string_lossy().into_owned(), cache.size(), cache.cap());
        context.show(&json!({"folder": folder, "bytes": size, "max_bytes": cap}), |out| {
            writeln!(out, "{} holds {size} of at most {cap}", one_line(&folder))
        })?;
        Ok(0)
    }
}
