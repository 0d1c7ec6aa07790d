//! A case of a `cases.toml` that runs a whole program.

use toml::Value;

use super::cases_file::{CasesFile, Parts};
use super::corpus::{NOT_A_WORKING_NAME, working_name};
use super::database;
use super::within_files::{ExpectationsWithin, LONGEST_STDERR};
use super::written::{WrittenCase, WrittenStep};
use crate::model::case::{CaseKind, CaseOptions, CaseTable, Checks, ExpectedExit, Part, Step};
use crate::model::error::Result;
use crate::model::pattern::Pattern;
use crate::model::rule::Demand;
use crate::model::setting::Setting;
use crate::model::source_file::SourceFile;
use crate::workspace::config::setting;
use crate::workspace::config::values::{At, List, Words};

/// The kernel refuses a longer argument.
const LONGEST_ARGUMENTS: usize = 100_000;
const MOST_STEPS: usize = 2000;
/// A terminal cuts a longer line.
const LONGEST_LINE: usize = 3999;

impl CasesFile<'_> {
    fn contradiction(&self, written: &WrittenCase, table: &CaseTable) -> Option<&'static str> {
        let states_output = written.states_output();
        Some(if written.stdin.is_some() && written.stdin_file.is_some() {
            "use `stdin` or `stdin_file`, not both"
        } else if written.stdout.is_some() && written.stdout_file.is_some() {
            "use `stdout` or `stdout_file`, not both"
        } else if !written.read_from_files().is_empty() && !table.has_each {
            "`stdout_from`, `stderr_from` and `exit_from` read the files of an `each`; add one"
        } else if (written.stdout_from.is_some()
            && (written.stdout.is_some() || written.stdout_file.is_some()))
            || (written.stderr_from.is_some() && written.stderr.is_some())
            || (written.exit_from.is_some() && written.exit.is_some())
        {
            "a key that ends in `_from` replaces the plain one; remove one of the two"
        } else if written
            .shell
            .as_ref()
            .is_some_and(|line| line.contains('\0') || line.len() > LONGEST_ARGUMENTS)
        {
            "`shell` may have 100000 bytes, and no NUL; put a long script in `files`"
        } else if written.shell.is_some()
            && self.problem.rules.iter().any(|rule| matches!(rule.demand, Demand::Memcheck { .. }))
        {
            "`memcheck` cannot follow a solution that a shell starts; use `args` and `steps`, or remove the rule"
        } else if self.problem.judging.is_interactive()
            && (written.shell.is_some()
                || written.env.is_some()
                || written.masks.is_some()
                || written.stdout_from.is_some())
        {
            "the interactor runs this problem; remove `shell`, `env`, `masks` and `stdout_from`"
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
        } else {
            return self.why_not_like_reference();
        })
    }

    pub(super) fn why_not_like_reference(&self) -> Option<&'static str> {
        if self.problem.reference_source().is_none() {
            Some(
                "`like_reference` needs a program to be like; set the problem's `reference` to a path or \"command:NAME\"",
            )
        } else if self.problem.streams.output_file.is_some() || self.problem.judging.is_interactive() {
            Some("`like_reference` does not go with the problem's `output_file` or `interactor`; remove it")
        } else {
            None
        }
    }

    pub(super) fn setting(&self, written: &WrittenCase) -> Result<Setting> {
        setting::read(written.env.as_ref(), written.masks.as_ref())
            .map_err(|(place, why)| self.error_at(place, why))
    }

    pub fn program_case(&self, written: &At<WrittenCase>, table: &CaseTable) -> Result<Parts> {
        if let Some(why) = self.contradiction(written, table) {
            return Err(self.error(written, why));
        }
        let patterns =
            |list: &Option<At<List>>| list.as_ref().map_or(Ok(Vec::new()), |list| self.patterns(list));
        let text = |value: &Option<At<Value>>| value.as_ref().map(|value| self.text_of(value)).transpose();
        let (input, answer) = (text(&written.stdin)?.unwrap_or_default(), text(&written.stdout)?);
        let mut checks = Checks {
            has_no_answer: !written.states_output() && !written.like_reference,
            patterns: patterns(&written.matches)?,
            output_files: written
                .output_files
                .iter()
                .map(|(name, wanted)| self.output_file(table, name, wanted))
                .collect::<Result<_>>()?,
            exit: written
                .exit
                .as_ref()
                .map(|exit| self.exit(exit))
                .transpose()?
                .or(written.exit_from.as_ref().map(|_| ExpectedExit::Code(0))),
            like_reference: written.like_reference,
            stderr: text(&written.stderr)?.or(written.stderr_from.as_ref().map(|_| String::new())),
            stderr_patterns: patterns(&written.stderr_matches)?,
            dialog: self.dialog(&written.dialog)?,
            part: written.part.as_ref().map(|name| self.part(name)).transpose()?,
            setting: self.setting(written)?,
            shell: written.shell.as_deref().cloned(),
            ..Checks::default()
        };
        if checks.stderr.as_ref().is_some_and(|text| text.len() > LONGEST_STDERR) {
            return Err(
                self.error(written, format!("`stderr` may be {LONGEST_STDERR} bytes; use `stderr_matches`"))
            );
        }
        // A step that states nothing only has to succeed.
        let (states_more, is_interactive) =
            (checks.states_more() || table.step.is_some(), self.problem.judging.is_interactive());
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
            ..if table.step.is_some() { self.files(written)? } else { self.files_and_database(written)? }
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

    pub(super) fn exit(&self, value: &At<Value>) -> Result<ExpectedExit> {
        let text = self.text_of(value).unwrap_or_default();
        match text.parse::<u8>() {
            Ok(code) => Ok(ExpectedExit::Code(code.into())),
            _ if text.replace('-', "").eq_ignore_ascii_case("nonzero") => Ok(ExpectedExit::Nonzero),
            _ => Err(self.error(value, "`exit` is a number from 0 to 255, or \"nonzero\"")),
        }
    }

    fn output_file(&self, table: &CaseTable, name: &At<String>, wanted: &At<Value>) -> Result<SourceFile> {
        if wanted.is_table() {
            return Err(self.error(
                name,
                "a file name with a dot in it needs quotes, as in { \"out.txt\" = \"want.txt\" }",
            ));
        }
        let path = self.path_of(table, wanted)?;
        if !table.has_each && !path.is_file() {
            return Err(self.error(
                wanted,
                format!("there is no file {}; name a file that holds what is expected, or make it empty and run `judge bless`", path.display()),
            ));
        }
        let name = working_name(name).ok_or_else(|| self.error(name, NOT_A_WORKING_NAME))?;
        Ok(SourceFile { name, path })
    }

    pub(super) fn files_and_database(&self, written: &At<WrittenCase>) -> Result<CaseOptions> {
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

impl CasesFile<'_> {
    pub(super) fn expectations_within(&self, written: &WrittenCase) -> Result<ExpectationsWithin> {
        let read = |text: &At<String>| Pattern::read(text).map_err(|why| self.error(text, why));
        let with_group =
            |text: &At<String>| match read(text)? {
                pattern if pattern.groups() > 0 => Ok(pattern),
                _ => Err(self
                    .error(text, "put brackets around the part that is expected, as in '// expect: (.*)'")),
            };
        let mut exits = Vec::from_iter(written.exit_from.iter().flatten());
        exits.sort_by_key(|(text, _)| text.span().start);
        Ok(ExpectationsWithin {
            stdout: written.stdout_from.as_ref().map(with_group).transpose()?,
            stderr: written.stderr_from.as_ref().map(with_group).transpose()?,
            exits: exits
                .into_iter()
                .map(|(text, code)| Ok((read(text)?, self.exit(code)?)))
                .collect::<Result<_>>()?,
        })
    }
}
