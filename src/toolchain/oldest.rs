//! The oldest version of a tool that a program can work with.

use std::path::Path;

use serde::Serialize;

use crate::text::file_name;

#[derive(Clone, Serialize)]
pub struct Oldest {
    /// How the tool's name starts. Another that stands in for it has numbers of its own.
    tool: &'static str,
    version: (u32, u32),
    needed_by: &'static str,
}

impl Oldest {
    pub fn new(tool: &'static str, version: &str, needed_by: &'static str) -> Option<Self> {
        Some(Self { tool, version: major_and_minor(version)?, needed_by })
    }

    /// A version that cannot be read is given its chance.
    pub fn check(&self, path: &Path, installed: &str) -> Result<(), String> {
        let Self { tool, version: (major, minor), needed_by } = self;
        let is_older = major_and_minor(installed).is_some_and(|version| version < self.version);
        match is_older && file_name(path).starts_with(tool) {
            true => Err(format!(
                "{needed_by} needs {tool} {major}.{minor} or later, and {} is {}; put a newer one first on PATH",
                path.display(),
                installed
            )),
            false => Ok(()),
        }
    }
}

fn major_and_minor(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
