//! Deciding whether an output is right.

mod any_order;
mod compare;
mod contains;
mod difference;
mod extract;
mod json;
mod lines;
mod number;
mod numbers;
mod pieces;
#[cfg(test)]
mod prompt_tests;
#[cfg(test)]
mod properties;
pub mod protocol;
pub mod table;
mod values;
mod window;

pub use compare::Comparer;
pub use difference::as_added_lines;
pub use values::is_same_value;
