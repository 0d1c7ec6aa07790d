//! The one function that turns a run into a verdict.

use crate::model::limits::{Exit, Limits, Outcome, Stop};
use crate::model::verdict::{Ruling, Verdict};
use crate::text::units::show_time;

/// The verdict of one run. `out_of_heap` is a managed runtime's own report that its heap, which is
/// sized from the memory limit, ran out.
pub fn decide(limits: &Limits, outcome: &Outcome, out_of_heap: bool, checker: Ruling) -> Ruling {
    let Outcome { exit, usage } = outcome;
    let stopped = |why| *exit == Exit::Stopped(why);
    if usage.memory > limits.memory || stopped(Stop::Memory) {
        Ruling::new(Verdict::Mle, format!("used more than {} of memory", limits.memory))
    } else if usage.output > limits.output {
        Ruling::new(Verdict::Ole, format!("printed more than {}", limits.output))
    } else if out_of_heap && (*exit != Exit::Code(0) || checker.verdict == Verdict::Wa) {
        Ruling::new(Verdict::Mle, format!("ran out of heap under the memory limit of {}", limits.memory))
    } else if usage.cpu > limits.cpu || stopped(Stop::Cpu) {
        Ruling::new(Verdict::Tle, format!("used more than {} of CPU time", show_time(limits.cpu)))
    } else if stopped(Stop::Wall) {
        let wall = show_time(limits.wall());
        Ruling::new(Verdict::Tle, format!("still sleeping or waiting at the wall-clock limit of {wall}"))
    } else {
        match *exit {
            Exit::Code(0) => checker,
            Exit::Code(code) => Ruling::new(Verdict::Re, format!("exited with code {code}")),
            Exit::Signal(signal) => {
                Ruling::new(Verdict::Re, format!("killed by {}", describe_signal(signal)))
            }
            Exit::Stopped(Stop::Tasks) => {
                Ruling::new(Verdict::Re, format!("started more than {} processes and threads", Limits::TASKS))
            }
            Exit::Stopped(_) => Ruling::new(Verdict::Je, "the judge stopped the run"),
        }
    }
}

/// What went wrong with a program that had to end by itself within `limits`, whatever its exit code.
pub fn exit_code_or_fault(limits: &Limits, outcome: &Outcome) -> Result<i32, String> {
    let (exit, code) = match outcome.exit {
        Exit::Code(code) => (Exit::Code(0), code),
        other => (other, 0),
    };
    let ruling = decide(limits, &Outcome { exit, ..*outcome }, false, Ruling::accepted());
    if ruling.verdict == Verdict::Ac { Ok(code) } else { Err(ruling.message) }
}

fn describe_signal(signal: i32) -> String {
    let cause = match signal {
        libc::SIGSEGV | libc::SIGBUS => " (a bad memory access, such as an index out of range)",
        libc::SIGABRT => " (a failed assertion or an uncaught exception)",
        libc::SIGFPE => " (an integer division by zero or overflow)",
        libc::SIGILL | libc::SIGTRAP => " (an illegal instruction, often a missing return)",
        _ => "",
    };
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("{name}{cause}"),
        None => format!("signal {signal}"),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::Exit::{Code, Signal, Stopped};
    use super::Verdict::*;
    use super::*;
    use crate::model::limits::Usage;
    use crate::text::units::Bytes;

    const LIMITS: Limits = Limits { cpu: Duration::from_millis(100), memory: Bytes(100), output: Bytes(100) };

    fn run(exit: Exit, [memory, output, cpu]: [u64; 3]) -> Outcome {
        let (memory, output, cpu) = (Bytes(memory), Bytes(output), Duration::from_millis(cpu));
        Outcome { exit, usage: Usage { memory, output, cpu, ..Usage::default() } }
    }

    #[test]
    fn the_first_verdict_of_the_manuals_table_applies() {
        // How it ended; memory, output and time; whether its heap ran out; the checker's word.
        for (exit, used, out_of_heap, checker, expected) in [
            (Code(1), [101, 101, 101], true, Wa, Mle),
            (Code(1), [100, 101, 101], true, Wa, Ole),
            (Code(1), [100, 100, 101], true, Wa, Mle),
            (Code(1), [100, 100, 101], false, Wa, Tle),
            (Code(1), [100, 100, 100], false, Wa, Re),
            (Code(0), [100, 100, 100], false, Wa, Wa),
            (Code(0), [100, 100, 100], false, Ac, Ac),
            (Code(0), [101, 0, 0], false, Ac, Mle),
            (Code(0), [0, 0, 101], false, Ac, Tle),
            (Code(0), [0; 3], true, Wa, Mle),
            (Code(0), [0; 3], true, Ac, Ac),
            (Code(0), [0; 3], false, Je, Je),
            (Signal(libc::SIGSEGV), [0; 3], false, Ac, Re),
            (Stopped(Stop::Memory), [0; 3], false, Ac, Mle),
            (Stopped(Stop::Cpu), [0; 3], false, Ac, Tle),
            (Stopped(Stop::Wall), [0; 3], false, Ac, Tle),
            (Stopped(Stop::Tasks), [0; 3], false, Ac, Re),
        ] {
            let ruling = decide(&LIMITS, &run(exit, used), out_of_heap, Ruling::new(checker, ""));
            assert_eq!(ruling.verdict, expected, "{exit:?} {used:?} {out_of_heap} {checker}");
        }
    }

    #[test]
    fn any_exit_code_is_an_answer_and_any_other_end_is_named() {
        assert_eq!(exit_code_or_fault(&LIMITS, &run(Code(43), [100; 3])), Ok(43));
        for (exit, used, words) in [
            (Code(42), [101, 0, 0], "memory"),
            (Code(42), [0, 0, 101], "CPU time"),
            (Stopped(Stop::Wall), [0; 3], "waiting"),
            (Stopped(Stop::Tasks), [0; 3], "256 processes"),
            (Signal(libc::SIGFPE), [0; 3], "SIGFPE"),
        ] {
            let fault = exit_code_or_fault(&LIMITS, &run(exit, used)).unwrap_err();
            assert!(fault.contains(words), "{fault}");
        }
    }
}
