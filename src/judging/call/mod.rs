//! Judging one call of a function.

pub mod feedback;
mod protocol;
mod question;
pub mod run;
