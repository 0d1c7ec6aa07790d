//! What a language knows about why its programs fail.

use super::plan::BuildPlan;

pub trait Hints {
    /// What its runtime says when the heap, which is sized from the memory limit, runs out.
    fn out_of_heap_marks(&self) -> &'static [&'static str] {
        &[]
    }

    /// How a line starts in which its runtime reports an uncaught error.
    fn crash_marks(&self) -> &'static [&'static str] {
        &[]
    }

    /// Text that shows a source to open a file by name.
    fn file_opening_marks(&self) -> &'static [&'static str] {
        &[]
    }

    /// What standard error shows to have ended the run.
    fn crash_hint(&self, _stderr: &str) -> Option<&'static str> {
        None
    }

    /// What evidently caused a compile error.
    fn compile_hint(&self, _plan: &BuildPlan) -> Option<&'static str> {
        None
    }
}

pub const TOO_LARGE_A_REQUEST: &str = "it asked for more memory at once than the machine has";
