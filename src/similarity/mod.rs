//! Submissions that are alike.

mod comparison;
mod fingerprints;
mod groups;
mod pairs;
mod tokens;
mod traits;

pub use pairs::{Alike, evidence, find};
