//! What `judge run` says in a handout, with none of the staff's words.

use std::io::{self, Write};

use super::table::{BOLD, DIM, style_of};
use crate::model::verdict::Verdict;
use crate::report::parts::deductions;
use crate::report::parts::evidence::{Evidence, Reader};
use crate::results::document::{Document, SolutionResult};
use crate::text::{count, one_line, show_points};

/// `repeat` gives the command that repeats a failure.
pub fn write(
    document: &Document,
    out: &mut dyn Write,
    repeat: &dyn Fn(&SolutionResult) -> Option<String>,
) -> io::Result<()> {
    for result in &document.results {
        let (style, name) =
            (style_of(result.verdict), one_line(&format!("{}/{}", result.problem, result.label())));
        writeln!(out, "{BOLD}{name}{BOLD:#}: {style}{}{style:#}", result.verdict.meaning())?;
        let first_line = |text: &str| one_line(text.lines().next().unwrap_or_default());
        if let Some(case) = result.deciding_case() {
            writeln!(out, "  case {}: {}", one_line(&case.case), first_line(&case.message))?;
            write!(out, "{}", Evidence::of_case(case, Reader::Student).coloured())?;
            if let Some(command) = repeat(result) {
                writeln!(out, "  {DIM}See all of this run with: {}{DIM:#}", one_line(&command))?;
            }
        } else {
            if result.verdict != Verdict::Ce && !result.message.is_empty() {
                writeln!(out, "  {}", first_line(&result.message))?;
            }
            write!(out, "{}", Evidence::of_build(result).coloured())?;
        }
        deductions::explained(result).lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        let points = document.problem(&result.problem).and_then(|problem| problem.points);
        let score = result.score.zip(points).map_or("no score".into(), |(score, points)| {
            format!("{} out of {} points", show_points(score), show_points(points))
        });
        writeln!(out, "  {} of {} passed; {score}\n", result.passed(), count(result.cases.len(), "case"))?;
    }
    if document.interrupted {
        writeln!(out, "Interrupted before every case had run.")?;
    }
    Ok(())
}
