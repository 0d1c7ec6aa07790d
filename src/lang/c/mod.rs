//! C, and what C++ shares with it.

mod calls;
mod hints;
mod language;
mod project;

pub use calls::{Definitions, add_driver, definitions};
pub use language::C;
pub use project::{HEADERS, find_headers, includes, outline};

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c::LANGUAGE.into());
