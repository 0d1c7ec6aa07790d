//! Recognising programs among files: their language, their parts, and where they start.

mod assemble;
mod borrow;
mod complete;
pub mod entry;
mod imports;

pub use assemble::{
    GENERATED_MARKS, HEADERS, LARGEST_SOURCE, Trouble, assemble, files_below, is_executable, load,
    starting_names,
};
pub use borrow::borrow;
pub use complete::{complete, starter_files};
pub use imports::included_names;
