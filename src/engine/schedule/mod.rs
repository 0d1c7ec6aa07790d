//! Who runs what when, and how the results come together.

pub mod case_results;
pub mod document;
pub mod doubt;
pub mod prepared;
pub mod queue;
pub mod session;
pub mod shard;
