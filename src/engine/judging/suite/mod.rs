//! Judging by unit tests.

pub mod result;
pub mod run;
