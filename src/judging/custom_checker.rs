//! Running a custom checker or interactor, and reading its ruling.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{fmt, io};

use serde::Serialize;

use super::attempt::{Judgment, Test};
use super::machine::{Machine, Worker};
use crate::build::Program;
use crate::checker::protocol::{self, Feedback};
use crate::model::error::{Error, Result};
use crate::model::judging::{CheckerProgram, Protocol};
use crate::model::limits::Limits;
use crate::model::problem::Problem;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::run::{Data, Execution, Executor, Instrument, Observation, Staged, StagedContent};
use crate::text::units::Bytes;
use crate::text::{excerpt, file_name, read_bounded};

const ANSWER: &str = "test.ans";
/// All of a validator's feedback files together.
const MOST_FEEDBACK: Bytes = Bytes::mib(128);

/// A checker, by its name, has read the answer of a test that has none.
#[derive(Debug)]
pub struct MissingAnswer(String);

impl MissingAnswer {
    pub fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Self>())
    }
}

impl fmt::Display for MissingAnswer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fix = "add expected.txt or a .ans file, set the problem's `reference`, or pass --reference";
        write!(f, "no answer, and {} reads one; {fix}", self.0)
    }
}

impl std::error::Error for MissingAnswer {}

/// The error of a run that could not be judged. A missing answer is the user's to mend.
pub fn blame(doing: impl fmt::Display, cause: io::Error) -> Error {
    let blamed = if MissingAnswer::caused(&cause) { Error::Usage } else { Error::Judge };
    blamed(format!("{doing}: {cause}"))
}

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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    gives_values: bool,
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
            // Where an interactor has a checker, that one does.
            gives_values: problem.objective.is_some()
                && problem.judging.programs().first().is_some_and(|it| it.source.path == checker.source.path),
            args: checker.args.clone(),
            limits: problem.jury.limits,
            sought_messages: problem.jury.sought_messages.clone(),
        })
    }

    pub fn check(
        &self,
        executor: &mut Executor,
        test: &Test,
        output: Data,
        carried: &mut PassFiles,
    ) -> io::Result<Judgment> {
        let mut execution = self.execution(test, carried);
        execution.input = output;
        if matches!(self.protocol, Protocol::Testlib { .. }) {
            execution.lay_over(vec![Staged::file("test.out", output)]);
        }
        if test.answer.is_none() {
            // The kernel reports no read of an empty file.
            execution.lay_over(vec![Staged::file(ANSWER, Data::Memory(b"\n"))]);
            execution.instrument = Some(Instrument::Reads(ANSWER));
        }
        let mut seen = executor.observe(&execution)?;
        let accepts = if matches!(self.protocol, Protocol::Testlib { .. }) { 0 } else { 42 };
        let mut needs_answer = !seen.measured.used_files.is_empty();
        // A checker such as `cmp` reads nothing where the sizes differ.
        if test.answer.is_none() && !needs_answer && seen.exit_code(&self.limits) != Ok(accepts) {
            execution.lay_over(vec![Staged::file(ANSWER, output)]);
            let first = std::mem::replace(&mut seen, executor.observe(&execution)?);
            needs_answer = !seen.measured.used_files.is_empty() || seen.outcome.exit != first.outcome.exit;
        }
        if needs_answer {
            return Err(io::Error::other(MissingAnswer(self.name.clone())));
        }
        self.read_ruling(executor, test, &seen, carried)
    }

    /// With the test's files where a checker or interactor expects them.
    pub fn execution<'a>(&'a self, test: &Test<'a>, carried: &'a PassFiles) -> Execution<'a> {
        let files = match self.protocol {
            Protocol::Testlib { .. } => ["test.in", "test.out", ANSWER],
            Protocol::Kattis { .. } => ["test.in", ANSWER, "feedback/"],
        };
        let arguments = [&files.map(String::from)[..], &self.args, &test.options.jury.checker_args].concat();
        let mut files = vec![
            Staged::file("test.in", test.input),
            Staged::file(ANSWER, test.answer_or_empty()),
            Staged::new("feedback", StagedContent::Folder),
        ];
        files.extend(
            carried
                .feedback
                .iter()
                .map(|(name, bytes)| Staged::file(format!("feedback/{name}"), Data::Memory(bytes))),
        );
        let mut execution = self.program.execution(self.program.job(self.limits, &arguments));
        execution.lay_over(files);
        Execution { keeps: 0, ..execution }
    }

    /// The ruling of a checker or interactor that has ended, with what it said for staff.
    pub fn read_ruling(
        &self,
        executor: &Executor,
        test: &Test,
        seen: &Observation,
        carried: &mut PassFiles,
    ) -> io::Result<Judgment> {
        let mut for_staff = String::new();
        let mut ruling = match (seen.exit_code(&self.limits), self.protocol) {
            (Err(fault), _) => Ruling::new(Verdict::Je, seen.with_stderr(fault)),
            (Ok(code), Protocol::Testlib { .. }) if self.gives_values => {
                protocol::with_value(code, &seen.stderr, None)
            }
            (Ok(code), Protocol::Testlib { full_points }) => {
                protocol::testlib(code, &seen.stderr, full_points)
            }
            (Ok(code), Protocol::Kattis { scores }) => {
                *carried = PassFiles::default();
                let (scratch, mut room) = (executor.folder()?, MOST_FEEDBACK);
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
                let scores = test.options.jury.scores.unwrap_or(scores);
                let team_message = carried.file("teammessage.txt").unwrap_or_default();
                let feedback = Feedback {
                    team_message,
                    score: carried.file("score.txt"),
                    multiplier: carried.file("score_multiplier.txt"),
                };
                match (code, &carried.next_input) {
                    (42, Some(_)) => Ruling::accepted(),
                    (43, Some(_)) => Ruling::new(Verdict::Je, "wrote nextpass.in for a rejected output"),
                    _ if self.gives_values => protocol::with_value(code, &seen.stderr, Some(&feedback)),
                    _ => protocol::kattis(code, &seen.stderr, &feedback, scores),
                }
            }
        };
        if ruling.verdict == Verdict::Je {
            ruling.message = format!("{}: {}", self.name, ruling.message.trim_end_matches([':', ' ']));
        }
        Ok(Judgment { ruling, detail: Detail { checker: for_staff, ..Detail::default() } })
    }

    /// The start of a judge message, and whatever an expectation looks for in the rest.
    fn judge_message(&self, whole: &[u8]) -> String {
        let start = excerpt(whole, 2000, 20);
        let later = self.sought_messages.iter().filter(|sought| {
            !start.contains(*sought) && memchr::memmem::find(whole, sought.as_bytes()).is_some()
        });
        later.fold(start.clone(), |message, sought| format!("{message}\n{sought}"))
    }
}
