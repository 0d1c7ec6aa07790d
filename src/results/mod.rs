//! What came out: the results document, and what `check` and `stress` found.

pub mod change;
pub mod check;
pub mod class;
pub mod compare;
mod compare_counts;
pub mod counts;
mod defaults;
pub mod document;
pub mod merge;
pub mod similar;
mod source_text;
pub mod stress;
