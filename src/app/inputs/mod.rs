//! Making inputs, and answering them.

pub mod generate;
pub mod solve;
