//! Judging a run by what its case states: an exit code, output, patterns and files.

use std::fs::File;
use std::io::{self, Read, Seek};

use super::behaviour;
use super::behaviour::Behaviour;
use super::case_files;
use super::case_files::{new_files, text_or_binary, written};
use super::custom_checker::{CustomChecker, PassFiles};
use super::output_check::ask_all;
use super::talk;
use super::talk::Talk;
use crate::build::Program;
use crate::checker::Difference;
use crate::judging::attempt::{Attempt, Candidate, Test, memory_file};
use crate::judging::diagnosis::advises_standard_input;
use crate::judging::machine::Worker;
use crate::model::case::{ExpectedExit, Pattern, Streams};
use crate::model::judging::{Comparison, Judging, Spacing};
use crate::model::limits::Exit;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::run::Data;
use crate::sandbox::Finished;
use crate::text::{excerpt, revealed};

type Finding = (Ruling, Detail);

pub struct CaseChecks<'a> {
    pub judging: &'a Judging<CustomChecker>,
    pub named: &'a Streams,
    pub test: &'a Test<'a>,
}

impl CaseChecks<'_> {
    pub fn run(&self, worker: &mut Worker, who: Candidate<&Program>) -> io::Result<Attempt> {
        self.with_reference(|checks, reference| checks.run_beside(worker, who, reference))
    }

    /// With `like_reference`, takes the answer apart, so that checkers see only the output in it.
    fn with_reference<T>(
        &self,
        work: impl FnOnce(&CaseChecks, Option<&Behaviour>) -> io::Result<T>,
    ) -> io::Result<T> {
        if !self.test.options.is_like_reference() {
            return work(self, None);
        }
        let record = self.test.answer.head(u64::MAX)?;
        let reference = Behaviour::decode(&record)?;
        let test = Test { answer: Data::Memory(reference.output), ..*self.test };
        work(&CaseChecks { test: &test, ..*self }, Some(&reference))
    }

    fn run_beside(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        reference: Option<&Behaviour>,
    ) -> io::Result<Attempt> {
        let (test, options) = (self.test, self.test.options);
        let job = who.job(options);
        let input =
            case_files::stage(&mut worker.sandbox, (who.program, &job), test.input, options, self.named)?;
        let mut printed = memory_file().map_err(io::Error::other)?;
        let Talk { mut finished, fault, session } =
            talk::run(worker, &job, (input, options, self.named), &mut printed)?;
        let outcome = finished.outcome;
        let mut wrong_exit = None;
        if let Exit::Code(code) = outcome.exit
            && (reference.is_some() || self.expected_exit().is_some())
            && !who.program.ran_out_of_heap(&finished.stderr)
        {
            finished.outcome.exit = Exit::Code(0);
            wrong_exit = self.why_not_exit(code, reference);
        }
        let mut output = start_of(&printed, test.keep)?;
        let mut attempt = Attempt::new(who, &finished, Ruling::accepted(), Detail::default(), Vec::new());
        if attempt.ruling.verdict == Verdict::Ac {
            let mut finding = match wrong_exit {
                _ if fault.is_some() => {
                    (Ruling::new(Verdict::Wa, fault.unwrap_or_default()), Detail::default())
                }
                Some(why) => (Ruling::new(Verdict::Wa, why), showing(&output)),
                None => self.check_results(worker, who, printed, &mut output)?,
            };
            if let Some(reference) = reference.filter(|_| finding.0.verdict == Verdict::Ac) {
                finding = self.check_changes(worker, who, reference)?.unwrap_or(finding);
            }
            if finding.0.verdict == Verdict::Ac {
                finding = self.check_stderr(worker, &finished)?.unwrap_or(finding);
            }
            let (ruling, detail) = finding;
            let hint = detail.hint.clone();
            attempt = Attempt::new(who, &finished, ruling, detail, Vec::new());
            if advises_standard_input(&attempt.detail) && self.uses_files() {
                attempt.detail.hint = hint;
            }
        } else if advises_standard_input(&attempt.detail) && self.uses_files() {
            let given = Vec::from_iter(
                options
                    .files
                    .iter()
                    .map(|file| file.name.as_str())
                    .chain(self.named.input.as_deref())
                    .take(10),
            );
            let given = if given.is_empty() { "no files".into() } else { given.join(", ") };
            attempt.detail.hint = format!(
                "it may have opened a file that is not there; this case puts {given} in the working folder"
            );
        }
        let went_astray =
            |pattern: &Pattern| pattern.is_found_in(&finished.stderr) && !pattern.is_found_in(&output);
        if attempt.ruling.verdict == Verdict::Wa
            && options.checks.iter().flat_map(|checks| &checks.patterns).any(went_astray)
        {
            attempt.detail.hint = "the text went to standard error; print it to standard output".into();
        }
        if attempt.ruling.verdict.is_failure() {
            attempt.detail.session = session;
            let words = shlex::try_join(options.solution_args.iter().map(String::as_str)).unwrap_or_default();
            attempt.detail.arguments = excerpt(words.as_bytes(), 600, 4);
        }
        Ok(Attempt { outcome, output, ..attempt })
    }

    /// The ruling on a program that only prints `output` and exits with 0.
    pub fn check_printed(&self, worker: &mut Worker, output: &mut dyn Read) -> io::Result<Ruling> {
        self.with_reference(|checks, reference| checks.check_printed_beside(worker, output, reference))
    }

    fn check_printed_beside(
        &self,
        worker: &mut Worker,
        output: &mut dyn Read,
        reference: Option<&Behaviour>,
    ) -> io::Result<Ruling> {
        let needs_more = !self.test.options.dialog().is_empty()
            || reference.is_some_and(|reference| !reference.files.is_empty())
            || self.test.options.checks.iter().any(|checks| {
                !checks.output_files.is_empty()
                    || checks.stderr.iter().any(|text| !text.is_empty())
                    || checks.stderr_patterns.iter().any(|pattern| !pattern.is_found_in(b""))
            });
        if let Some(why) = self.why_not_exit(0, reference).or(needs_more.then(|| "it writes no file".into()))
        {
            return Ok(Ruling::new(Verdict::Wa, why));
        }
        let mut stored = memory_file().map_err(io::Error::other)?;
        io::copy(output, &mut stored)?;
        Ok(self.check_output(worker, &stored)?.0)
    }

    fn why_not_exit(&self, code: i32, reference: Option<&Behaviour>) -> Option<String> {
        let unlike = reference.filter(|reference| reference.exit != code);
        let unlike = unlike
            .map(|reference| format!("exited with code {code}, and the reference with {}", reference.exit));
        unlike.or_else(|| self.expected_exit()?.why_not(code))
    }

    fn check_changes(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        reference: &Behaviour,
    ) -> io::Result<Option<Finding>> {
        let own = match behaviour::changes(
            &worker.sandbox,
            who.program,
            (self.test, self.named),
            who.limits.output,
        )? {
            Ok(own) => own,
            Err(ruling) => return Ok(Some((ruling, Detail::default()))),
        };
        for name in
            reference.files.keys().chain(own.keys().filter(|name| !reference.files.contains_key(*name)))
        {
            let shown = excerpt(name.as_bytes(), 120, 1);
            let fault = match (reference.files.get(name), own.get(name)) {
                (Some(None), Some(None)) => continue,
                (Some(Some(wanted)), Some(Some(made))) => {
                    let is_binary = wanted.iter().take(8192).any(|&byte| byte < b'\x07');
                    let exact = Comparison { spacing: Spacing::Exact, ..Comparison::default() };
                    let how = if is_binary { exact } else { self.judging.comparison().of_whole_text() };
                    match worker.comparer.first_difference(&how, &mut &wanted[..], &mut &made[..])? {
                        Some(found) => return Ok(Some(wrong_in(&shown, found))),
                        None => continue,
                    }
                }
                (Some(Some(_)), _) => "was not written, and the reference writes it",
                (Some(None), _) => "was not removed, and the reference removes it",
                (None, Some(None)) => "was removed, and the reference keeps it",
                (None, _) => "was written, and the reference does not write it",
            };
            return Ok(Some((Ruling::new(Verdict::Wa, format!("{shown} {fault}")), Detail::default())));
        }
        Ok(None)
    }

    fn check_stderr(&self, worker: &mut Worker, finished: &Finished) -> io::Result<Option<Finding>> {
        let Some(checks) = &self.test.options.checks else { return Ok(None) };
        let (cut, mut said) = (finished.cut_stderr(), &finished.stderr[..]);
        let ruled = |verdict, message: String| Ok(Some((Ruling::new(verdict, message), Detail::default())));
        if let Some(wanted) = &checks.stderr {
            let how = self.judging.comparison().of_whole_text();
            if cut.is_some() {
                return ruled(Verdict::Wa, "standard error is far longer than was expected".into());
            } else if let Some(found) =
                worker.comparer.first_difference(&how, &mut wanted.as_bytes(), &mut said)?
            {
                return Ok(Some(wrong_in("standard error", found)));
            }
        }
        let parts = cut.map_or(vec![&finished.stderr[..]], Vec::from);
        let is_missing = |pattern: &&Pattern| !parts.iter().any(|part| pattern.is_found_in(part));
        match checks.stderr_patterns.iter().find(is_missing).map(Pattern::text) {
            Some(text) if cut.is_some() => ruled(
                Verdict::Je,
                format!("only 8 KiB of each end of standard error is kept, and {text} is in neither"),
            ),
            Some(text) => ruled(Verdict::Wa, format!("nothing in standard error matches the pattern {text}")),
            None => Ok(None),
        }
    }

    fn expected_exit(&self) -> Option<ExpectedExit> {
        self.test.options.checks.as_ref()?.exit
    }

    fn uses_files(&self) -> bool {
        let options = self.test.options;
        self.named.are_used()
            || !options.files.is_empty()
            || !options.solution_args.is_empty()
            || options.checks.iter().any(|checks| !checks.output_files.is_empty())
    }

    fn check_results(
        &self,
        worker: &mut Worker,
        who: Candidate<&Program>,
        printed: File,
        start: &mut Vec<u8>,
    ) -> io::Result<Finding> {
        let (options, limit) = (self.test.options, who.limits.output);
        let absent = |worker: &Worker, ruling: Ruling, start: &[u8]| {
            let others = new_files(&worker.sandbox, who.program, options, self.named)?;
            let wanted = |name: &String| {
                self.named.output.as_ref() == Some(name)
                    || options
                        .checks
                        .iter()
                        .flat_map(|checks| &checks.output_files)
                        .any(|file| file.name == *name)
            };
            let hint = match others.iter().find(|name| !wanted(name)) {
                Some(other) => format!(
                    "it wrote {}; check the file's name, letter by letter",
                    excerpt(other.as_bytes(), 80, 1)
                ),
                None => String::new(),
            };
            Ok((ruling, Detail { hint, ..showing(start) }))
        };
        let reads_output = options
            .checks
            .as_ref()
            .is_none_or(|checks| checks.compares_output || !checks.patterns.is_empty());
        let output = match self.named.output.as_ref().filter(|_| reads_output) {
            None => printed,
            Some(name) => match written(&worker.sandbox, name, limit)? {
                Ok(file) => {
                    *start = start_of(&file, self.test.keep)?;
                    file
                }
                Err(ruling) => return absent(worker, ruling, start),
            },
        };
        let finding = self.check_output(worker, &output)?;
        for checks in options.checks.iter().filter(|_| finding.0.verdict == Verdict::Ac) {
            for file in &checks.output_files {
                let mut made = match written(&worker.sandbox, &file.name, limit)? {
                    Ok(made) => made,
                    Err(ruling) => return absent(worker, ruling, start),
                };
                let wanted = text_or_binary(&file.path, checks.raw)?;
                let how = match wanted {
                    Data::Raw(_) => Comparison { spacing: Spacing::Exact, ..Comparison::default() },
                    _ => self.judging.comparison().of_whole_text(),
                };
                if let Some(found) = worker.comparer.first_difference(&how, &mut wanted.open()?, &mut made)? {
                    return Ok(wrong_in(&file.name, found));
                }
            }
        }
        Ok(finding)
    }

    fn check_output(&self, worker: &mut Worker, mut output: &File) -> io::Result<Finding> {
        let (test, start) = (self.test, start_of(output, 512)?);
        if let Some(checks) = test.options.checks.as_ref().filter(|checks| !checks.patterns.is_empty()) {
            let whole = start_of(output, usize::MAX)?;
            if let Some(pattern) = checks.patterns.iter().find(|pattern| !pattern.is_found_in(&whole)) {
                let message = format!("nothing in the output matches the pattern {}", pattern.text());
                return Ok((Ruling::new(Verdict::Wa, message), showing(&start)));
            }
        }
        Ok(match self.judging {
            _ if !test.options.compares_output() => (Ruling::accepted(), Detail::default()),
            Judging::Programs(checkers) => {
                // A checker must not be handed a file of the solution's own.
                let mut stored = memory_file().map_err(io::Error::other)?;
                io::copy(&mut output, &mut stored)?;
                let (ruling, checker) = ask_all(worker, checkers, test, &stored, &mut PassFiles::default())?;
                (ruling, Detail { checker, ..showing(&start) })
            }
            judging => {
                let how = test.options.comparison.unwrap_or_else(|| judging.comparison());
                let found = worker.comparer.first_difference(&how, &mut test.answer.open()?, &mut output)?;
                found.map_or((Ruling::accepted(), Detail::default()), wrong)
            }
        })
    }
}

fn wrong_in(place: &str, found: Difference) -> Finding {
    wrong(Difference { message: format!("{place}: {}", found.message), ..found })
}

fn wrong(found: Difference) -> Finding {
    (
        Ruling::new(Verdict::Wa, found.message),
        Detail { diff: found.diff, hint: found.hint, ..Detail::default() },
    )
}

fn showing(output: &[u8]) -> Detail {
    let diff = revealed(&excerpt(output, 400, 6)).lines().flat_map(|line| ["+", line, "\n"]).collect();
    Detail { diff, ..Detail::default() }
}

/// Leaves the file at its start.
fn start_of(mut file: &File, most: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(most as u64).read_to_end(&mut start)?;
    file.rewind().map(|()| start)
}
