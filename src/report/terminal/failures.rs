//! Every failure of one solution, grouped by cause.

use std::io::{self, Write};

use super::table::{BAD, BOLD, DIM, style_of, width, wrapped};
use crate::model::verdict::Verdict;
use crate::report::parts::evidence::{Evidence, Reader};
use crate::report::parts::explain;
use crate::results::document::{CaseResult, SolutionResult};
use crate::results::failures::grouped;
use crate::text::{count, one_line};

/// Gives the command that repeats a case, or else the whole solution.
pub type Repeat<'a> = &'a dyn Fn(&SolutionResult, Option<&CaseResult>) -> Option<String>;

/// The groups whose example is shown in full. The others have its first line.
const EXPLAINED: usize = 5;
const MOST_NAMES: usize = 1000;

pub fn write(result: &SolutionResult, repeat: Repeat, out: &mut dyn Write) -> io::Result<()> {
    let is_news = result.is_unexpected() || matches!(result.verdict, Verdict::Je | Verdict::Skip);
    let remark = match &result.unexpected {
        Some(why) => format!(" {BAD}({}){BAD:#}", one_line(why)),
        None if result.verdict == Verdict::Skip => format!(" {DIM}({}){DIM:#}", one_line(&result.message)),
        None if is_news => String::new(),
        None => format!(" {DIM}(as expected){DIM:#}"),
    };
    writeln!(out, "{BOLD}{}{BOLD:#}{remark}", one_line(&result.full_label()))?;
    let command = |case| {
        repeat(result, case)
            .map(|it| format!("  {DIM}Repeat with: {}{DIM:#}\n", one_line(&it)))
            .unwrap_or_default()
    };
    let known =
        Vec::from_iter(result.cases.iter().filter(|case| case.known_failure && case.verdict.is_failure()));
    let mut groups = grouped(result);
    if !is_news && let Some(case) = result.deciding_case().filter(|_| known.is_empty()) {
        groups = vec![vec![case]];
    } else if result.deciding_case().is_none() && result.verdict != Verdict::Skip {
        let (style, evidence) = (style_of(result.verdict), Evidence::of_build(result).coloured());
        write!(out, "  {style}{}{style:#}\n{evidence}{}", explain::headline(result), command(None))?;
    }
    let mut room = MOST_NAMES;
    for (rank, group) in groups.iter().enumerate().take(MOST_NAMES) {
        let (example, style) = (group[0], style_of(group[0].verdict));
        let gap = if (1..=EXPLAINED).contains(&rank) { "\n" } else { "" };
        writeln!(out, "{gap}  {style}{}{style:#}", explain::case_headline(example))?;
        if rank < EXPLAINED {
            write!(
                out,
                "{}{}",
                Evidence::of_case(example, Reader::Staff).coloured(),
                command(Some(example))
            )?;
        }
        if group.len() > 1 {
            write_names(&format!("{} cases fail in this way", group.len()), group, &mut room, out)?;
        }
    }
    if groups.len() > MOST_NAMES {
        writeln!(out, "  {} are in the reports.", count(groups.len() - MOST_NAMES, "more kind"))?;
    }
    if !known.is_empty() {
        write!(out, "{}", if groups.is_empty() { "" } else { "\n" })?;
        write_names(&count(known.len(), "known failure"), &known, &mut { MOST_NAMES }, out)?;
    }
    writeln!(out)
}

fn write_names(title: &str, cases: &[&CaseResult], room: &mut usize, out: &mut dyn Write) -> io::Result<()> {
    let mut names = Vec::from_iter(cases.iter().take((*room).max(5)).map(|case| one_line(&case.case)));
    *room = room.saturating_sub(names.len());
    names.extend(
        (names.len() < cases.len()).then(|| format!("and {} more in the reports", cases.len() - names.len())),
    );
    let text = format!("{title}: {}", names.join(", "));
    // A line of its own must not start as a CI server's command.
    let lines = wrapped(&text, width().unwrap_or(100).saturating_sub(4)).into_iter().map(one_line);
    writeln!(out, "  {}", Vec::from_iter(lines).join("\n    "))
}
