//! Deciding whether an output is right.

mod compare;
mod difference;
mod near_miss;
mod number;
#[cfg(test)]
mod properties;
pub mod protocol;
mod test_file;
mod window;

pub use compare::Comparer;
pub use test_file::Data;
