//! A problem's audit, for people.

use std::io::{
    Write, {self},
};

use super::table::{BAD, BOLD, Cell, GOOD, NOTICE, Table};
use crate::model::verdict::Verdict;
use crate::results::check::{ProblemCheck, Timed};
use crate::text::units::show_millis;
use crate::text::{count, one_line, printable};

const CASES_NAMED: usize = 8;

pub fn write(audit: &ProblemCheck, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", one_line(&audit.problem), count(audit.cases, "case"))?;
    let mut table = Table::new(["solution", "verdict", "caught by"]);
    for catch in &audit.solutions {
        let mut named = catch.caught_by[..catch.caught_by.len().min(CASES_NAMED)].join(", ");
        if catch.caught_by.len() > CASES_NAMED {
            named += &format!(" and {} more", catch.caught_by.len() - CASES_NAMED);
        }
        let caught = if catch.verdict == Verdict::Skip { &catch.message } else { &named };
        table.row([(&catch.solution).into(), Cell::verdict(catch.verdict), caught.into()]);
    }
    if !audit.solutions.is_empty() {
        table.write(out)?;
    }
    if let Some(timing) = &audit.timing {
        let timed = |timed: &Timed| {
            format!(
                "{}{} ({})",
                if timed.at_least { "over " } else { "" },
                show_millis(timed.cpu_ms),
                one_line(&timed.solution)
            )
        };
        writeln!(out, "  slowest accepted: {}", timed(&timing.slowest_accepted))?;
        if let (Some(fastest), Some(margin)) = (&timing.fastest_too_slow, timing.margin) {
            writeln!(out, "  fastest too slow: {}, a margin of {margin} times", timed(fastest))?;
        }
        writeln!(
            out,
            "  time limit: {}; suggested: {}",
            show_millis(timing.time_limit_ms),
            show_millis(timing.suggested_time_limit_ms)
        )?;
    }
    let surprises = audit
        .solutions
        .iter()
        .filter(|catch| catch.unexpected.is_some() || catch.verdict == Verdict::Je)
        .map(|catch| {
            let why = catch.unexpected.as_deref().unwrap_or("the judge failed");
            let colon = if catch.message.is_empty() { "" } else { ": " };
            format!("{} got {} ({why}){colon}{}", catch.solution, catch.verdict, catch.message)
        });
    for error in audit.errors.iter().cloned().chain(surprises) {
        writeln!(out, "  {BAD}error:{BAD:#} {}", printable(error.trim_end()))?;
    }
    for warning in &audit.warnings {
        writeln!(out, "  {NOTICE}warning:{NOTICE:#} {}", printable(warning))?;
    }
    if audit.exit_code() == 0 {
        let inputs = if audit.validated { "inputs are valid, " } else { "" };
        writeln!(
            out,
            "  {GOOD}ok:{GOOD:#} {inputs}every case has its answer, and no solution gets an unexpected verdict"
        )?;
    }
    writeln!(out)
}
