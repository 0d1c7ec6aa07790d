//! Submissions that are alike.

mod winnowing;

pub use winnowing::find;
