//! Making inputs, and answering them.

pub mod case_files;
pub mod generate;
pub mod generated_files;
pub mod solve;
