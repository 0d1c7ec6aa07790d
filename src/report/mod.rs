//! Every report is a function of the results document.

pub mod audit;
pub mod explain;
pub mod json;
mod kind;
pub mod table;
pub mod terminal;

pub use kind::Target;
