//! Rust.

mod calls;
mod cargo;
mod hints;
mod language;

pub use language::RUST;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into());
