//! `judge compare`.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::invocation::{Invocation, Reports};
use crate::model::error::{Error, Result};
use crate::model::verdict::Verdict;
use crate::{app, report};

/// List what got worse or better between two results documents
#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 on a regression: a worse verdict, or more time or memory than noise explains.
Where both runs had --instructions, their counts decide instead of time.

Example:
  judge run --repeat 5 --report json=old.json
  judge run --repeat 5 --report json=new.json
  judge compare old.json new.json")]
pub struct Args {
    old: PathBuf,
    new: PathBuf,
    #[command(flatten)]
    reports: Reports,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let new = app::compare::compare(&self.old, &self.new)?;
        let changes = new.changes();
        let regressed = changes.iter().any(|change| change.regression);
        if !self.reports.takes_stdout() {
            let mut found = json!({"regressed": regressed, "changes": changes});
            if let Some(counts) = &new.compared_counts {
                found["compared_counts"] = json!(counts);
            }
            invocation.show(&found, |out| {
                report::terminal::changes::write_headline(changes, out)?;
                report::terminal::changes::write(changes, new.compared_counts.as_ref(), out)
            })?;
        }

        self.reports.write(&new)?;
        invocation.announce(&new, &self.reports);
        if new.results.iter().any(|result| result.verdict == Verdict::Je) {
            return Err(Error::Judge(format!(
                "{} holds a JE, so it cannot show that nothing regressed",
                self.new.display()
            )));
        }
        Ok(regressed.into())
    }
}
