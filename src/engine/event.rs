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
    /// Every verdict is in, and this many cases are now run again to count their instructions.
    Counting {
        cases: usize,
    },
    Finished(&'a SolutionResult),
}
