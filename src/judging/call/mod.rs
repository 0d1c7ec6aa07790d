//! Judging one call of a function.

mod feedback;
mod protocol;
mod question;
pub mod run;
pub mod values;
