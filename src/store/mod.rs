//! What the judge keeps on disk between commands.

pub mod atomic;
pub mod cache;
pub mod digest;
pub mod history;
pub mod stamps;
