//! `judge init`.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use serde_json::json;

use crate::app;
use crate::app::init::{Files, TEMPLATES};
use crate::cli::invocation::{Invocation, one_of};
use crate::model::error::Result;

/// Write a small working workspace
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  judge init course && judge -C course run\n  judge init week3 --template functions"
)]
pub struct Args {
    /// [default: the current folder]
    folder: Option<PathBuf>,
    /// Start an assignment of this kind
    #[arg(long, value_name = "KIND")]
    #[arg(value_parser = one_of(TEMPLATES.map(|it| (PossibleValue::new(it.name).help(it.about), it.files))))]
    template: Option<Files>,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let names = app::init::init(&self.folder.unwrap_or_default(), self.template)?;
        invocation.show(&json!({"files": names}), |out| {
            writeln!(out, "{}\n\nNext, in that folder: judge run", names.join("\n"))
        })?;
        Ok(0)
    }
}
