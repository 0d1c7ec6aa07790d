//! The expected results that would have to change for the reference to pass a case.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::test_data::{TestData, read_all};
use crate::judging::attempt::{Test, memory_file};
use crate::judging::machine::Worker;
use crate::judging::program::case_files::{text_or_binary, written};
use crate::model::case::{Case, CaseTable, Content, ExpectedExit};
use crate::model::error::{Blame, Result, refuse};
use crate::model::judging::{Comparison, Judging, Spacing};
use crate::run::Data;
use crate::scoring::exit_code_or_fault;
use crate::workspace::LONGEST_STDERR;

/// Where an expected result is kept.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    File(PathBuf),
    Key(Arc<CaseTable>, &'static str),
}

pub struct Golden {
    pub place: Destination,
    /// What is there and what belongs there, unless the checker takes one for the other.
    pub change: Option<(Option<Vec<u8>>, Vec<u8>)>,
}

impl TestData<'_> {
    /// The inner error says why the run cannot be taken for a good one.
    pub fn golden(&self, worker: &mut Worker, case: &Case) -> Result<Result<Vec<Golden>, String>> {
        let (problem, checks) = (self.problem, case.options.checks.clone().unwrap_or_default());
        let Some(reference) = &self.reference else { refuse!("name the solution to bless, with --solution") };
        let output_place = output_place(case);
        if output_place.is_none() && checks.stderr.is_none() && checks.output_files.is_empty() {
            return Ok(Ok(Vec::new()));
        }
        let (test, named, limits) =
            (Test::of_case(problem, case, None), &problem.streams, problem.helper_limits);
        let (mut output, given) = (memory_file()?, (test.input, test.options, named));
        let finished = self.finish(reference, worker, &test.options.solution_args, given, &mut output)?;
        // Nothing tells an uncaught exception from a failure that is meant, so a person must state the code.
        match exit_code_or_fault(&limits, &finished.outcome) {
            Ok(code) if checks.exit.unwrap_or(ExpectedExit::Code(0)).why_not(code).is_none() => {}
            Ok(code) => {
                return Ok(Err(format!("exited with code {code}; if it should, state `exit = {code}`")));
            }
            Err(fault) => return Ok(Err(fault)),
        }
        let exact = Comparison { spacing: Spacing::Exact, ..Comparison::default() };
        let how = if let Judging::Diff(how) = problem.judging { how } else { exact };
        // Each with the file that the run wrote it to, if it did not print it.
        let mut wanted = Vec::new();
        if let Some(place) = output_place {
            let old = case.answer.is_some().then_some(test.answer);
            wanted.push((place, old, how, named.output.as_ref()));
        }
        for file in &checks.output_files {
            let old = text_or_binary(&file.path, checks.raw).unwrap_or(Data::Raw(&file.path));
            let how = if matches!(old, Data::Raw(_)) { exact } else { how.of_whole_text() };
            wanted.push((Destination::File(file.path.clone()), Some(old), how, Some(&file.name)));
        }
        let mut all = Vec::new();
        for (place, old, how, name) in wanted {
            let new = match name.map(|name| written(&worker.sandbox, name, limits.output)) {
                None => read_all(&mut output)?,
                Some(file) => match file.or_judge("reading a program's file")? {
                    Ok(mut file) => read_all(&mut file)?,
                    Err(ruling) => return Ok(Err(ruling.message)),
                },
            };
            all.push(compared(worker, place, old, new, how).or_bad_file(case.place().as_ref())?);
        }
        if let Some((old, table)) = checks.stderr.as_ref().zip(checks.table.clone()) {
            if finished.stderr.len() > LONGEST_STDERR {
                return Ok(Err(format!("`stderr` may be {LONGEST_STDERR} bytes; use `stderr_matches`")));
            }
            let (place, old) = (Destination::Key(table, "stderr"), Some(Data::Memory(old.as_bytes())));
            all.push(
                compared(worker, place, old, finished.stderr, how.of_whole_text()).or_judge("comparing")?,
            );
        }
        let is_unwritable = |one: &Golden| matches!((&one.place, &one.change), (Destination::Key(..), Some((_, new))) if str::from_utf8(new).is_err());
        Ok(match all.iter().any(is_unwritable) {
            true => {
                Err("it printed what is not UTF-8, which a cases.toml cannot hold; use `stdout_file`".into())
            }
            false => Ok(all),
        })
    }
}

fn output_place(case: &Case) -> Option<Destination> {
    let table = case.options.checks.as_ref().and_then(|checks| checks.table.clone());
    match (&case.answer, table) {
        _ if !case.options.compares_output() || case.options.is_like_reference() => None,
        (Some(Content::File(path)), _) => Some(Destination::File(path.clone())),
        (None, Some(table)) if table.has_each => None,
        (_, Some(table)) => Some(Destination::Key(table, "stdout")),
        (_, None) => {
            let input = case.input.path()?;
            let is_folder = input.file_name()?.eq_ignore_ascii_case("input.txt");
            Some(Destination::File(if is_folder {
                input.with_file_name("expected.txt")
            } else {
                input.with_extension("ans")
            }))
        }
    }
}

fn compared(
    worker: &mut Worker,
    place: Destination,
    old: Option<Data>,
    new: Vec<u8>,
    how: Comparison,
) -> io::Result<Golden> {
    let Some(old) = old.filter(|old| old.path().is_none_or(|path| path.exists())) else {
        return Ok(Golden { place, change: Some((None, new)) });
    };
    let mut before = Vec::new();
    old.open()?.read_to_end(&mut before)?;
    // A checker that only searches finds an empty answer in anything.
    let differs = before.is_empty() != new.is_empty()
        || worker.comparer.first_difference(&how, &mut &before[..], &mut &new[..])?.is_some();
    Ok(Golden { place, change: differs.then_some((Some(before), new)) })
}
