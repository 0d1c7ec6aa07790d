//! C, and what C++ shares with it.

mod hints;
mod language;
mod project;

pub use language::without_false_continuations;
pub use project::{HEADERS, find_headers, includes, outline};
