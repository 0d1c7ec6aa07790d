//! One run of one solution on one test, with its ruling and the reasons.

use serde::Serialize;

use super::diagnosis::{diagnose, failed_to_load};
use crate::build::Program;
use crate::checker::as_added_lines;
use crate::model::case::{Case, CaseOptions, Raw};
use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::model::problem::Problem;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::Detail;
use crate::run::{Data, Execution, Instrument, Measured, Observation, Servers, Staged, WarmOption};
use crate::scoring::decide;
use crate::text::excerpt;

/// A built solution, and the terms on which it runs.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub program: &'a Program,
    pub limits: Limits,
    /// Its time is in doubt or of no interest, so waiting for a CPU does not count against it.
    pub ignores_cpu_waits: bool,
    pub(super) instrument: Option<Instrument<'a>>,
    /// Where it may run warm: what makes its server, and the number of its cases.
    pub(super) servers: Option<(&'a dyn Servers, usize)>,
}

impl<'a> Candidate<'a> {
    pub fn new(program: &'a Program, limits: Limits) -> Self {
        Self { program, limits, ignores_cpu_waits: false, instrument: None, servers: None }
    }

    pub fn ignoring_cpu_waits(self) -> Self {
        Self { ignores_cpu_waits: true, ..self }
    }

    pub(super) fn execution(&self, arguments: &[String]) -> Execution<'a> {
        let mut job = self.program.job(self.limits, arguments);
        (job.cpu_cutoff, job.ignores_cpu_waits, job.is_solution) =
            (self.limits.cpu_cutoff(), self.ignores_cpu_waits, true);
        let warm = self.program.warm.as_ref().zip(self.servers).map(|(warmth, (servers, runs))| WarmOption {
            warmth,
            servers,
            job: self.program.job(self.limits, &[]),
            runs,
        });
        Execution { instrument: self.instrument, warm, ..self.program.execution(job) }
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Test<'a> {
    pub input: Data<'a>,
    pub answer: Option<Data<'a>>,
    pub options: &'a CaseOptions,
    /// How much of the output to keep.
    pub keep: usize,
}

impl<'a> Test<'a> {
    pub fn of_input(input: Data<'a>, options: &'a CaseOptions) -> Self {
        Self { input, answer: None, options, keep: 512 }
    }

    pub fn of_case(problem: &Problem, case: &'a Case, computed: Option<Data<'a>>) -> Self {
        let raw = case.is_raw(problem.data.raw);
        let answer = case.answer.as_ref().map(|answer| Data::of(answer, raw)).or(computed);
        Self { answer, ..Self::of_input(Data::of(&case.input, raw), &case.options) }
    }

    pub fn answer_or_empty(&self) -> Data<'a> {
        self.answer.unwrap_or(Data::Memory(&[]))
    }

    /// What it puts in the working folder.
    pub fn files(&self) -> Vec<Staged<'a>> {
        let (files, raw) = (&self.options.files, self.options.raw != Raw::Nothing);
        files.iter().map(|file| Staged::file(&file.name, Data::file(&file.path, raw))).collect()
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
    pub measured: Measured,
}

impl Attempt {
    /// `judgment` is of what the run did, and stands only if the run ended well.
    pub(super) fn new(who: Candidate, seen: &mut Observation, judgment: Judgment) -> Self {
        let Judgment { ruling, mut detail } = judgment;
        let unprepared =
            (who.program.language.hints.setup_fault)(&seen.stderr).map(|why| Ruling::new(Verdict::Je, why));
        let ruling =
            unprepared.or_else(|| failed_to_load(who.program, &who.limits, &seen.outcome)).unwrap_or_else(
                || decide(&who.limits, &seen.outcome, who.program.ran_out_of_heap(&seen.stderr), ruling),
            );
        if ruling.verdict != Verdict::Wa {
            (detail.diff, detail.hint) = Default::default();
        }
        if ruling.verdict.is_failure() {
            diagnose(who.program, seen, ruling.verdict, &mut detail);
        }
        let (outcome, warm, measured) = (seen.outcome, seen.was_warm, std::mem::take(&mut seen.measured));
        Self { ruling, outcome, detail, output: Vec::new(), reruns: 0, warm, measured }
    }

    pub fn accepted(outcome: Outcome) -> Self {
        let (detail, output, reruns, warm, measured) = Default::default();
        Self { ruling: Ruling::accepted(), outcome, detail, output, reruns, warm, measured }
    }

    pub fn hit_wall_limit(&self) -> bool {
        self.ruling.verdict == Verdict::Tle && self.outcome.exit == Exit::Stopped(Stop::Wall)
    }
}

pub fn input_excerpt(input: &[u8]) -> String {
    Vec::from_iter(excerpt(input, 600, 16).lines().map(|line| excerpt(line.as_bytes(), 120, 1))).join("\n")
}

pub struct Judgment {
    pub ruling: Ruling,
    pub detail: Detail,
}

impl From<Ruling> for Judgment {
    fn from(ruling: Ruling) -> Self {
        Self { ruling, detail: Detail::default() }
    }
}

impl Judgment {
    pub fn wrong(message: impl Into<String>) -> Self {
        Ruling::new(Verdict::Wa, message).into()
    }

    pub fn showing(mut self, output: &[u8]) -> Self {
        self.detail.diff = as_added_lines(output, 400, 6);
        self
    }
}
