//! From runs to verdicts, and from verdicts to points.

mod decide;
pub mod expectations;
#[cfg(test)]
mod fixtures;
pub mod gradebook;
pub mod legacy;
pub mod regrade;
mod scorer;

pub use decide::{decide, exit_code_or_fault};
pub use scorer::{Scorer, take_deductions, tidy};
