//! Judging by unit tests.

pub mod command;
pub mod protocol;
pub mod run;
pub mod student_tests;
pub mod verdict;
