//! `stdout_from`, `stderr_from` and `exit_from`: the results that a test file states for itself.

use std::path::Path;

use crate::model::case::{Checks, Content, ExpectedExit, Pattern};
use crate::model::error::Result;
use crate::text::units::Bytes;
use crate::text::{as_text, excerpt, read_bounded};

/// Half of what the sandbox keeps of it.
pub const LONGEST_STDERR: usize = 8 << 10;
const LARGEST_FILE: Bytes = Bytes::mib(64);

pub struct ExpectationsWithin {
    pub stdout: Option<Pattern>,
    pub stderr: Option<Pattern>,
    /// The first that matches counts.
    pub exits: Vec<(Pattern, ExpectedExit)>,
}

impl ExpectationsWithin {
    pub fn apply(
        &self,
        path: &Path,
        answer: &mut Option<Content>,
        checks: &mut Checks,
    ) -> Result<(), String> {
        if self.stdout.is_none() && self.stderr.is_none() && self.exits.is_empty() {
            return Ok(());
        }
        let fault = |why: String| format!("{}: {why}", path.display());
        let bytes = read_bounded(path, LARGEST_FILE).map_err(|cause| fault(cause.to_string()))?;
        let text = as_text(&bytes);
        let lines = |pattern: &Pattern| {
            let lines = pattern.groups_in(&text).flat_map(|line| [line, b"\n"].concat());
            let lines = String::from_utf8(lines.collect()).map_err(|cause| fault(cause.to_string()))?;
            let is_written = || bytes.windows(3).any(|it| it == "\u{fffd}".as_bytes());
            match lines.lines().find(|line| line.contains(char::REPLACEMENT_CHARACTER) && !is_written()) {
                Some(line) => Err(fault(format!(
                    "`{}` is not UTF-8; save the file as UTF-8, or expect these bytes with `stdout_file`",
                    excerpt(line.as_bytes(), 60, 1)
                ))),
                None => Ok(lines),
            }
        };
        if let Some(pattern) = &self.stdout {
            *answer = Some(Content::Text(lines(pattern)?));
        }
        if let Some(pattern) = &self.stderr
            && checks.stderr.insert(lines(pattern)?).len() > LONGEST_STDERR
        {
            return Err(fault(format!(
                "it may expect at most {LONGEST_STDERR} bytes of standard error; leave it out with `except`"
            )));
        }
        let exit = self.exits.iter().find(|(pattern, _)| pattern.is_found_in(&text));
        checks.exit = exit.map(|(_, exit)| *exit).or(checks.exit);
        Ok(())
    }
}
