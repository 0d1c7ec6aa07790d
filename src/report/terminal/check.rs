//! A problem's check, for people.

use std::io::{self, Write};

use super::table::{BAD, BOLD, Cell, GOOD, NOTICE, write_table};
use crate::model::verdict::Verdict;
use crate::results::check::{ProblemCheck, Timed};
use crate::text::units::show_millis;
use crate::text::{count, one_line, printable};

const CASES_NAMED: usize = 8;

/// Several problems end with a line each, and one for them all.
pub fn write_all(checks: &[ProblemCheck], out: &mut dyn Write) -> io::Result<()> {
    checks.iter().try_for_each(|check| write(check, out))?;
    if checks.len() < 2 {
        return Ok(());
    }
    let line = |check: &ProblemCheck| {
        let found = match check.errors.len() + surprises(check).count() {
            0 => Cell::styled("ok", GOOD),
            errors => Cell::styled(count(errors, "error"), BAD),
        };
        let warnings = Some(check.warnings.len()).filter(|it| *it > 0).map(|it| count(it, "warning"));
        [(&check.problem).into(), check.cases.to_string().into(), found, warnings.unwrap_or_default().into()]
    };
    write_table(["problem", ">cases", "found", ""], checks.iter().map(line), out)?;
    let faulty = checks.iter().filter(|check| check.exit_code() != 0).count();
    writeln!(out, "{}: {} ok, {faulty} with errors", count(checks.len(), "problem"), checks.len() - faulty)
}

fn write(check: &ProblemCheck, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", one_line(&check.problem), count(check.cases, "case"))?;
    let rows = check.solutions.iter().map(|solution| {
        let mut named = solution.caught_by[..solution.caught_by.len().min(CASES_NAMED)].join(", ");
        if solution.caught_by.len() > CASES_NAMED {
            named += &format!(" and {} more", solution.caught_by.len() - CASES_NAMED);
        }
        let caught = if solution.verdict == Verdict::Skip { &solution.message } else { &named };
        [(&solution.solution).into(), Cell::verdict(solution.verdict), caught.into()]
    });
    if !check.solutions.is_empty() {
        write_table(["solution", "verdict", "caught by"], rows, out)?;
    }
    if let Some(timing) = &check.timing {
        let timed = |timed: &Timed| {
            let over = if timed.at_least { "over " } else { "" };
            format!("{over}{} ({})", show_millis(timed.cpu_ms), one_line(&timed.solution))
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
    for error in check.errors.iter().cloned().chain(surprises(check)) {
        writeln!(out, "  {BAD}error:{BAD:#} {}", printable(error.trim_end()))?;
    }
    for warning in &check.warnings {
        writeln!(out, "  {NOTICE}warning:{NOTICE:#} {}", printable(warning))?;
    }
    if check.exit_code() == 0 {
        let inputs = if check.validated { "inputs are valid, " } else { "" };
        writeln!(
            out,
            "  {GOOD}ok:{GOOD:#} {inputs}every case has its answer, and no solution gets an unexpected verdict"
        )?;
    }
    writeln!(out)
}

fn surprises(check: &ProblemCheck) -> impl Iterator<Item = String> {
    check
        .solutions
        .iter()
        .filter(|solution| solution.unexpected.is_some() || solution.verdict == Verdict::Je)
        .map(|solution| {
            let why = solution.unexpected.as_deref().unwrap_or("the judge failed");
            let colon = if solution.message.is_empty() { "" } else { ": " };
            format!("{} got {} ({why}){colon}{}", solution.solution, solution.verdict, solution.message)
        })
}
