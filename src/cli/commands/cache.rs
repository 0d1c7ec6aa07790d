//! `judge cache`.

use crate::app;
use crate::cli::invocation::Invocation;
use crate::model::error::Result;
use crate::text::one_line;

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
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let cache = app::cache::measure(&invocation.app, self.action == Action::Clear)?;
        invocation.show(&cache, |out| {
            writeln!(out, "{} holds {} of at most {}", one_line(&cache.folder), cache.bytes, cache.max_bytes)
        })?;
        Ok(0)
    }
}
