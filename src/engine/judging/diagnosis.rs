//! Why a run failed, as far as the evidence shows.

use crate::build::{Program, own_words};
use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::model::verdict::{Ruling, Verdict};
use crate::results::document::{CaseResult, Detail};
use crate::sandbox::Finished;
use crate::text::excerpt;

const SMALLER_GLOBALS: &str = "make the global arrays smaller; int a[100000][100000], for one, takes 40 GB";
const OPENS_A_FILE: &str =
    "the source opens a file; read standard input and print to standard output instead";
const ENDLESS_PRINTING: &str = "so much output usually comes from an endless loop; check that each loop ends, also at the end of the input";
/// Lines kept at each end of standard error.
const END: usize = 6;

/// Fills in standard error, and the hint where there is a better one than the checker's.
pub fn diagnose(
    program: &Program,
    finished: &Finished,
    verdict: Verdict,
    output_is_right: bool,
    detail: &mut Detail,
) {
    let stderr = own_words(program.language, &finished.stderr);
    let (stderr, exited) = (stderr.trim(), matches!(finished.outcome.exit, Exit::Code(_)));
    let of_crash = || {
        let mistake =
            program.source_mistakes.found().mistakes.iter().find(|mistake| mistake.explains(stderr, exited));
        mistake.map(|mistake| mistake.hint).or_else(|| program.language.hints.crash_hint(stderr))
    };
    let of_silence = || {
        (finished.outcome.usage.output.0 == 0 && program.source_mistakes.found().opens_a_file)
            .then_some(OPENS_A_FILE)
    };
    let of_exit_code =
        (output_is_right && exited && stderr.is_empty()).then_some("a program must exit with code 0");
    let hint = match verdict {
        Verdict::Re => of_crash().or_else(of_silence).or(of_exit_code),
        Verdict::Wa => of_silence(),
        Verdict::Tle if finished.outcome.exit == Exit::Stopped(Stop::Cpu) => Some(CaseResult::NEVER_FINISHED),
        Verdict::Ole => Some(ENDLESS_PRINTING),
        Verdict::Mle => program.unloadable_globals().map(|_| SMALLER_GLOBALS),
        _ => None,
    };
    (detail.stderr, detail.warnings) = (ends_of(stderr), program.warnings());
    if let Some(hint) = hint {
        detail.hint = hint.into();
    }
}

/// The hint, where a failed program says that it was refused a socket.
pub fn refused_socket(said: &str) -> Option<&'static str> {
    let is_refusal = ["Operation not permitted", "operation not permitted", "EPERM"]
        .iter()
        .any(|words| said.contains(words));
    (is_refusal && ["ocket", "listen ", "connect "].iter().any(|word| said.contains(word)))
  .then_some("the sandbox has no network, and refuses sockets even to the same machine, since one could reach the judge's own; use pipes or a socketpair")
}

/// Such a hint misleads where a case is about files.
pub fn advises_standard_input(detail: &Detail) -> bool {
    [OPENS_A_FILE, crate::lang::traits::hints::NO_SUCH_FILE].contains(&detail.hint.as_str())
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
