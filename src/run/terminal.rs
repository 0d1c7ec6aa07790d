//! Running a program on a terminal, and typing each line when it waits for one.

use std::io;

use super::data::Data;
use crate::model::case::{Prompts, Step};
use crate::model::limits::{Exit, Stop};
use crate::sandbox::{END_OF_INPUT, LONGEST_TYPED, Run};
use crate::text::{count, excerpt};

const MOST_LINES: usize = 2000;
/// The lines of a session that are shown, at each end.
const SHOWN_LINES: usize = 15;

/// What is typed: the steps of a dialog, or with none, each line of the input.
pub struct Typing<'a> {
    pub dialog: &'a [Step],
    pub ignored_prompts: Option<Prompts>,
}

#[derive(Default)]
pub struct Conversation {
    /// Where the program parted from its dialog.
    pub fault: Option<String>,
    /// As a person at the terminal would have seen it.
    pub shown: String,
    was_left_waiting: bool,
}

impl Conversation {
    /// A program that the judge ended while it waited has done nothing wrong by that.
    pub(super) fn exit(&self, exit: Exit) -> Exit {
        if self.was_left_waiting && exit == Exit::Stopped(Stop::Asked) { Exit::Code(0) } else { exit }
    }
}

impl Typing<'_> {
    pub(super) fn lines_of(&self, input: Data) -> io::Result<Vec<Vec<u8>>> {
        let input = input.head((MOST_LINES * LONGEST_TYPED) as u64 + 1)?;
        let lines =
            Vec::from_iter(input.split_inclusive(|&byte| byte == b'\n').take(MOST_LINES + 1).map(Vec::from));
        if lines.len() > MOST_LINES || lines.iter().any(|line| line.len() > LONGEST_TYPED) {
            let why = format!(
                "`ignore_prompts` types at most {MOST_LINES} lines of {LONGEST_TYPED} bytes; remove it, or shorten this input"
            );
            return Err(io::Error::new(io::ErrorKind::Unsupported, why));
        }
        Ok(lines)
    }

    /// Also returns the output that is to be judged.
    pub(super) fn converse(&self, run: &mut Run, lines: &[Vec<u8>]) -> io::Result<(Vec<u8>, Conversation)> {
        let (judged, shown, fresh, is_waiting, typed) = Default::default();
        let mut session =
            Session { run, prompts: self.ignored_prompts, judged, shown, fresh, is_waiting, typed };
        session.listen(&[])?;
        let fault = match self.dialog {
            [] => session.type_all(lines).map(|()| None)?,
            steps => session.follow(steps)?,
        };
        if session.is_waiting {
            session.run.stop()?;
        }
        let shown = ends_of(&session.shown);
        Ok((session.judged, Conversation { fault, shown, was_left_waiting: session.is_waiting }))
    }
}

struct Session<'a, 'r> {
    run: &'a mut Run<'r>,
    prompts: Option<Prompts>,
    judged: Vec<u8>,
    shown: Vec<u8>,
    /// Output and errors that no step has passed yet.
    fresh: Vec<u8>,
    is_waiting: bool,
    typed: usize,
}

impl Session<'_, '_> {
    fn listen(&mut self, echo: &[u8]) -> io::Result<()> {
        let mut printed = Vec::new();
        self.is_waiting = self.run.read_until_waiting(&mut printed)?;
        if let Some(rest) = printed.strip_prefix(echo.trim_ascii_end()).filter(|_| !echo.is_empty()) {
            printed = rest.strip_prefix(b"\r\n").map_or(printed.clone(), Vec::from);
        }
        // A prompt on standard error is no error, and a crash is shown apart.
        let errors = if self.is_waiting { self.run.take_stderr() } else { self.run.stderr().into() };
        self.fresh = [&printed[..], &errors].concat();
        self.shown.extend(if self.is_waiting { &self.fresh } else { &printed });
        if self.is_waiting && self.prompts.is_some() {
            printed.truncate(memchr::memrchr(b'\n', &printed).map_or(0, |at| at + 1));
        }
        self.judged.extend(printed);
        Ok(())
    }

    fn type_line(&mut self, line: &[u8]) -> io::Result<()> {
        let line = [line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat();
        self.shown.extend(&line);
        if self.prompts == Some(Prompts::All) {
            self.judged.clear();
        }
        self.typed += 1;
        self.run.renew()?;
        let echoes = self.run.type_in(&line)?;
        self.listen(if echoes { &line } else { &[] })
    }

    fn type_all(&mut self, lines: &[Vec<u8>]) -> io::Result<()> {
        for line in lines {
            if self.is_waiting {
                self.type_line(line)?;
            }
        }
        while self.is_waiting {
            self.run.type_in(&[END_OF_INPUT])?;
            self.listen(&[])?;
        }
        Ok(())
    }

    fn follow(&mut self, steps: &[Step]) -> io::Result<Option<String>> {
        let lines = steps.iter().filter(|step| matches!(step, Step::Type(_))).count();
        let mut when = "at the start".to_owned();
        for step in steps {
            match step {
                Step::Expect(pattern) => match pattern.end_in(&self.fresh) {
                    Some(end) => drop(self.fresh.drain(..end)),
                    None if self.is_waiting && self.typed == lines => {
                        return Ok(Some(format!(
                            "it asked for input too often: {when}, it waited for more, and had not printed {}",
                            pattern.text()
                        )));
                    }
                    None => {
                        return Ok(Some(format!(
                            "{when}, it printed nothing that matches {}",
                            pattern.text()
                        )));
                    }
                },
                Step::Waits if !self.is_waiting => {
                    return Ok(Some(format!(
                        "it asked for input too seldom: {when}, it ended, and should have asked again"
                    )));
                }
                Step::Type(_) if !self.is_waiting => {
                    return Ok(Some(format!(
                        "it asked for input too seldom: it ended after {}, and there are {lines} to type",
                        count(self.typed, "line")
                    )));
                }
                Step::Waits => {}
                Step::Type(line) => {
                    self.type_line(line.as_bytes())?;
                    when = format!("after `{}` was typed", excerpt(line.as_bytes(), 40, 1));
                }
            }
        }
        let last = steps.iter().rfind(|step| !matches!(step, Step::Expect(_)));
        let is_unwanted = self.is_waiting && !matches!(last, Some(Step::Waits));
        Ok(is_unwanted.then(|| {
            format!("it asked for input too often: {when}, it waited for more, and should have ended")
        }))
    }
}

fn ends_of(shown: &[u8]) -> String {
    let lines = || shown.split_inclusive(|&byte| byte == b'\n');
    let (total, line) = (lines().count(), |line: &[u8]| excerpt(line.trim_ascii_end(), 160, 1));
    let start = lines().take(SHOWN_LINES).map(line).chain((total > 2 * SHOWN_LINES).then(|| "…".into()));
    Vec::from_iter(start.chain(lines().skip(total.saturating_sub(SHOWN_LINES).max(SHOWN_LINES)).map(line)))
        .join("\n")
}
