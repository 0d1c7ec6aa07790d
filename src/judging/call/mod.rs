//! Judging one call of a function.

pub mod feedback;
mod protocol;
pub mod run;
