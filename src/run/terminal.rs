//! Running a program on a terminal, and typing each line when it waits for one.

use std::io;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::data::Data;
use crate::model::case::{Prompts, Step};
use crate::model::limits::{Exit, Stop};
use crate::sandbox::{END_OF_INPUT, LONGEST_TYPED, Run};
use crate::text::{count, excerpt};

const MOST_LINES: usize = 2000;
/// The lines of a session that are shown, at each end.
const SHOWN_LINES: usize = 15;

/// What is typed: the steps of a dialog, or with none, each line of the input.
#[derive(Default)]
pub struct Typing<'a> {
    pub dialog: &'a [Step],
    pub ignored_prompts: Option<Prompts>,
    /// Errors go to the terminal too, in their true order. Only then are a dialog's patterns looked for.
    pub shows_errors: bool,
    pub last_wait: LastWait,
}

/// What is made of a wait after the last input, which may be a pause before the exit.
#[derive(Clone, Copy, Default)]
pub struct LastWait {
    presses_enter: bool,
    /// The unfinished line at which it waits is a result, and no prompt.
    keeps_line: bool,
}

#[derive(Default)]
pub struct Conversation {
    /// Where the program parted from its dialog.
    pub fault: Option<String>,
    /// As a person at the terminal would have seen it.
    pub shown: String,
    /// It wrote both output and errors between two waits.
    pub is_order_unknown: bool,
    /// The readings of its last wait that are worth a try, if this one fails.
    pub other_endings: Vec<LastWait>,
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
        let (judged, shown, fresh, unfinished, is_waiting, typed, conversation) = Default::default();
        let mut session =
            Session { run, typing: self, judged, shown, fresh, unfinished, is_waiting, typed, conversation };
        session.listen(&[])?;
        let fault = match self.dialog {
            [] => session.type_all(lines)?,
            steps => session.follow(steps)?,
        };
        if session.is_waiting {
            session.run.stop()?;
        }
        let (shown, was_left_waiting) = (ends_of(&session.shown), session.is_waiting);
        Ok((session.judged, Conversation { fault, shown, was_left_waiting, ..session.conversation }))
    }
}

struct Session<'a, 'r> {
    run: &'a mut Run<'r>,
    typing: &'a Typing<'a>,
    judged: Vec<u8>,
    shown: Vec<u8>,
    /// Output and errors that no step has passed yet.
    fresh: Vec<u8>,
    /// The line of output at which it waits.
    unfinished: Vec<u8>,
    is_waiting: bool,
    typed: usize,
    conversation: Conversation,
}

/// Without the codes that colour text or move the cursor.
fn plain(printed: &[u8]) -> Vec<u8> {
    static CODE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?-u)\x1b(\[[0-9;:?]*[A-Za-z]|\(B)").ok());
    let code = printed.contains(&0x1b).then(|| CODE.as_ref()).flatten();
    code.map_or_else(|| printed.into(), |code| code.replace_all(printed, &b""[..]).into())
}

impl Session<'_, '_> {
    fn listen(&mut self, echo: &[u8]) -> io::Result<()> {
        let mut printed = Vec::new();
        self.is_waiting = self.run.read_until_waiting(&mut printed)?;
        printed = plain(&printed);
        if let Some(rest) = printed.strip_prefix(echo.trim_ascii_end()).filter(|_| !echo.is_empty()) {
            printed = rest.strip_prefix(b"\r\n").map_or(printed.clone(), Vec::from);
        }
        // A prompt on standard error is no error, and a crash is shown apart.
        let errors = if self.is_waiting { plain(&self.run.take_stderr()) } else { Vec::new() };
        self.conversation.is_order_unknown |=
            !(printed.is_empty() || errors.is_empty()) || !self.run.stderr().is_empty();
        if self.typing.shows_errors && self.run.outcome().is_some_and(|it| it.exit != Exit::Code(0)) {
            self.run.keep_as_stderr(&printed);
        }
        self.fresh = [&printed[..], &errors].concat();
        self.shown.extend(&self.fresh);
        let end = memchr::memrchr(b'\n', &printed).map_or(0, |at| at + 1);
        self.unfinished = printed[end..].into();
        if self.is_waiting && self.typing.ignored_prompts.is_some() {
            printed.truncate(end);
        }
        self.judged.extend(printed);
        Ok(())
    }

    /// It waits, and there is nothing more to type. Returns whether Enter was pressed.
    fn meet_last_wait(&mut self) -> io::Result<bool> {
        let LastWait { presses_enter, keeps_line } = self.typing.last_wait;
        let (has_line, is_dropped) = (!self.unfinished.is_empty(), self.typing.ignored_prompts.is_some());
        let endings = [
            (true, false, true),
            (true, true, has_line),
            (false, true, has_line && self.typing.dialog.is_empty()),
        ];
        self.conversation.other_endings = endings
            .iter()
            .filter(|it| it.2)
            .map(|&(presses_enter, keeps_line, _)| LastWait { presses_enter, keeps_line })
            .collect();
        if keeps_line && is_dropped {
            self.judged.extend(&self.unfinished);
        } else if presses_enter && !keeps_line && !is_dropped {
            self.judged.truncate(self.judged.len().saturating_sub(self.unfinished.len()));
        }
        if presses_enter {
            self.shown.push(b'\n');
            let echoes = self.run.type_in(b"\n")?;
            self.listen(if echoes { b"\n" } else { &[] })?;
        }
        Ok(presses_enter)
    }

    fn end_input(&mut self) -> io::Result<()> {
        self.run.type_in(&[END_OF_INPUT])?;
        self.listen(&[])
    }

    fn type_line(&mut self, line: &[u8]) -> io::Result<()> {
        let line = [line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat();
        self.shown.extend(&line);
        if self.typing.ignored_prompts == Some(Prompts::All) {
            self.judged.clear();
        }
        self.typed += 1;
        self.run.renew()?;
        let echoes = self.run.type_in(&line)?;
        self.listen(if echoes { &line } else { &[] })
    }

    fn type_all(&mut self, lines: &[Vec<u8>]) -> io::Result<Option<String>> {
        for line in lines {
            if self.is_waiting {
                self.type_line(line)?;
            }
        }
        if self.is_waiting && self.meet_last_wait()? {
            return Ok(self.is_waiting.then(|| "it asked for input too often".into()));
        }
        while self.is_waiting {
            self.end_input()?;
        }
        Ok(None)
    }

    fn follow(&mut self, steps: &[Step]) -> io::Result<Option<String>> {
        let lines = steps.iter().filter(|step| matches!(step, Step::Type(_))).count();
        let mut when = "at the start".to_owned();
        for step in steps {
            match step {
                Step::Expect(_) if !self.typing.shows_errors => {}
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
                Step::EndInput if !self.is_waiting => {
                    return Ok(Some(format!(
                        "it asked for input too seldom: {when}, it ended, and the input had not"
                    )));
                }
                Step::Waits => {}
                Step::EndInput => {
                    self.end_input()?;
                    when = "after the end of the input".into();
                }
                Step::Type(line) => {
                    self.type_line(line.as_bytes())?;
                    when = format!("after `{}` was typed", excerpt(line.as_bytes(), 40, 1));
                }
            }
        }
        let last = steps.iter().rfind(|step| !matches!(step, Step::Expect(_)));
        let should_end = !matches!(last, Some(Step::Waits));
        if self.is_waiting && should_end {
            self.meet_last_wait()?;
        }
        let is_unwanted = self.is_waiting && should_end;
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
