//! Running a solution's cases again under valgrind, which can change no verdict.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::finding::{Breach, Finding, Inspection};
use crate::build::Program;
use crate::judging::{Attempt, Candidate, Worker, sample_of_cases};
use crate::lang;
use crate::model::source::SourceKind;
use crate::model::suite::SuiteKind;
use crate::model::verdict::Verdict;
use crate::results::document::CaseResult;
use crate::run::Instrument;
use crate::store::digest::key_of;
use crate::text::units::Bytes;

/// Valgrind takes about half a second to start.
const MOST_CASES: usize = 20;
const SLOWDOWN: u32 = 100;

/// The error says why it cannot be told.
pub fn memcheck(
    inspection: &Inspection,
    worker: &mut Worker,
    results: &[CaseResult],
    strict: bool,
) -> Result<Finding, String> {
    let (Inspection { problem, runner, source, .. }, builder) =
        (*inspection, &inspection.runner.machine.builder);
    let settings = source.language().ok_or("there is no source, so its language is not known")?;
    let flags = lang::of(settings).instruments.memcheck_flags;
    if flags.is_empty() {
        return Ok(Finding::Inapplicable(format!("it is for C and C++, and this is {}", settings.name)));
    }
    let tool = builder
        .tool("valgrind")?
        .ok_or("valgrind is not installed; install it with `apt install valgrind`")?;
    let mut traceable = source.clone();
    if let SourceKind::Code(settings) = &mut traceable.kind {
        Arc::make_mut(settings).compile.extend(flags.iter().map(|flag| flag.to_string()));
    }
    let recipe = inspection.recipe(&traceable)?;
    let cases = sample_of_cases(results, &Verdict::OF_ENDED_RUNS, MOST_CASES).into_iter();
    let tests = Vec::from_iter(cases.map(|case| ((inspection.test)(case), results[case].verdict)));
    let own = source
        .reading
        .judged()
        .filter_map(|file| Some((recipe.built_name(file.built_as.as_ref()?), file.original.name.clone())));
    let own = Vec::from_iter(own);
    let arguments = valgrind_arguments(problem.limits.memory, strict);
    let key = key_of("memcheck", &(runner, &recipe.key, &tool, &arguments, &tests, &own, problem.limits))
        .map_err(|cause| cause.to_string())?;
    builder.remembered(&key, || {
        let program = builder.build(&recipe, &mut worker.executor).map_err(|failure| failure.to_string())?;
        if problem.judging.suite().is_none_or(|suite| suite.kind == SuiteKind::Command) {
            require_watchable(&program)?;
        }
        let who = Candidate::new(&program, problem.limits_for(source));
        let watched = Instrument::Tool { tool: &tool, arguments: &arguments, log: LOG };
        for (test, verdict) in &tests {
            let ran = runner.run_under(
                worker,
                who,
                test,
                (watched, who.limits.cpu * SLOWDOWN + Duration::from_secs(10)),
            );
            let Attempt { ruling, measured, .. } = ran.map_err(|cause| cause.to_string())?;
            let ended_early =
                ruling.verdict != *verdict && !matches!(ruling.verdict, Verdict::Ac | Verdict::Wa);
            match finding(&measured.logs.concat(), &own) {
                Finding::Kept if ended_early => {
                    return Err(format!(
                        "under valgrind a case gets {}, so it was not watched to its end",
                        ruling.verdict
                    ));
                }
                Finding::Kept => {}
                Finding::Unknown(why) => return Err(why),
                other => return Ok(other),
            }
        }
        Ok(Finding::Kept)
    })
}

/// Valgrind sees no allocation that the system's C library does not make.
fn require_watchable(program: &Program) -> Result<(), String> {
    let bytes = program.binary().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    let has = |text: &str| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
    match () {
        () if !bytes.starts_with(b"\x7fELF") => Err("`run` must start the program itself".into()),
        () if ["__asan_init", "__lsan_init", "__msan_init", "__tsan_init", "liblsan.so"]
            .into_iter()
            .any(has) =>
        {
            Err("valgrind cannot watch a program that is built with -fsanitize".into())
        }
        () if program.is_static() => Err("valgrind cannot watch a program that is built with -static".into()),
        () => Ok(()),
    }
}

pub const LOG: &str = ".memcheck";

/// What it takes for an error to be the student's.
#[derive(Clone, Copy)]
enum Sort {
    /// Nothing more.
    Certain,
    /// The value is made or used in their code.
    Unset,
    /// The student's code asked for the block, and the program came to its end.
    Unfreed,
}

/// What an error's first line holds, what any of its lines holds, and the same for a student. No size is
/// passed on, since it may come from a hidden case.
#[rustfmt::skip]
const ERRORS: [(&str, &str, Sort, &str); 18] = [
    ("Invalid read", "free'd\n  ", Sort::Certain, "it reads memory after freeing it"),
    ("Invalid write", "free'd\n  ", Sort::Certain, "it writes to memory after freeing it"),
    ("Invalid read", "Address 0x0 ", Sort::Certain, "it reads through a null pointer"),
    ("Invalid write", "Address 0x0 ", Sort::Certain, "it writes through a null pointer"),
    ("Invalid read", "", Sort::Certain, "it reads memory that is out of bounds: check the index, and the size that was allocated"),
    ("Invalid write", "", Sort::Certain, "it writes to memory that is out of bounds: check the index, and the size that was allocated"),
    ("Invalid free", "", Sort::Certain, "it frees memory twice, or memory that was never allocated"),
    ("Mismatched ", "", Sort::Certain, "it frees memory in the wrong way: pair new with delete, new[] with delete[], and malloc with free"),
    ("unaddressable byte", "", Sort::Certain, "it gives the system memory that is out of bounds or already freed"),
    ("Source and destination overlap", "", Sort::Certain, "it copies memory onto itself: where the two overlap, use memmove"),
    ("has a fishy", "", Sort::Certain, "it asks for a negative amount of memory"),
    ("Conditional jump", "", Sort::Unset, "it tests or prints a value that was never set: give each variable, and all that malloc returns, a value before reading it"),
    ("Use of uninitialised", "", Sort::Unset, "it uses a pointer, an index or a number that was never set: give it a value first"),
    ("uninitialised byte", "", Sort::Unset, "it writes out, or gives the system, a value that was never set: fill all of the array or struct first"),
    ("are definitely lost", "", Sort::Certain, "memory that is allocated here is never freed"),
    ("are still reachable", ": fopen", Sort::Unfreed, "the file that is opened here is never closed"),
    ("are still reachable", "", Sort::Unfreed, UNFREED),
    ("are possibly lost", "", Sort::Unfreed, UNFREED),
];
const UNFREED: &str = "memory that is allocated here is still not freed when the program ends";

/// Frames of calls after which a library keeps memory that no program can free.
const KEPT_BY_LIBRARIES: [&str; 4] = ["sync_with_stdio", "_dl_", "dlopen", "pthread_create"];

pub fn valgrind_arguments(stack: Bytes, strict: bool) -> Vec<String> {
    let fixed =
        "--leak-check=full --track-origins=yes --child-silent-after-fork=yes --vgdb=no --num-callers=40";
    let own = [
        format!("--show-leak-kinds={}", if strict { "all" } else { "definite" }),
        format!("--log-file={LOG}"),
        format!("--main-stacksize={}", stack.0.min(1 << 30)),
        // A larger frame would be taken for a change of stacks.
        format!("--max-stackframe={}", stack.0.min(1 << 30)),
    ];
    fixed.split(' ').map(String::from).chain(own).collect()
}

/// `own` pairs the name under which each of the student's files was built with its real one.
pub fn finding(log: &str, own: &[(String, String)]) -> Finding {
    let lines = log.lines().filter_map(|line| line.splitn(3, "==").nth(2));
    let log = Vec::from_iter(lines.map(str::trim_end)).join("\n");
    let place = |frame: &str| {
        let (file, line) = frame.strip_suffix(')')?.rsplit_once('(')?.1.rsplit_once(':')?;
        let name = own.iter().find(|name| Path::new(&name.0).ends_with(file))?;
        Some((name.1.clone(), line.parse().ok()?))
    };
    let was_killed = log.contains("Process terminating");
    for error in log.split("\n\n") {
        // A thread's name may come first.
        let title =
            error.lines().find(|line| !line.is_empty() && !line.starts_with(" Thread ")).unwrap_or_default();
        let known = ERRORS.iter().find(|known| title.contains(known.0) && error.contains(known.1));
        let Some(&(.., sort, message)) = known else { continue };
        let place = error.lines().find_map(place);
        // A solution's own build may have no line numbers.
        let is_own = place.is_some() || error.contains(": main (in ");
        match sort {
            Sort::Unset if !is_own && error.contains(": main (") => {}
            Sort::Unset if !is_own => {
                return Finding::Unknown(
                    "valgrind finds an unset value outside the solution's code; build with -g".into(),
                );
            }
            Sort::Unfreed
                if !is_own || was_killed || KEPT_BY_LIBRARIES.iter().any(|call| error.contains(call)) => {}
            _ => return Finding::Broken(Breach { message: message.into(), place }),
        }
    }
    match log.contains("\n ERROR SUMMARY") {
        true => Finding::Kept,
        false => Finding::Unknown("valgrind did not follow the program to its end".into()),
    }
}
