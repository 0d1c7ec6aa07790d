//! Who runs what when, and how the results come together.

mod conclusion;
mod confirmation;
pub mod document;
pub mod entry;
mod objective;
pub mod prepared;
pub mod problems;
pub mod rivals;
mod session;
