//! C, and what C++ shares with it.

mod hints;
mod language;
mod project;

pub use language::{HEADERS, without_false_continuations};
pub use project::{find_headers, includes, outline};
