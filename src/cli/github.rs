//! What the judge adds, unasked, when it runs on GitHub Actions.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::console;
use crate::report::formats::{github, markdown};
use crate::results::document::Document;

/// Writes annotations and the step summary. Failing at this changes no result, so it only warns.
pub fn announce(document: &Document, stdout_is_text: bool) {
    if env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let below_top =
        || Some(env::current_dir().ok()?.strip_prefix(env::var_os("GITHUB_WORKSPACE")?).ok()?.to_owned());
    let annotate = |out: &mut dyn Write| github::annotate(document, &below_top().unwrap_or_default(), out);
    // The runner reads both streams, and standard output may be someone's data.
    if stdout_is_text {
        let _ = console::print(annotate);
    } else {
        console::print_aside(annotate);
    }
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) else { return };
    let append = |mut file: File| {
        let room = markdown::LARGEST.saturating_sub(file.metadata()?.len() as usize + 1);
        let summary = markdown::within(document, room);
        if summary.is_empty() { Ok(()) } else { write!(file, "\n{summary}") }
    };
    if let Err(cause) = File::options().append(true).create(true).open(&path).and_then(append) {
        console::warn(&format!("cannot write the step summary {}: {cause}", path.display()));
    }
}
