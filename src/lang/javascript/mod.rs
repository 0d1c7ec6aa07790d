//! JavaScript, on Node.

mod calls;
mod hints;
mod language;

pub use language::JAVASCRIPT;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar::new(|| tree_sitter_javascript::LANGUAGE.into());
