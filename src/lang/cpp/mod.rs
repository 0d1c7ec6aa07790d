//! C++.

mod calls;
mod hints;
mod language;
mod suite;

pub use language::CPP;
pub use suite::CppDriver;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar::new(|| tree_sitter_cpp::LANGUAGE.into());
