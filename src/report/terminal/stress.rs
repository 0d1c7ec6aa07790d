//! The result of `judge stress`, for people.

use std::io::{self, Write};

use super::table::{BOLD, GOOD, style_of};
use crate::report::parts::evidence::Evidence;
use crate::results::stress::StressResult;
use crate::text::{count, one_line};

pub fn write(finding: &StressResult, out: &mut dyn Write) -> io::Result<()> {
    let (name, runs) =
        (one_line(&format!("{}/{}", finding.problem, finding.solution)), count(finding.runs as usize, "run"));
    let Some(input) = &finding.input else {
        return writeln!(
            out,
            "{BOLD}{name}{BOLD:#}: {GOOD}no failure{GOOD:#} in {runs} and {:.1} s, from seed {}",
            finding.seconds, finding.seed
        );
    };
    let (style, message) =
        (style_of(finding.verdict), one_line(finding.message.lines().next().unwrap_or_default()));
    writeln!(out, "{BOLD}{name}{BOLD:#}: {style}{}{style:#} after {runs}: {message}", finding.verdict)?;
    write!(out, "{}", Evidence::of_stress(finding).plain())?;
    let stopped = if finding.shrinking_stopped { ", until --shrink-for ran out" } else { "" };
    let (before, after) = (finding.bytes_before_shrinking, input.len());
    if before != after || finding.shrinking_stopped {
        writeln!(out, "Shrunk from {before} to {}{stopped}.", count(after, "byte"))?;
    }
    let notes = [("Repeat with:", &finding.command), ("Saved as", &finding.saved)];
    notes
        .iter()
        .filter_map(|(title, text)| Some((title, text.as_ref()?)))
        .try_for_each(|(title, text)| writeln!(out, "{title} {}", one_line(text)))
}
