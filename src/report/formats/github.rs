//! Annotations for GitHub Actions.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use crate::report::parts::evidence::Evidence;
use crate::report::parts::explain;
use crate::results::change::{Change, ChangeKind};
use crate::results::document::Document;
use crate::text::{excerpt, listed, one_line, printable};

/// GitHub shows this many annotations of one severity in one step.
const MOST: usize = 10;
/// The runner keeps 4,096 characters, and escaping can triple some.
const LONGEST: usize = 1300;

fn data(text: &str) -> String {
    excerpt(printable(text).as_bytes(), LONGEST, 60).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&one_line(text)).replace(':', "%3A").replace(',', "%2C")
}

/// `folder` leads from the repository's top to where the judge runs.
pub fn annotate(document: &Document, folder: &Path, out: &mut dyn Write) -> io::Result<()> {
    let failures = document
        .results
        .iter()
        .filter(|result| result.is_unexpected() || document.is_open_error(result))
        .map(|result| {
            let path = folder.join(&result.path);
            let file = if result.path.is_empty() {
                String::new()
            } else {
                format!("file={},", property(&path.to_string_lossy()))
            };
            let title =
                format!("{}: {}", result.full_label(), result.unexpected.as_deref().unwrap_or("not judged"));
            let message = format!("{}\n{}", explain::headline(result), Evidence::of_solution(result).plain());
            format!("{file}title={}::{}", property(&title), data(&message))
        });
    // A solution that has got worse and now fails has its annotation already.
    let failing = HashSet::<_>::from_iter(
        document.results.iter().filter(|it| it.is_unexpected()).map(|it| (&it.problem, it.label())),
    );
    let is_shown =
        |it: &Change| it.kind == ChangeKind::Worse && failing.contains(&(&it.problem, it.solution.clone()));
    let regressions =
        document.changes().iter().filter(|change| change.regression && !is_shown(change)).map(|change| {
            let title = format!("{}/{}: {}", change.problem, change.solution, change.kind.word());
            let message = format!("{} {} -> {}", listed(change.shown_by()), change.old, change.new);
            format!("title={}::{}", property(&title), data(message.trim()))
        });
    let headline = crate::report::terminal::changes::headline(document.changes())
        .map(|line| format!("title=judge::{}", data(&line)));
    let mut errors: Vec<String> = headline.into_iter().chain(failures).chain(regressions).collect();
    if errors.len() > MOST {
        let rest = errors.drain(MOST - 1..).count();
        errors.push(format!("title=judge::{rest} more are in the step summary"));
    }
    errors.iter().try_for_each(|error| writeln!(out, "::error {error}"))
}
