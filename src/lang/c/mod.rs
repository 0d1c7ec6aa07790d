//! C, and what C++ shares with it.

mod hints;
mod language;

pub use language::{HEADERS, leave_out_included, without_false_continuations};
