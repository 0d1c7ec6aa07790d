//! One run of one solution on one test, with its ruling and the reasons.

use std::io::{
    Read, {self},
};
use std::os::fd::AsFd;

use super::jury::Jury;
use super::pool::Worker;
use super::referee::Carried;
use crate::build::Program;
use crate::checker::Data;
use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::model::problem::CaseOptions;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{Finished, Job, Sandbox};
use crate::scoring::decide;
use crate::text::excerpt;

/// Lines of an optimal plan that are still worth reading.
const SHORT_PLAN: usize = 24;

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub program: &'a Program,
    pub limits: Limits,
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub input: Data<'a>,
    pub answer: Data<'a>,
    pub options: &'a CaseOptions,
    /// How much of the output to keep.
    pub keep: usize,
}

pub struct Attempt {
    pub ruling: Ruling,
    pub outcome: Outcome,
    pub detail: Detail,
    /// The start of the output.
    pub output: Vec<u8>,
    pub reruns: u8,
}

impl Attempt {
    /// `checker` is the checker's word on the output.
    pub(super) fn new(
        who: Candidate,
        finished: &Finished,
        checker: Ruling,
        mut detail: Detail,
        output: Vec<u8>,
    ) -> Self {
        let output_is_right = checker.verdict == Verdict::Ac && !output.is_empty();
        let ruling =
            decide(&who.limits, &finished.outcome, who.program.ran_out_of_heap(&finished.stderr), checker);
        if ruling.verdict != Verdict::Wa {
            (detail.diff, detail.hint) = Default::default();
        }
        if ruling.verdict.is_failure() {
            detail.stderr = ends_of(&finished.stderr);
            let said = |text: &str| detail.stderr.contains(text);
            let hint = match ruling.verdict {
                Verdict::Wa | Verdict::Re
                    if finished.outcome.usage.output.0 == 0 && who.program.opens_a_file =>
                {
                    "the source opens a file; read standard input and print to standard output instead"
                }
                Verdict::Re if said("RecursionError") => {
                    "Python stops at 1,000 nested calls; raise that with sys.setrecursionlimit"
                }
                Verdict::Re if said("bad_alloc") || said("MemoryError") => {
                    "it asked for more memory at once than the machine has"
                }
                Verdict::Re
                    if output_is_right
                        && matches!(finished.outcome.exit, Exit::Code(_))
                        && detail.stderr.is_empty() =>
                {
                    "a program must exit with code 0"
                }
                _ => "",
            };
            if !hint.is_empty() {
                detail.hint = hint.into();
            }
        }
        Self { ruling, outcome: finished.outcome, detail, output, reruns: 0 }
    }

    pub(super) fn met_the_wall(&self) -> bool {
        self.ruling.verdict == Verdict::Tle && self.outcome.exit == Exit::Stopped(Stop::Wall)
    }
}

fn input_excerpt(input: &[u8]) -> String {
    excerpt(input, 600, 16)
        .lines()
        .map(|line| excerpt(line.as_bytes(), 120, 1))
        .collect::<Vec<_>>()
        .join("\n")
}

/// A stack trace says most at one end or the other, depending on the language.
fn ends_of(stderr: &[u8]) -> String {
    let stderr = stderr.trim_ascii();
    let lines: Vec<&[u8]> = stderr.split(|&byte| byte == b'\n').collect();
    let short = |line: &&[u8]| excerpt(line, 160, 1);
    match lines.len() {
        ..=9 => lines.iter().map(short).collect::<Vec<_>>(),
        count => lines[..5]
            .iter()
            .map(short)
            .chain(["…".into()])
            .chain(lines[count - 3..].iter().map(short))
            .collect(),
    }
    .join("\n")
}

/// Keeps the start of what is read through it.
pub(super) struct Keeping<R> {
    source: R,
    pub kept: Vec<u8>,
    most: usize,
}

impl<R> Keeping<R> {
    pub fn new(source: R, most: usize) -> Self {
        Self { source, kept: Vec::new(), most }
    }
}

impl<R: Read> Read for Keeping<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.kept.extend(&buffer[..count.min(self.most - self.kept.len())]);
        Ok(count)
    }
}

/// The solution's job, with the case's own files in its folder.
pub(super) fn stage_solution(
    sandbox: &mut Sandbox,
    who: Candidate,
    test: &Test,
    patient: bool,
) -> io::Result<Job> {
    let mut job = who.program.job(who.limits, &test.options.solution_args);
    (job.cpu_cutoff, job.patient) = (who.limits.cpu_cutoff(), patient);
    who.program.stage_with(sandbox, &job, &test.options.files)?;
    Ok(job)
}

impl Jury<'_> {
    /// Every pass of one test. An error is the judge's own.
    pub(super) fn attempt(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        patient: bool,
    ) -> io::Result<Attempt> {
        let mut carried = Carried::default();
        let mut attempt = self.pass(worker, who, test, patient, &mut carried)?;
        for pass in 2.. {
            let Some(input) = carried.next_input.take().filter(|_| attempt.ruling.verdict == Verdict::Ac)
            else {
                break;
            };
            if pass > self.problem.passes {
                attempt.ruling = Ruling::new(
                    Verdict::Je,
                    format!(
                        "the validator asked for pass {pass}, and the problem allows {}",
                        self.problem.passes
                    ),
                );
                break;
            }
            let earlier = attempt.outcome.usage;
            attempt = self.pass(
                worker,
                who,
                &Test { input: Data::Memory(&input), ..*test },
                patient,
                &mut carried,
            )?;
            let usage = &mut attempt.outcome.usage;
            (usage.cpu, usage.memory) = (usage.cpu.max(earlier.cpu), usage.memory.max(earlier.memory));
        }
        if attempt.ruling.verdict.is_failure() && self.interactor.is_none() {
            attempt.detail.input = input_excerpt(&test.input.head(2048)?);
            attempt.detail.plan = self.plan(test.input, SHORT_PLAN).unwrap_or_default();
        }
        Ok(attempt)
    }

    fn pass(
        &self,
        worker: &mut Worker,
        who: Candidate,
        test: &Test,
        patient: bool,
        carried: &mut Carried,
    ) -> io::Result<Attempt> {
        if self.interactor.is_some() {
            return self.converse(worker, who, test, patient, carried);
        }
        let job = stage_solution(&mut worker.sandbox, who, test, patient)?;
        let input = test.input.sealed(worker.comparer.spare())?;
        if !self.checkers.is_empty() {
            return self.run_and_refer(worker, who, test, (&job, input), carried);
        }
        let mut run = worker.sandbox.start(&job, input.as_fd())?;
        // The program now runs while the judge does its own share of the work.
        drop(input);
        let mut output = Keeping::new(&mut run, test.keep);
        let compared = test.answer.open().and_then(|mut answer| {
            worker.comparer.first_difference(&self.comparison(test.options), &mut answer, &mut output)
        });
        let (checker, detail) = match compared? {
            None => (Ruling::accepted(), Detail::default()),
            Some(found) => {
                io::copy(&mut (&mut output).take(test.keep as u64), &mut io::sink())?;
                (
                    Ruling::new(Verdict::Wa, found.message),
                    Detail { diff: found.diff, hint: found.hint.into(), ..Detail::default() },
                )
            }
        };
        let output = output.kept;
        Ok(Attempt::new(who, &run.finish()?, checker, detail, output))
    }
}
