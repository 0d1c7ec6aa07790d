//! What a case expects on each channel, held against an observation. Nothing here runs a program.

use std::io::{self, Read};

use super::attempt::Judgment;
use super::behaviour::Behaviour;
use super::call::feedback::{wrong_arguments, wrong_ending};
use crate::checker::{Comparer, table};
use crate::model::call::{CallAnswer, Ending, LONGEST_LITERAL, Value};
use crate::model::case::{CaseOptions, ExpectedExit, Pattern, Raw, Streams};
use crate::model::judging::{CallRules, Comparison, Judging, Spacing};
use crate::model::limits::Exit;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::run::{Data, FileState, Observation, Output};
use crate::sandbox::NotAFile;
use crate::text::excerpt;

/// Where a run leaves bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel<'a> {
    /// Standard output, or the problem's `output_file`.
    Output(Option<&'a str>),
    /// Standard output during a call.
    Printed,
    Stderr,
    File(&'a str),
}

pub enum Check<'a> {
    /// It followed the case's dialog.
    Dialog,
    Exit(ExpectedExit),
    /// A shell turns a signal into an exit code, which is not the refusal that `nonzero` asks for.
    NoSignalInShell,
    ExitOfReference(i32),
    Matches(Channel<'a>, &'a Pattern),
    /// With `is_literal`, `how` holds even for content that is not text.
    Same {
        channel: Channel<'a>,
        content: Data<'a>,
        how: Comparison,
        is_literal: bool,
    },
    /// A query gave the same rows.
    Rows(Data<'a>, Comparison),
    /// It changed the same files, in the same way.
    FilesOfReference(&'a Behaviour<'a>, Comparison),
    /// With no ending, the call may return anything.
    Ends(Option<&'a Ending>, &'a CallRules),
    ArgumentsAfter(&'a [Value], Comparison),
}

/// The checks of one case, in the order in which they are made.
pub struct Expected<'a>(pub Vec<Check<'a>>);

impl<'a> Expected<'a> {
    /// Where the problem's checker is a program, the answer is left to that.
    pub fn of_program<P>(
        (judging, streams): (&Judging<P>, &'a Streams),
        options: &'a CaseOptions,
        answer: Option<Data<'a>>,
        reference: Option<&'a Behaviour<'a>>,
    ) -> Self {
        let Some(stated) = options.checks() else { return Self(Vec::new()) };
        let (output, whole) =
            (Channel::Output(streams.output_file.as_deref()), judging.comparison().of_whole_text());
        let mut checks = Vec::from_iter((!stated.dialog.is_empty()).then_some(Check::Dialog));
        checks.extend(reference.map(|reference| Check::ExitOfReference(reference.exit)));
        let hides_signals = stated.shell.is_some() && matches!(stated.exit, Some(ExpectedExit::Nonzero));
        checks.extend(hides_signals.then_some(Check::NoSignalInShell));
        checks.extend(stated.exit.map(Check::Exit));
        checks.extend(stated.patterns.iter().map(|pattern| Check::Matches(output, pattern)));
        if let (Judging::Diff(how), false) = (judging, stated.has_no_answer) {
            let of_package = options.jury.comparison;
            let is_literal = of_package.is_some() || how.allows_prompts() || how.any_order;
            let content = answer.unwrap_or(Data::Memory(&[]));
            checks.push(Check::Same {
                channel: output,
                content,
                how: of_package.unwrap_or(*how),
                is_literal,
            });
        }
        let raw = options.raw != Raw::Nothing;
        checks.extend(stated.output_files.iter().map(|file| {
            let exact = Comparison { spacing: Spacing::Exact, ..Comparison::default() };
            let how = if options.raw == Raw::Everything { exact } else { whole };
            Check::same(Channel::File(&file.name), Data::file(&file.path, raw), how)
        }));
        checks.extend(reference.map(|reference| Check::FilesOfReference(reference, whole)));
        checks.extend(
            stated
                .stderr
                .iter()
                .map(|text| Check::same(Channel::Stderr, Data::Memory(text.as_bytes()), whole)),
        );
        checks.extend(stated.stderr_patterns.iter().map(|pattern| Check::Matches(Channel::Stderr, pattern)));
        Self(checks)
    }

    pub fn of_call(answer: &'a CallAnswer, patterns: &'a [Pattern], rules: &'a CallRules) -> Self {
        let (mut checks, how) = (vec![Check::Ends(answer.ending.as_ref(), rules)], rules.comparison);
        if let Some(Value::Items(_, wanted)) = &answer.arguments_after {
            checks.push(Check::ArgumentsAfter(wanted, how));
        }
        checks.extend(patterns.iter().map(|pattern| Check::Matches(Channel::Printed, pattern)));
        checks.extend(
            answer
                .stdout
                .iter()
                .map(|text| Check::same(Channel::Printed, Data::Memory(text.as_bytes()), how)),
        );
        Self(checks)
    }

    /// The first check that the observation fails.
    pub fn first_mismatch(
        &self,
        seen: &Observation,
        comparer: &mut Comparer,
    ) -> io::Result<Option<Judgment>> {
        self.0.iter().find_map(|check| check.mismatch(seen, comparer).transpose()).transpose()
    }

    pub fn reference(&self) -> Option<&Behaviour<'a>> {
        self.0
            .iter()
            .find_map(|check| if let Check::FilesOfReference(all, _) = check { Some(*all) } else { None })
    }

    /// Whether an exit code other than 0 is for the checks to judge.
    pub fn judges_exit_code(&self) -> bool {
        self.0.iter().any(|check| matches!(check, Check::Exit(_) | Check::ExitOfReference(_)))
    }

    /// A query's output is a table, unless the checker searches it as text.
    pub fn compare_rows(&mut self) {
        for check in &mut self.0 {
            if let Check::Same { channel: Channel::Output(None), content, how, .. } = *check
                && !how.allows_prompts()
            {
                *check = Check::Rows(content, how);
            }
        }
    }

    /// Takes out the comparison of standard output, if no other check needs that output or follows it.
    pub fn take_streamed(&mut self) -> Option<Check<'a>> {
        let is_alone = self.0.iter().filter(|check| !matches!(check, Check::Exit(_))).count() == 1;
        self.0.pop_if(|last| is_alone && matches!(last, Check::Same { channel: Channel::Output(None), .. }))
    }
}

impl<'a> Check<'a> {
    fn same(channel: Channel<'a>, content: Data<'a>, how: Comparison) -> Self {
        Self::Same { channel, content, how, is_literal: false }
    }

    /// The same comparison with other content, if this is the comparison of that channel.
    pub fn on_channel(self, wanted: Channel, content: Data<'a>) -> Option<Self> {
        let Self::Same { channel, how, is_literal, .. } = self else { return None };
        (channel == wanted).then_some(Self::Same { channel, content, how, is_literal })
    }

    pub fn mismatch(&self, seen: &Observation, comparer: &mut Comparer) -> io::Result<Option<Judgment>> {
        let code = if let Exit::Code(code) = seen.outcome.exit { Some(code) } else { None };
        let wrong_exit = |why: String| Judgment::wrong(why).showing(&seen.stdout.start);
        Ok(match *self {
            Self::NoSignalInShell => code.filter(|code| (129..=192).contains(code)).map(|code| {
                let why = format!("the shell exited with code {code}, which reports signal {}", code - 128);
                Ruling::new(Verdict::Re, why).into()
            }),
            Self::Dialog => match &seen.conversation {
                Some(conversation) => conversation.fault.clone().map(Judgment::wrong),
                None => Some(Judgment::wrong("it asked for no input")),
            },
            Self::Exit(wanted) => code.and_then(|code| wanted.why_not(code)).map(wrong_exit),
            Self::ExitOfReference(wanted) => code
                .filter(|&code| code != wanted)
                .map(|code| wrong_exit(format!("exited with code {code}, and the reference with {wanted}"))),
            Self::Matches(channel, pattern) => unmatched(seen, channel, pattern)?,
            Self::Same { channel: Channel::Stderr, .. } if seen.cut_stderr().is_some() => {
                Some(Judgment::wrong("standard error is far longer than was expected"))
            }
            Self::Same { channel, .. } => match content_of(seen, channel) {
                Ok(content) => self.difference_in(&mut content.open()?, comparer)?,
                Err(absent) => Some(*absent),
            },
            Self::Rows(wanted, how) => {
                table::first_difference(&how, &wanted.head(u64::MAX)?, &seen.stdout.bytes()?)?.map(|found| {
                    Judgment {
                        detail: Detail { diff: found.diff, ..Detail::default() },
                        ..Judgment::wrong(found.message)
                    }
                })
            }
            Self::FilesOfReference(reference, how) => unlike_files(reference, how, seen, comparer)?,
            Self::Ends(wanted, rules) => wrong_ending(rules, wanted, seen.value.as_ref()),
            Self::ArgumentsAfter(wanted, how) => wrong_arguments(wanted, &seen.arguments, &how),
        })
    }

    /// For [`Self::Same`], with the channel's bytes as they arrive.
    pub fn difference_in(
        &self,
        bytes: &mut dyn Read,
        comparer: &mut Comparer,
    ) -> io::Result<Option<Judgment>> {
        let Self::Same { channel, content, how, is_literal } = *self else { return Ok(None) };
        let (mut wanted, is_text) = content.open_and_classify()?;
        let how = if is_text || is_literal {
            how
        } else {
            Comparison { spacing: Spacing::Binary, ..Comparison::default() }
        };
        Ok(comparer.first_difference(&how, &mut wanted, bytes)?.map(|found| {
            let message = match channel {
                Channel::Output(_) => found.message,
                Channel::Printed => format!("in what it printed, {}", found.message),
                Channel::Stderr => format!("standard error: {}", found.message),
                Channel::File(name) => format!("{}: {}", shown(name), found.message),
            };
            Judgment {
                detail: Detail { diff: found.diff, hint: found.hint, ..Detail::default() },
                ..Judgment::wrong(message)
            }
        }))
    }
}

fn shown(file: &str) -> String {
    excerpt(file.as_bytes(), 120, 1)
}

/// A channel's bytes, or the judgment on their absence.
pub fn content_of<'s>(seen: &'s Observation, channel: Channel) -> Result<Data<'s>, Box<Judgment>> {
    let name = match channel {
        Channel::Printed if seen.stdout.start.len() as u64 > LONGEST_LITERAL.0 => {
            return Err(Judgment::wrong(format!("it printed more than {LONGEST_LITERAL}")).into());
        }
        Channel::Output(None) | Channel::Printed => return Ok(seen.stdout.data()),
        Channel::Stderr => return Ok(Data::Memory(&seen.stderr)),
        Channel::Output(Some(name)) | Channel::File(name) => name,
    };
    let wrong = |what: &str| Judgment::wrong(format!("{} {what}", shown(name)));
    let mut judgment = match seen.files.get(name) {
        Some(FileState::Written(content)) => return Ok(content.data()),
        Some(FileState::TooLarge(limit)) => {
            Ruling::new(Verdict::Ole, format!("wrote more than {limit} to {}", shown(name))).into()
        }
        Some(FileState::Absent(NotAFile::Unreadable)) => wrong("was left without permission to read it"),
        Some(FileState::Absent(NotAFile::Special)) => {
            wrong("is a link, a folder or a pipe, and not a regular file")
        }
        _ => wrong("was not written"),
    };
    if let Some((other, _)) = seen.files.iter().find(|file| matches!(file.1, FileState::Unread)) {
        judgment.detail.hint = format!("it wrote {}; check the file's name, letter by letter", shown(other));
    }
    Err(judgment.showing(&seen.stdout.start).into())
}

fn unmatched(seen: &Observation, channel: Channel, pattern: &Pattern) -> io::Result<Option<Judgment>> {
    let text = pattern.text();
    if let Some(ends) = seen.cut_stderr().filter(|_| channel == Channel::Stderr) {
        let message = format!("only 8 KiB of each end of standard error is kept, and {text} is in neither");
        return Ok((!ends.iter().any(|end| pattern.is_found_in(end)))
            .then(|| Ruling::new(Verdict::Je, message).into()));
    }
    let content = match content_of(seen, channel) {
        Ok(content) => content.head(u64::MAX)?,
        Err(absent) => return Ok(Some(*absent)),
    };
    Ok((!pattern.is_found_in(&content)).then(|| match channel {
        Channel::Printed => Judgment::wrong(format!("nothing that it printed matches the pattern {text}")),
        Channel::Stderr => Judgment::wrong(format!("nothing in standard error matches the pattern {text}")),
        _ => Judgment::wrong(format!("nothing in the output matches the pattern {text}")).showing(&content),
    }))
}

fn unlike_files(
    reference: &Behaviour,
    how: Comparison,
    seen: &Observation,
    comparer: &mut Comparer,
) -> io::Result<Option<Judgment>> {
    let others = seen.files.keys().filter(|name| !reference.files.contains_key(*name));
    for name in reference.files.keys().chain(others) {
        let fault = match (reference.files.get(name), seen.files.get(name)) {
            (Some(None), Some(FileState::Absent(NotAFile::Missing))) => continue,
            (Some(Some(_)), None | Some(FileState::Absent(NotAFile::Missing))) => {
                "was not written, and the reference writes it"
            }
            (Some(Some(wanted)), _) => {
                match Check::same(Channel::File(name), Data::Memory(wanted), how).mismatch(seen, comparer)? {
                    None => continue,
                    found => return Ok(found),
                }
            }
            (Some(None), _) => "was not removed, and the reference removes it",
            (None, Some(FileState::Absent(NotAFile::Missing))) => "was removed, and the reference keeps it",
            (None, Some(FileState::TooLarge(_))) => {
                return Ok(content_of(seen, Channel::File(name)).err().map(|it| *it));
            }
            (None, _) => "was written, and the reference does not write it",
        };
        return Ok(Some(Judgment::wrong(format!("{} {fault}", shown(name)))));
    }
    Ok(None)
}

/// What a program that only gives this output would be seen to do.
pub fn only_printing(output: Output, streams: &Streams) -> Observation {
    match &streams.output_file {
        Some(name) => Observation {
            files: [(name.clone(), FileState::Written(output))].into(),
            ..Observation::default()
        },
        None => Observation { stdout: output, ..Observation::default() },
    }
}
