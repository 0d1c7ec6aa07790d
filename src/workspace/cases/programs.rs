//! A case of a `cases.toml` that runs a whole program.

use toml::Value;

use super::cases_file::{CasesFile, Parts, WrittenCase, WrittenStep};
use super::corpus::{NOT_A_WORKING_NAME, working_name};
use super::database;
use crate::model::case::{CaseKind, CaseOptions, Checks, ExpectedExit, Part, Step};
use crate::model::error::Result;
use crate::model::source_file::SourceFile;
use crate::workspace::config::values::{At, List, Words};

/// The kernel refuses a longer argument.
const LONGEST_ARGUMENTS: usize = 100_000;
/// Half of what the sandbox keeps of it.
pub const LONGEST_STDERR: usize = 8 << 10;
const MOST_STEPS: usize = 2000;
/// A terminal cuts a longer line.
const LONGEST_LINE: usize = 3999;

impl CasesFile<'_> {
    fn contradiction(&self, written: &WrittenCase) -> Option<&'static str> {
        let states_output = written.stdout.is_some() || written.stdout_file.is_some();
        Some(if written.stdin.is_some() && written.stdin_file.is_some() {
            "use `stdin` or `stdin_file`, not both"
        } else if written.stdout.is_some() && written.stdout_file.is_some() {
            "use `stdout` or `stdout_file`, not both"
        } else if !written.dialog.is_empty()
            && (written.stdin.is_some()
                || written.stdin_file.is_some()
                || self.problem.streams.input_file.is_some())
        {
            "a dialog types the input; remove `stdin`, `stdin_file` or the problem's `input_file`"
        } else if !written.like_reference {
            return None;
        } else if states_output || !written.output_files.is_empty() {
            "with `like_reference` the reference gives the output and the files; remove one or the other"
        } else if self.problem.reference_source().is_none() {
            "`like_reference` needs a program to be like; set the problem's `reference` to a path or \"command:NAME\""
        } else if self.problem.streams.output_file.is_some() || self.problem.judging.is_interactive() {
            "`like_reference` does not go with the problem's `output_file` or `interactor`; remove it"
        } else {
            return None;
        })
    }

    pub fn program_case(&self, written: &At<WrittenCase>) -> Result<Parts> {
        if let Some(why) = self.contradiction(written) {
            return Err(self.error(written, why));
        }
        let patterns =
            |list: &Option<At<List>>| list.as_ref().map_or(Ok(Vec::new()), |list| self.patterns(list));
        let text = |value: &Option<At<Value>>| value.as_ref().map(|value| self.text_of(value)).transpose();
        let (input, answer) = (text(&written.stdin)?.unwrap_or_default(), text(&written.stdout)?);
        let mut checks = Checks {
            has_no_answer: answer.is_none() && written.stdout_file.is_none() && !written.like_reference,
            patterns: patterns(&written.matches)?,
            output_files: written
                .output_files
                .iter()
                .map(|(name, wanted)| self.output_file(written, name, wanted))
                .collect::<Result<_>>()?,
            exit: written.exit.as_ref().map(|exit| self.exit(exit)).transpose()?,
            like_reference: written.like_reference,
            stderr: text(&written.stderr)?,
            stderr_patterns: patterns(&written.stderr_matches)?,
            dialog: self.dialog(&written.dialog)?,
            part: written.part.as_ref().map(|name| self.part(name)).transpose()?,
            table: None,
        };
        if checks.stderr.as_ref().is_some_and(|text| text.len() > LONGEST_STDERR) {
            return Err(
                self.error(written, format!("`stderr` may be {LONGEST_STDERR} bytes; use `stderr_matches`"))
            );
        }
        let (states_more, is_interactive) = (checks.states_more(), self.problem.judging.is_interactive());
        if is_interactive && states_more {
            return Err(self.error(
                written,
                "the interactor judges this problem; remove `matches`, `output_files` and `exit`, and the keys for `stderr`",
            ));
        } else if checks.has_no_answer
            && !states_more
            && self.problem.reference.is_none()
            && !self.problem.judging.may_do_without_answers()
        {
            return Err(self.error(written, format!(
                "this case would check nothing; add `stdout`, `matches`, `output_files` or `exit`, or set `reference` in [problems.{}]",
                self.problem.name
            )));
        }
        checks.has_no_answer &= states_more;
        let options = CaseOptions {
            solution_args: written.args.as_ref().map_or(Ok(Vec::new()), |words| self.arguments(words))?,
            kind: CaseKind::Program(checks),
            ..self.files_and_database(written)?
        };
        Ok((input, answer, options))
    }

    fn part(&self, name: &At<Value>) -> Result<Part> {
        let advice = format!(
            r"`part` needs to know where parts start; set split = '^-- Question (\d+)', or the like, in [problems.{}]",
            self.problem.name
        );
        let split = self.problem.data.split.clone().ok_or_else(|| self.error(name, advice))?;
        Ok(Part { name: self.text_of(name)?.trim().into(), split })
    }

    fn arguments(&self, words: &At<Words>) -> Result<Vec<String>> {
        let size: usize = words.0.iter().map(|word| word.len() + 8).sum();
        match size > LONGEST_ARGUMENTS || words.0.iter().any(|word| word.contains('\0')) {
            true => Err(self.error(
                words,
                format!(
                    "arguments may total {LONGEST_ARGUMENTS} bytes, and hold no NUL; use `stdin` or `files`"
                ),
            )),
            false => Ok(words.0.clone()),
        }
    }

    fn exit(&self, value: &At<Value>) -> Result<ExpectedExit> {
        let text = self.text_of(value).unwrap_or_default();
        match text.parse::<u8>() {
            Ok(code) => Ok(ExpectedExit::Code(code.into())),
            _ if text.replace('-', "").eq_ignore_ascii_case("nonzero") => Ok(ExpectedExit::Nonzero),
            _ => Err(self.error(value, "`exit` is a number from 0 to 255, or \"nonzero\"")),
        }
    }

    fn output_file(
        &self,
        written: &WrittenCase,
        name: &At<String>,
        wanted: &At<Value>,
    ) -> Result<SourceFile> {
        if wanted.is_table() {
            return Err(self.error(
                name,
                "a file name with a dot in it needs quotes, as in { \"out.txt\" = \"want.txt\" }",
            ));
        }
        let path = self.path_of(written, wanted)?;
        if written.each.is_none() && !path.is_file() {
            return Err(self.error(
                wanted,
                format!("there is no file {}; name a file that holds what is expected", path.display()),
            ));
        }
        let name = working_name(name).ok_or_else(|| self.error(name, NOT_A_WORKING_NAME))?;
        Ok(SourceFile { name, path })
    }

    fn files_and_database(&self, written: &At<WrittenCase>) -> Result<CaseOptions> {
        let own = |given: &At<String>| {
            database::at(self.folder().join(&**given)).map_err(|why| self.error(given, why))
        };
        let database = written.database.as_ref().map(own).transpose()?.or(self.problem.data.database.clone());
        let mut options = self.files(written)?;
        if let Some(clash) = options.files.iter().find(|file| database.iter().any(|it| it.name == file.name))
        {
            return Err(
                self.error(written, format!("`database` takes the name {}; rename that file", clash.name))
            );
        }
        options.files.extend(database.as_ref().and_then(database::log_of).into_iter().chain(database));
        Ok(options)
    }

    fn dialog(&self, written: &[At<WrittenStep>]) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for step in written {
            match (&step.expect, &step.typed, step.waits, step.eof) {
                _ if steps.len() >= MOST_STEPS => {
                    return Err(self.error(step, format!("a dialog may have {MOST_STEPS} steps")));
                }
                (Some(patterns), None, None, None) => {
                    steps.extend(self.patterns(patterns)?.into_iter().map(Step::Expect))
                }
                (None, Some(typed), None, None) => {
                    let text = self.text_of(typed)?;
                    let line = text.strip_suffix('\n').unwrap_or(&text);
                    if line.contains(|c: char| c.is_control() && !"\t\n".contains(c)) {
                        return Err(self.error(
                            step,
                            "a control character cannot be typed; for Ctrl-D, write { eof = true }",
                        ));
                    } else if line.len() > LONGEST_LINE || line.contains('\n') {
                        return Err(self.error(
                            step,
                            format!("type one line of at most {LONGEST_LINE} bytes in each step"),
                        ));
                    }
                    steps.push(Step::Type(line.into()));
                }
                (None, None, Some(true), None) => steps.push(Step::Waits),
                (None, None, None, Some(true)) => steps.push(Step::EndInput),
                _ => {
                    return Err(self.error(
                        step,
                        "a step has one of `expect`, `type`, `eof = true` and `waits = true`; give each its own braces",
                    ));
                }
            }
        }
        Ok(steps)
    }
}
