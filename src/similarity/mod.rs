//! Submissions that are alike.

mod comparison;
mod groups;
mod pairs;
mod traits;

pub use pairs::{SimilarWork, evidence, find};
