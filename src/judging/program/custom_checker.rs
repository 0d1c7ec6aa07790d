//! Running a custom checker or interactor, and reading its ruling.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::build::Program;
use crate::checker::protocol;
use crate::checker::protocol::Feedback;
use crate::judging::attempt::Test;
use crate::judging::machine::{Machine, Worker};
use crate::model::error::Result;
use crate::model::judging::{CheckerProgram, Protocol};
use crate::model::limits::Limits;
use crate::model::problem::Problem;
use crate::model::verdict::{Ruling, Verdict};
use crate::sandbox::{Finished, Job, Sandbox};
use crate::scoring::exit_code_or_fault;
use crate::text::units::Bytes;
use crate::text::{excerpt, file_name, read_bounded};

/// All of a validator's feedback files together.
const MOST_FEEDBACK: Bytes = Bytes::mib(128);

/// What one pass of a Kattis validator leaves for the next.
#[derive(Default)]
pub struct PassFiles {
    feedback: Vec<(String, Vec<u8>)>,
    pub next_input: Option<Vec<u8>>,
}

impl PassFiles {
    fn file(&self, name: &str) -> Option<Vec<u8>> {
        self.feedback.iter().find(|file| file.0 == name).map(|file| file.1.clone())
    }
}

#[derive(Serialize)]
pub struct CustomChecker {
    name: String,
    program: Arc<Program>,
    pub protocol: Protocol,
    args: Vec<String>,
    pub limits: Limits,
    /// What some solution expects it to say.
    sought_messages: BTreeSet<String>,
}

impl CustomChecker {
    pub fn build(
        machine: &Machine,
        worker: &mut Worker,
        problem: &Problem,
        checker: &CheckerProgram,
    ) -> Result<Self> {
        Ok(Self {
            name: file_name(&checker.source.path),
            program: machine.build_helper(worker, &checker.source, problem.compile_limits)?,
            protocol: checker.protocol,
            args: checker.args.clone(),
            limits: problem.helper_limits,
            sought_messages: problem.sought_messages.clone(),
        })
    }

    /// Its ruling on an output that is already there, and what it said for staff.
    pub fn check(
        &self,
        worker: &mut Worker,
        test: &Test,
        mut output: &File,
        carried: &mut PassFiles,
    ) -> io::Result<(Ruling, String)> {
        output.rewind()?;
        let job = self.stage(worker, test, Some(output), carried)?;
        output.rewind()?;
        let finished = worker.checker_sandbox.start(&job, output.as_fd())?.finish()?;
        self.read_ruling(&worker.checker_sandbox, test, &finished, carried)
    }

    /// Puts the test's files where a checker or interactor expects them, and returns its job.
    /// A testlib checker reads `output`; a testlib interactor writes it.
    pub fn stage(
        &self,
        worker: &mut Worker,

        test: &Test,
        output: Option<&File>,
        carried: &PassFiles,
    ) -> io::Result<Job> {
        let mut arguments = match self.protocol {
            Protocol::Testlib { .. } => ["test.in", "test.out", "test.ans"],
            Protocol::Kattis { .. } => ["test.in", "test.ans", "feedback/"],
        }
        .map(String::from)
        .to_vec();
        arguments.extend(self.args.iter().chain(&test.options.checker_args).cloned());

        let job = self.program.job(self.limits, &arguments).ignoring_cpu_waits();
        let output = output.filter(|_| matches!(self.protocol, Protocol::Testlib { .. }));
        let kept: u64 = carried.feedback.iter().map(|file| file.1.len() as u64 + 4096).sum();
        let size = test.input.size_at_most()?
            + test.answer.size_at_most()?
            + output.map_or(Ok(0), |file| file.metadata().map(|file| file.len()))?;
        let scratch = self.program.stage(&mut worker.checker_sandbox, &job, size + kept)?;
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
    pub fn read_ruling(
        &self,
        sandbox: &Sandbox,

        test: &Test,
        finished: &Finished,
        carried: &mut PassFiles,
    ) -> io::Result<(Ruling, String)> {
        let mut for_staff = String::new();
        let mut ruling = match (exit_code_or_fault(&self.limits, &finished.outcome), self.protocol) {
            (Err(fault), _) => Ruling::new(
                Verdict::Je,
                format!("{fault}\n{}", excerpt(&finished.stderr, 2000, 20)).trim_end(),
            ),
            (Ok(code), Protocol::Testlib { full_points }) => {
                protocol::testlib(code, &finished.stderr, full_points)
            }
            (Ok(code), Protocol::Kattis { scores }) => {
                *carried = PassFiles::default();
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
            ruling.message = format!("{}: {}", self.name, ruling.message.trim_end_matches([':', ' ']));
        }
        Ok((ruling, for_staff))
    }

    /// Its start, and whatever an expectation looks for in the rest.
    fn judge_message(&self, whole: &[u8]) -> String {
        let start = excerpt(whole, 2000, 20);
        let later = self.sought_messages.iter().filter(|sought| {
            !start.contains(*sought) && memchr::memmem::find(whole, sought.as_bytes()).is_some()
        });
        later.fold(start.clone(), |message, sought| format!("{message}\n{sought}"))
    }
}
