//! Running a solution on its input, and checking what it prints.

use std::fs::File;
use std::io;
use std::io::Read;
use std::os::fd::AsFd;

use super::custom_checker::{CustomChecker, PassFiles};
use crate::build::Program;
use crate::judging::attempt::{Attempt, Candidate, KeepStart, Test, memory_file, stage_solution};
use crate::judging::call::run::check_answer;
use crate::judging::machine::Worker;
use crate::model::judging::{Comparison, Judging};
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::text::{excerpt, revealed};

/// Compares the output as it arrives.
pub fn run_and_compare(
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    how: Comparison,
) -> io::Result<Attempt> {
    let job = stage_solution(&mut worker.sandbox, who, test)?;
    let input = test.input.sealed(worker.comparer.spare())?;
    let mut run = worker.sandbox.start(&job, input.as_fd())?;
    // The program now runs while the judge does its own share of the work.
    drop(input);
    let mut output = KeepStart::new(&mut run, test.keep);
    let compared = test.answer.open().and_then(|mut answer| {
        worker.comparer.first_difference(&test.options.comparison.unwrap_or(how), &mut answer, &mut output)
    });
    let (checker, detail) = match compared? {
        None => (Ruling::accepted(), Detail::default()),
        Some(found) => {
            io::copy(&mut (&mut output).take(test.keep as u64), &mut io::sink())?;
            (
                Ruling::new(Verdict::Wa, found.message),
                Detail { diff: found.diff, hint: found.hint, ..Detail::default() },
            )
        }
    };
    let output = output.kept;
    Ok(Attempt::new(who, &run.finish()?, checker, detail, output))
}

/// Stores the output, and hands it to the checkers if the run ended well.
pub fn run_and_check(
    worker: &mut Worker,
    who: Candidate<&Program>,
    test: &Test,
    checkers: &[CustomChecker],
    carried: &mut PassFiles,
) -> io::Result<Attempt> {
    let job = stage_solution(&mut worker.sandbox, who, test)?;
    let input = test.input.sealed(worker.comparer.spare())?;
    let mut run = worker.sandbox.start(&job, input.as_fd())?;
    let (mut stored, mut output) =
        (memory_file().map_err(io::Error::other)?, KeepStart::new(&mut run, test.keep));
    io::copy(&mut output, &mut stored)?;
    let output = output.kept;
    let finished = run.finish()?;
    let unchecked = Attempt::new(who, &finished, Ruling::accepted(), Detail::default(), Vec::new());
    if unchecked.ruling.verdict != Verdict::Ac {
        return Ok(unchecked);
    }
    let (ruling, checker) = ask_all(worker, checkers, test, &stored, carried)?;
    let diff = revealed(&excerpt(&output, 400, 6)).lines().flat_map(|line| ["+", line, "\n"]).collect();
    Ok(Attempt::new(who, &finished, ruling, Detail { checker, diff, ..Detail::default() }, output))
}

pub fn ask_all(
    worker: &mut Worker,
    checkers: &[CustomChecker],
    test: &Test,
    output: &File,
    carried: &mut PassFiles,
) -> io::Result<(Ruling, String)> {
    let mut last = (Ruling::accepted(), String::new());
    for checker in checkers {
        last = checker.check(worker, test, output, carried)?;
        if last.0.verdict != Verdict::Ac {
            break;
        }
    }
    Ok(last)
}

/// The ruling on an output that is already there, and what the checker said for staff.
pub fn check_output(
    worker: &mut Worker,
    judging: &Judging<CustomChecker>,
    test: &Test,
    mut output: &mut dyn Read,
) -> io::Result<(Ruling, String)> {
    match judging {
        Judging::Diff(how) => {
            let how = test.options.comparison.unwrap_or(*how);
            let found = worker.comparer.first_difference(&how, &mut test.answer.open()?, output)?;
            Ok((
                found.map_or(Ruling::accepted(), |found| Ruling::new(Verdict::Wa, found.message)),
                String::new(),
            ))
        }
        Judging::Calls(rules) => Ok((check_answer(worker, rules, test, output)?, String::new())),
        Judging::Programs(checkers) => {
            let mut stored = memory_file().map_err(io::Error::other)?;
            io::copy(&mut output, &mut stored)?;
            ask_all(worker, checkers, test, &stored, &mut PassFiles::default())
        }
        Judging::Suite(_) => Err(io::Error::other("a unit test has no output to check")),
        Judging::Interactive { .. } => Err(io::Error::other("an interactive problem has no output to check")),
    }
}
