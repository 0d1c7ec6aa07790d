//! Go.

mod hints;
mod language;
mod project;

pub use language::GO;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());
