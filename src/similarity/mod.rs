//! Submissions that are alike.

mod comparison;
mod fingerprints;
mod pairs;

pub use pairs::find;
