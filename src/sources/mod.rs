//! Recognising programs among files: their language, their parts, and where they start.

mod assemble;
mod complete;
pub mod entry;

pub use assemble::{LARGEST_SOURCE, Trouble, assemble, files_below, is_executable, load};
pub use complete::complete;
