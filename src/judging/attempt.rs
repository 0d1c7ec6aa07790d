//! One run of one solution on one test, with its ruling and the reasons.

use serde::Serialize;

use crate::build::{Program, own_words};
use crate::checker::as_added_lines;
use crate::lang;
use crate::lang::traits::hints::{MISSING_MODULE, NO_SUCH_FILE};
use crate::model::case::{Case, CaseOptions, Raw};
use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::model::problem::Problem;
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::{CaseResult, Detail};
use crate::results::missing_modules::missing_module;
use crate::run::{
    Data, Execution, Instrument, Measured, Observation, Servers, Staged, StagedContent, WarmOption,
};
use crate::sandbox::Snapshot;
use crate::scoring::decide;
use crate::text::excerpt;

/// Whether a solution's runs may be warm.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Cold,
    /// A failure in a shared process is run again cold at once.
    Warm,
    /// The caller sees to such failures.
    WarmUnconfirmed,
}

/// A built solution, and the terms on which it runs.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub program: &'a Program,
    pub limits: Limits,
    /// Its time is in doubt or of no interest, so waiting for a CPU does not count against it.
    pub ignores_cpu_waits: bool,
    pub start: Start,
    pub(super) is_redirected: bool,
    pub(super) instrument: Option<Instrument<'a>>,
    /// Where it may run warm: what makes its server, and the number of its cases.
    pub(super) servers: Option<(&'a dyn Servers, usize)>,
}

impl<'a> Candidate<'a> {
    pub fn new(program: &'a Program, limits: Limits) -> Self {
        Self {
            program,
            limits,
            ignores_cpu_waits: false,
            start: Start::Warm,
            is_redirected: false,
            instrument: None,
            servers: None,
        }
    }

    pub fn starting(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Whether such a result may come from sharing a process with other runs, and not from the solution.
    pub fn may_be_wronged(&self, is_warm: bool, verdict: Verdict) -> bool {
        is_warm && verdict.is_failure() && self.program.language.fast_start.shares_a_process
    }

    pub fn ignoring_cpu_waits(self) -> Self {
        Self { ignores_cpu_waits: true, ..self }
    }

    pub(super) fn execution(&self, arguments: &[String]) -> Execution<'a> {
        let mut job = self.program.job(self.limits, arguments);
        (job.cpu_cutoff, job.ignores_cpu_waits, job.is_solution) =
            (self.limits.cpu_cutoff(), self.ignores_cpu_waits, true);
        job.is_redirected = self.is_redirected;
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
    #[serde(skip)]
    pub step: Option<StepPlace<'a>>,
}

/// Where a test stands among its case's steps.
#[derive(Clone, Copy)]
pub struct StepPlace<'a> {
    /// `None` for the first.
    pub folder: Option<&'a Snapshot>,
    pub is_last: bool,
}

impl<'a> Test<'a> {
    pub fn of_input(input: Data<'a>, options: &'a CaseOptions) -> Self {
        Self { input, answer: None, options, keep: 512, step: None }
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
        let folders = self.options.folders.iter().map(|name| Staged::new(name, StagedContent::Folder));
        folders
            .chain(files.iter().map(|file| Staged::file(&file.name, Data::file(&file.path, raw))))
            .collect()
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

const SMALLER_GLOBALS: &str = "make the global arrays smaller; int a[100000][100000], for one, takes 40 GB";
const OPENS_A_FILE: &str =
    "the source opens a file; read standard input and print to standard output instead";
const ENDLESS_PRINTING: &str = "so much output usually comes from an endless loop; check that each loop ends, also at the end of the input";
/// Lines kept at each end of standard error.
const END: usize = 6;

/// Fills in standard error, and the hint where there is a better one than the checker's.
pub fn diagnose(program: &Program, seen: &Observation, verdict: Verdict, detail: &mut Detail) {
    let stderr = own_words(program.language, &seen.stderr);
    let hint = match verdict {
        Verdict::Re => crash_hint(program, seen),
        Verdict::Tle if seen.outcome.exit == Exit::Stopped(Stop::Cpu) => Some(CaseResult::NEVER_FINISHED),
        Verdict::Ole => Some(ENDLESS_PRINTING),
        Verdict::Mle => program.unloadable_globals().map(|_| SMALLER_GLOBALS),
        _ => None,
    };
    (detail.stderr, detail.warnings) = (ends_of(stderr.trim()), program.warnings());
    if let Some(hint) = hint {
        detail.hint = hint.into();
    }
    if let Some(hint) =
        hint_on_missing_module(&stderr).filter(|_| matches!(verdict, Verdict::Wa | Verdict::Re))
    {
        detail.hint = hint;
    }
}

pub fn hint_on_missing_module(said: &str) -> Option<String> {
    missing_module(said).map(|name| format!("there is no module `{name}`: {MISSING_MODULE}"))
}

fn crash_hint(program: &Program, seen: &Observation) -> Option<&'static str> {
    let (stderr, exited) =
        (own_words(program.language, &seen.stderr), matches!(seen.outcome.exit, Exit::Code(_)));
    let mistake =
        program.source_mistakes.found().mistakes.iter().find(|it| it.explains(stderr.trim(), exited));
    mistake.map(|mistake| mistake.hint).or_else(|| program.language.hints.crash_hint(stderr.trim()))
}

/// A hint on a whole program's input and output. `given_files` are its case's, where that is about files.
pub fn hint_on_streams(
    program: &Program,
    seen: &Observation,
    output_is_right: bool,
    given_files: Option<Vec<&str>>,
) -> Option<String> {
    let has_crashed = seen.outcome.exit != Exit::Code(0);
    let of_crash = has_crashed.then(|| crash_hint(program, seen)).flatten();
    let is_silent = seen.outcome.usage.output.0 == 0 && program.source_mistakes.found().opens_a_file;
    let may_lack_a_file = of_crash.map_or(is_silent, |hint| hint == NO_SUCH_FILE);
    let only_exit_is_wrong = output_is_right
        && matches!(seen.outcome.exit, Exit::Code(1..))
        && own_words(program.language, &seen.stderr).trim().is_empty();
    match given_files {
        Some(given) if may_lack_a_file && has_crashed => {
            let given =
                if given.is_empty() { "no files".into() } else { given[..given.len().min(10)].join(", ") };
            Some(format!(
                "it may have opened a file that is not there; this case puts {given} in the working folder"
            ))
        }
        _ if of_crash.is_some() => None,
        None if is_silent => Some(OPENS_A_FILE.into()),
        _ => only_exit_is_wrong.then(|| "a program must exit with code 0".into()),
    }
}

/// Whether a runtime's own words show that a source could not be imported.
pub fn shows_load_failure(said: &str) -> bool {
    lang::marks(|language| language.hints.load_failure_marks).any(|mark| said.contains(mark))
}

/// The hint, where a failed program says that it was refused a socket.
pub fn refused_socket(said: &str) -> Option<&'static str> {
    let is_refusal = ["Operation not permitted", "operation not permitted", "EPERM"]
        .iter()
        .any(|words| said.contains(words));
    (is_refusal && ["ocket", "listen ", "connect "].iter().any(|word| said.contains(word)))
  .then_some("the sandbox has no network, and refuses sockets even to the same machine, since one could reach the judge's own; use pipes or a socketpair")
}

/// The kernel ends a program that it cannot load with SIGSEGV, before any memory is used.
pub fn failed_to_load(program: &Program, limits: &Limits, outcome: &Outcome) -> Option<Ruling> {
    let may_be = outcome.exit == Exit::Signal(libc::SIGSEGV) && outcome.usage.output.0 == 0;
    let size = may_be.then(|| program.unloadable_globals())?.filter(|size| *size > limits.memory)?;
    let message =
        format!("its global variables take {size} and cannot be loaded; the limit is {}", limits.memory);
    Some(Ruling::new(Verdict::Mle, message))
}

/// The result of every case, for a program whose globals the linker refused.
pub fn failed_to_link() -> CaseResult {
    let message = "its global variables take more than 2 GiB and cannot be linked";
    let detail = Detail { hint: SMALLER_GLOBALS.into(), ..Detail::default() };
    CaseResult { detail: Some(detail.into()), ..CaseResult::not_run(Verdict::Mle, message.into()) }
}

/// A stack trace says most at one end or the other, depending on the language. A sanitizer's report is kept whole.
fn ends_of(stderr: &str) -> String {
    let mut lines: Vec<&str> = stderr.split('\n').collect();
    let starts_report = |line: &&str| line.contains("Sanitizer") || line.contains(": runtime error: ");
    if let Some(start) = lines.iter().position(starts_report).filter(|_| stderr.contains("\n    #0 ")) {
        let before = ends_of(&lines[..start].join("\n"));
        let report = excerpt(lines[start..].join("\n").as_bytes(), 16 << 10, 300);
        return format!("{before}\n{report}").trim_start().into();
    } else if lines.len() > 2 * END + 1 {
        lines.splice(END..lines.len() - END, ["…"]);
    }
    lines.iter().map(|line| excerpt(line.as_bytes(), 160, 1)).collect::<Vec<_>>().join("\n")
}
