//! Who runs what when, and how the results come together.

pub mod case_results;
mod conclusion;
pub mod document;
pub mod doubt;
mod entry;
pub mod prepared;
mod problems;
pub mod queue;
mod session;
pub mod shard;
mod stability;
