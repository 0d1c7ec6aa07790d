//! Asking a language's own compiler what a solution's names refer to.

use super::facts::{Facts, Seen};
use crate::toolchain::plan::{BuildFile, BuildPlan};

/// Which of the solution's files a compiler or a run means by a path.
pub type FileOf<'a> = &'a dyn Fn(&str) -> Option<usize>;

pub trait Witness: Sync {
    /// Whether the witness tells everything, from the sources alone. Otherwise it corrects the syntax trees.
    fn stands_alone(&self) -> bool {
        false
    }

    /// Has the build leave its answer. Unless `is_started`, only the solution's functions are called.
    fn ask(&self, _plan: &mut BuildPlan, _is_started: bool) {}

    /// The extension of the files that hold the answer.
    fn answers_in(&self) -> &'static str;

    /// `None`, with `facts` as they were, if the answer cannot be read.
    fn amend(&self, answers: &[BuildFile], file_of: FileOf, facts: &mut Facts) -> Option<()>;

    fn tracer(&self) -> Option<&dyn Tracer> {
        None
    }
}

/// Watches the calls that a run makes.
/// Where there is a tracer, the parts of the facts number the functions of their calls.
pub trait Tracer {
    /// Has a run leave the file [`TRACE`] in its working folder.
    fn add_to(&self, plan: &mut BuildPlan);

    fn seen(&self, trace: &str, file_of: FileOf) -> Vec<Seen>;
}

pub const TRACE: &str = ".trace";
