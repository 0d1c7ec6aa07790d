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
