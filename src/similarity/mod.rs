//! Submissions that are alike.

mod comparison;
mod fingerprints;
mod pairs;
mod tokens;

pub use pairs::find;
