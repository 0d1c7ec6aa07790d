//! Judging one call of a function.

pub mod feedback;
pub mod protocol;
pub mod run;
