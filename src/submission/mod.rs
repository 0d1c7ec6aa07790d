//! Recognising programs among files: their language, their parts, and where they start.

mod assemble;
mod borrow;
mod callable;
mod complete;
pub mod data_files;
mod files;
mod own_build;
mod provided;
pub mod reach;
mod solution;
mod tested;
mod used_code;

pub use assemble::{assemble, assemble_one, code_files, is_code, load, starting_names};
pub use borrow::borrow;
pub use complete::{complete, starter_files};
pub use files::{GENERATED_MARKS, Trouble, files_below, is_executable};
pub use own_build::is_makefile;
pub use solution::{arrange, load_solution};
pub use used_code::used_code;
