//! From runs to verdicts, and from verdicts to points.

mod decide;
mod deductions;
pub mod expectations;
#[cfg(test)]
mod fixtures;
pub mod gradebook;
pub mod known_failures;
pub mod legacy;
mod scorer;
pub mod total;

pub use decide::{decide, exit_code_or_fault};
pub use deductions::take_deductions;
pub use scorer::{Scorer, tidy};
