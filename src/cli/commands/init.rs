//! `judge init`.

use std::path::PathBuf;

use serde_json::json;

use crate::app;
use crate::app::init::templates::Template;
use crate::cli::invocation::Invocation;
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
    template: Option<Kind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A program with prompts, input and output
    Io,
    /// A program that asks again until its input is valid
    Dialog,
    /// A function, judged by what it returns
    Functions,
    /// A Python class, judged by calls of its methods
    Class,
    /// A Python module and unittest tests
    Unittest,
    /// A Java class and JUnit 5 tests
    Junit,
    /// A C project with a Makefile, arguments and files
    Make,
    /// An SQL query on your database
    Sql,
}

impl Args {
    pub fn execute(self, invocation: &Invocation) -> Result<u8> {
        let template = self.template.map(|kind| match kind {
            Kind::Io => Template::Io,
            Kind::Dialog => Template::Dialog,
            Kind::Functions => Template::Functions,
            Kind::Class => Template::Class,
            Kind::Unittest => Template::Unittest,
            Kind::Junit => Template::Junit,
            Kind::Make => Template::Make,
            Kind::Sql => Template::Sql,
        });
        let names = app::init::workspace::init(&self.folder.unwrap_or_default(), template)?;
        invocation.show(&json!({"files": names}), |out| {
            writeln!(out, "{}\n\nNext, in that folder: judge run", names.join("\n"))
        })?;
        Ok(0)
    }
}
