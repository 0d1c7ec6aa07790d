//! Choosing what counts instructions.

use std::sync::Arc;

use crate::engine::pool::Engine;
use crate::model::limits::Limits;
use crate::results::counts::CountMethod;
use crate::sandbox::{Job, Sandbox};
use crate::toolchain::tool::Tool;

/// What counts instructions on this machine.
pub enum Counter {
    Hardware,
    Cachegrind(Tool),
    /// Nothing does, for this reason.
    Missing(String),
}

impl Counter {
    /// Hardware, unless it is not there or a baseline's counts are cachegrind's.
    pub fn find(engine: &Engine, baseline: Option<CountMethod>) -> Self {
        let cachegrind = || {
            match engine.builder.tool("valgrind") {
            Ok(Some(tool)) => Self::Cachegrind(tool),
            Ok(None) => Self::Missing(
                "there are no hardware counters here, and no valgrind; install it with `apt install valgrind`".into(),
            ),
            Err(why) => Self::Missing(why),
        }
        };
        match (baseline == Some(CountMethod::Cachegrind)).then(cachegrind) {
            Some(found @ Self::Cachegrind(_)) => found,
            _ if has_hardware_counters(engine) => Self::Hardware,
            _ => cachegrind(),
        }
    }

    pub fn method(&self) -> Option<CountMethod> {
        match self {
            Self::Hardware => Some(CountMethod::Hardware),
            Self::Cachegrind(_) => Some(CountMethod::Cachegrind),
            Self::Missing(_) => None,
        }
    }
}

/// A virtual machine may open a counter that never counts. A processor with two kinds of core counts on
/// only one of them, and lists the other kind first or last.
fn has_hardware_counters(engine: &Engine) -> bool {
    use rustix::thread::{CpuSet, sched_getaffinity};
    let Ok(allowed) = sched_getaffinity(None) else { return false };
    let cpus = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)));
    [cpus.first(), cpus.last()].into_iter().all(|cpu| {
        let job =
            Job::new(["/bin/sh", "-c", ":"].map(String::from).into(), Limits::DEFAULT).ignoring_cpu_waits();
        let mut sandbox = Sandbox::counting(Arc::clone(&engine.sandbox));
        sandbox.run_quietly(&Job { pin: cpu.copied(), ..job }).and_then(|_| sandbox.instructions()).is_ok()
    })
}
