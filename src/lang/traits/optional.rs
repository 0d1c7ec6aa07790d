//! What only some languages have.

use std::path::Path;

use crate::model::warm::WarmPlan;
use crate::syntax::outline::Outline;
use crate::syntax::tree::Syntax;
use crate::toolchain::plan::BuildPlan;
use crate::toolchain::shared_work::SharedWork;

/// For a language with a grammar.
pub trait TreeReader {
    fn outline(&self, _name: &str, _syntax: &Syntax) -> Outline {
        Outline::default()
    }
}

/// Ways to start sooner.
pub trait FastStart {
    fn shared_work(&self) -> &'static [SharedWork] {
        &[]
    }

    fn can_run_warm(&self) -> bool {
        false
    }

    /// `None` unless a warm run is sure to behave as a cold one. `built` holds what the build made.
    fn warm_plan(&self, _plan: &BuildPlan, _built: &Path) -> Option<WarmPlan> {
        None
    }
}

/// Running under valgrind or a counter.
pub trait Instruments {
    /// Flags with which valgrind sees every allocation and its line. None where memory is managed.
    fn memcheck_flags(&self) -> &'static [&'static str] {
        &[]
    }

    /// Flags for line numbers, and those that add its run-time checks.
    fn debug_flags(&self) -> [&'static str; 2] {
        ["", ""]
    }

    /// The share by which the same work's count of instructions may differ, as `docs/testing/regressions.md`
    /// measures it. The error says why its instructions are not counted.
    fn count_tolerance(&self) -> Result<f64, &'static str> {
        Err("it is not known how steady this language's counts are")
    }
}

/// Has none of these.
pub struct Plain;

impl TreeReader for Plain {}
impl FastStart for Plain {}
impl Instruments for Plain {}
