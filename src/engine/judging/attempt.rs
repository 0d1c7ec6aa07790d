//! One run of one solution on one test, with its ruling and the reasons.

use std::fs::File;
use std::io::{self, Read};

use serde::Serialize;

use super::diagnosis::{diagnose, failed_to_load};
use crate::build::Program;
use crate::checker::Data;
use crate::model::case::{Case, CaseOptions};
use crate::model::error::{Blame, Result};
use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::model::problem::Problem;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::sandbox::{Finished, Job, Sandbox};
use crate::scoring::decide;
use crate::text::excerpt;

/// `P` is the built program, or before the build its key.
#[derive(Clone, Copy, Serialize)]
pub struct Candidate<P> {
    pub program: P,
    pub limits: Limits,
    #[serde(skip)]
    pub circumstances: Circumstances,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Circumstances {
    /// Among other runs, which may keep it waiting.
    Crowded,
    /// Its time is in doubt or of no interest, so waiting for a CPU does not count against it.
    Patient,
}

impl<P> Candidate<P> {
    pub fn new(program: P, limits: Limits) -> Self {
        Self { program, limits, circumstances: Circumstances::Crowded }
    }

    pub fn ignoring_cpu_waits(self) -> Self {
        Self { circumstances: Circumstances::Patient, ..self }
    }

    pub fn is_patient(&self) -> bool {
        self.circumstances == Circumstances::Patient
    }
}

impl Candidate<&Program> {
    pub fn job(&self, options: &CaseOptions) -> Job {
        let mut job = self.program.job(self.limits, &options.solution_args);
        (job.cpu_cutoff, job.ignores_cpu_waits, job.is_solution) =
            (self.limits.cpu_cutoff(), self.is_patient(), true);
        job
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Test<'a> {
    pub input: Data<'a>,
    pub answer: Data<'a>,
    pub options: &'a CaseOptions,
    /// How much of the output to keep.
    pub keep: usize,
}

impl<'a> Test<'a> {
    pub fn of_case(problem: &Problem, case: &'a Case, computed: Option<Data<'a>>) -> Self {
        let raw = case.is_raw(problem.raw);
        let given = case.answer.as_ref().map(|answer| Data::of(answer, raw));
        let answer = given.or(computed).unwrap_or(Data::Memory(&[]));
        Self { input: Data::of(&case.input, raw), answer, options: &case.options, keep: 512 }
    }
}

pub struct Attempt {
    pub ruling: Ruling,
    pub outcome: Outcome,
    pub detail: Detail,
    /// The start of the output.
    pub output: Vec<u8>,
    pub reruns: u8,
    pub warm: bool,
}

impl Attempt {
    /// `checker` is the checker's word on the output.
    pub fn new(
        who: Candidate<&Program>,
        finished: &Finished,
        checker: Ruling,
        mut detail: Detail,
        output: Vec<u8>,
    ) -> Self {
        let output_is_right = checker.verdict == Verdict::Ac && !output.is_empty();
        let unprepared = (who.program.language.hints.setup_fault)(&finished.stderr)
            .map(|why| Ruling::new(Verdict::Je, why));
        let ruling = unprepared
            .or_else(|| failed_to_load(who.program, &who.limits, &finished.outcome))
            .unwrap_or_else(|| {
                decide(&who.limits, &finished.outcome, who.program.ran_out_of_heap(&finished.stderr), checker)
            });
        if ruling.verdict != Verdict::Wa {
            (detail.diff, detail.hint) = Default::default();
        }
        if ruling.verdict.is_failure() {
            diagnose(who.program, finished, ruling.verdict, output_is_right, &mut detail);
        }
        Self { ruling, outcome: finished.outcome, detail, output, reruns: 0, warm: false }
    }

    pub fn hit_wall_limit(&self) -> bool {
        self.ruling.verdict == Verdict::Tle && self.outcome.exit == Exit::Stopped(Stop::Wall)
    }
}

pub fn input_excerpt(input: &[u8]) -> String {
    excerpt(input, 600, 16)
        .lines()
        .map(|line| excerpt(line.as_bytes(), 120, 1))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Keeps the start of what is read through it.
pub struct KeepStart<R> {
    source: R,
    pub kept: Vec<u8>,
    most: usize,
}

impl<R> KeepStart<R> {
    pub fn new(source: R, most: usize) -> Self {
        Self { source, kept: Vec::new(), most }
    }
}

impl<R: Read> Read for KeepStart<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.kept.extend(&buffer[..count.min(self.most - self.kept.len())]);
        Ok(count)
    }
}

/// The solution's job, with the case's own files in its folder.
pub fn stage_solution(sandbox: &mut Sandbox, who: Candidate<&Program>, test: &Test) -> io::Result<Job> {
    let job = who.job(test.options);

    who.program.stage_with(sandbox, &job, &test.options.files)?;
    Ok(job)
}

/// A nameless file for a program's output, which may be too large for the judge's own memory.
pub fn memory_file() -> Result<File> {
    rustix::fs::memfd_create("output", rustix::fs::MemfdFlags::CLOEXEC)
        .map(File::from)
        .or_judge("making a temporary file")
}
