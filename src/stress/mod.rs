//! Solutions on generated inputs: finding one that fails, shrinking it, and seeing how cost grows.

mod class;
mod given;
mod scale;
mod search;
mod shrink;
mod trial;

pub use class::stress_class;
pub use given::shrink_file;
pub use scale::scale;
pub use search::{Search, stress};
pub use trial::SAME_INPUT;
