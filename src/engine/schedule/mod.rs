//! Who runs what when, and how the results come together.

mod conclusion;
pub mod document;
pub mod doubt;
pub mod entry;
pub mod prepared;
mod problems;
pub mod session;
pub mod shard;
