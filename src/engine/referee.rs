//! Asking a custom checker or interactor for its word.

use std::fs::File;
use std::io::{
    Read, Seek, {self},
};
use std::os::fd::AsFd;
use std::path::Path;

use super::attempt::{Attempt, Candidate, Keeping, Test};
use super::jury::{Jury, Member, spool};
use super::pool::Worker;
use crate::checker::protocol::{
    Feedback, {self},
};
use crate::model::problem::{CheckerProgram, Protocol};
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{Finished, Job, Sandbox};
use crate::scoring::exit_code_or_fault;
use crate::text::units::Bytes;
use crate::text::{excerpt, file_name, read_bounded};

/// All of a validator's feedback files together.
const MOST_FEEDBACK: Bytes = Bytes::mib(128);

/// What one pass of a Kattis validator leaves for the next.
#[derive(Default)]
pub struct Carried {
    feedback: Vec<(String, Vec<u8>)>,
    pub next_input: Option<Vec<u8>>,
}

impl Carried {
    fn file(&self, name: &str) -> Option<Vec<u8>> {
        self.feedback.iter().find(|file| file.0 == name).map(|file| file.1.clone())
    }
}

impl Jury<'_> {
    /// Puts the test's files where a checker or interactor expects them, and returns its job.
    /// A testlib checker reads `output`; a testlib interactor writes it.
    pub(super) fn brief(
        &self,
        worker: &mut Worker,
        seat: &(&CheckerProgram, Member),
        test: &Test,
        output: Option<&File>,
        carried: &Carried,
    ) -> io::Result<Job> {
        let mut arguments = match seat.0.protocol {
            Protocol::Testlib { .. } => ["test.in", "test.out", "test.ans"],
            Protocol::Kattis { .. } => ["test.in", "test.ans", "feedback/"],
        }
        .map(String::from)
        .to_vec();
        arguments.extend(seat.0.args.iter().chain(&test.options.checker_args).cloned());
        let program = self.program(&seat.1, worker).map_err(io::Error::other)?;
        let job = program.job(self.problem.helper_limits, &arguments).patient();
        let output = output.filter(|_| matches!(seat.0.protocol, Protocol::Testlib { .. }));
        let kept: u64 = carried.feedback.iter().map(|file| file.1.len() as u64 + 4096).sum();
        let size = test.input.size_at_most()?
            + test.answer.size_at_most()?
            + output.map_or(Ok(0), |file| file.metadata().map(|file| file.len()))?;
        let scratch = program.stage(&mut worker.checker_sandbox, &job, size + kept)?;
        scratch.write("test.in", test.input.open()?)?;
        scratch.write("test.ans", test.answer.open()?)?;
        output.into_iter().try_for_each(|output| scratch.write("test.out", output))?;
        scratch.make_folder(Path::new("feedback"))?;
        carried
            .feedback
            .iter()
            .try_for_each(|(name, bytes)| scratch.write(&format!("feedback/{name}"), &bytes[..]))?;
        Ok(job)
    }

    /// Reads the ruling of a checker or interactor that has ended. Also returns what it said for staff.
    pub(super) fn debrief(
        &self,
        sandbox: &Sandbox,
        program: &CheckerProgram,
        test: &Test,
        finished: &Finished,
        carried: &mut Carried,
    ) -> io::Result<(Ruling, String)> {
        let mut for_staff = String::new();
        let mut ruling =
            match (exit_code_or_fault(&self.problem.helper_limits, &finished.outcome), program.protocol) {
                (Err(fault), _) => Ruling::new(
                    Verdict::Je,
                    format!("{fault}\n{}", excerpt(&finished.stderr, 2000, 20)).trim_end(),
                ),
                (Ok(code), Protocol::Testlib { full_points }) => {
                    protocol::testlib(code, &finished.stderr, full_points)
                }
                (Ok(code), Protocol::Kattis { scores }) => {
                    *carried = Carried::default();
                    let (scratch, mut room) = (sandbox.scratch()?, MOST_FEEDBACK);
                    for (name, path) in scratch.files("feedback") {
                        let bytes = read_bounded(&path, room)
                            .map_err(|cause| io::Error::other(format!("the validator's {name}: {cause}")))?;
                        room.0 -= bytes.len() as u64;
                        if name == "nextpass.in" {
                            carried.next_input = Some(bytes)
                        } else {
                            carried.feedback.push((name, bytes))
                        }
                    }
                    for_staff = self.judge_message(&carried.file("judgemessage.txt").unwrap_or_default());
                    let scores = test.options.scores.unwrap_or(scores);
                    let team_message = carried.file("teammessage.txt").unwrap_or_default();
                    let feedback = Feedback {
                        team_message,
                        score: carried.file("score.txt"),
                        multiplier: carried.file("score_multiplier.txt"),
                    };
                    match (code, &carried.next_input) {
                        (42, Some(_)) => Ruling::accepted(),
                        (43, Some(_)) => Ruling::new(Verdict::Je, "wrote nextpass.in for a rejected output"),
                        _ => protocol::kattis(code, &finished.stderr, &feedback, scores),
                    }
                }
            };
        if ruling.verdict == Verdict::Je {
            ruling.message = format!(
                "{}: {}",
                file_name(&program.source.path),
                ruling.message.trim_end_matches([':', ' '])
            );
        }
        Ok((ruling, for_staff))
    }

    /// Its start, and whatever an expectation looks for in the rest.
    fn judge_message(&self, whole: &[u8]) -> String {
        let start = excerpt(whole, 2000, 20);
        let later = self.problem.sought_messages.iter().filter(|sought| {
            !start.contains(*sought) && memchr::memmem::find(whole, sought.as_bytes()).is_some()
        });
        later.fold(start.clone(), |message, sought| format!("{message}\n{sought}"))
    }

    /// The word of the problem's checkers on a stored output. All must accept.
    pub(super) fn refer(
        &self,
        worker: &mut Worker,
        test: &Test,
        mut output: &File,
        carried: &mut Carried,
    ) -> io::Result<(Ruling, String)> {
        let mut word = (Ruling::accepted(), String::new());
        for seat in &self.checkers {
            output.rewind()?;
            let job = self.brief(worker, seat, test, Some(output), carried)?;
            output.rewind()?;
            let finished = worker.checker_sandbox.start(&job, output.as_fd())?.finish()?;
            word = self.debrief(&worker.checker_sandbox, seat.0, test, &finished, carried)?;
            if word.0.verdict != Verdict::Ac {
                break;
            }
        }
        Ok(word)
    }

    pub(super) fn run_and_refer(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        (job, input): (&Job, File),
        carried: &mut Carried,
    ) -> io::Result<Attempt> {
        let mut run = worker.sandbox.start(job, input.as_fd())?;
        let (mut stored, mut output) =
            (spool().map_err(io::Error::other)?, Keeping::new(&mut run, test.keep));
        io::copy(&mut output, &mut stored)?;
        let output = output.kept;
        let finished = run.finish()?;
        let unchecked = Attempt::new(who, &finished, Ruling::accepted(), Detail::default(), Vec::new());
        if unchecked.ruling.verdict != Verdict::Ac {
            return Ok(unchecked);
        }
        let (ruling, checker) = self.refer(worker, test, &stored, carried)?;
        let diff = excerpt(&output, 400, 6).lines().flat_map(|line| ["+", line, "\n"]).collect();
        Ok(Attempt::new(who, &finished, ruling, Detail { checker, diff, ..Detail::default() }, output))
    }

    /// How the problem's checker, of whatever kind, rules on an output that is already there.
    pub fn rule_on(
        &self,
        worker: &mut Worker,
        test: &Test,
        mut output: &mut dyn Read,
    ) -> io::Result<(Ruling, String)> {
        if self.checkers.is_empty() {
            let found = worker.comparer.first_difference(
                &self.comparison(test.options),
                &mut test.answer.open()?,
                output,
            )?;
            return Ok((
                found.map_or(Ruling::accepted(), |found| Ruling::new(Verdict::Wa, found.message)),
                String::new(),
            ));
        }
        let mut stored = spool().map_err(io::Error::other)?;
        io::copy(&mut output, &mut stored)?;
        self.refer(worker, test, &stored, &mut Carried::default())
    }
}
