//! Making inputs, and answering them.

pub mod generate;
pub mod generated_files;
pub mod solve;
