//! What the engine tells while it works.

use crate::results::document::SolutionResult;

pub enum Event<'a> {
    Planned {
        cases: usize,
    },
    /// Some cases have been run, recalled or skipped.
    Advanced {
        cases: usize,
        ran: bool,
    },
    Finished(&'a SolutionResult),
}
