//! Judging one call of a function.

mod effects;
pub mod feedback;
pub mod protocol;
mod question;
pub mod run;
