//! C, and what C++ shares with it.

mod calls;
mod hints;
mod language;
mod project;

pub use calls::definitions;
pub use language::{C, DEBUG_FLAGS, without_false_continuations};
pub use project::{HEADERS, find_headers, includes, outline};
