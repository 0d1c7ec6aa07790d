//! C, and what C++ shares with it.

mod calls;
mod hints;
mod language;
mod project;
mod vocabulary;
mod witness;

pub use calls::definitions;
pub use language::{C, DEBUG_FLAGS, without_false_continuations};
pub use project::{HEADERS, find_headers, includes, outline};
pub use vocabulary::VOCABULARY;
pub use witness::CallGraph;
