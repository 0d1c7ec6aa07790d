//! Judging by unit tests.

pub mod command;
pub mod program;
pub mod protocol;
pub mod run;
pub mod verdict;
