//! Python, on CPython or PyPy.

mod calls;
mod hints;
mod language;
pub mod notebook;
mod project;
mod suite;
mod warm;

pub use language::{PYPY, PYTHON};
pub use project::SELECT_FORK;
pub use suite::PythonDriver;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar { tree: || tree_sitter_python::LANGUAGE.into(), prepare: project::prepared };

/// Whether a case's `call` is an expression that names something.
pub fn is_expression(text: &str) -> bool {
    GRAMMAR.parse(text.trim()).is_some_and(|syntax| {
        let statements = crate::syntax::tree::children(syntax.root());
        let is_value = |it: &tree_sitter::Node| {
            it.kind() == "expression_statement"
                && it.child(0).is_some_and(|it| !it.kind().contains("assignment"))
        };
        // The grammar allows this, and Python does not.
        let is_misplaced = |keyword: tree_sitter::Node| {
            let may_follow = ["keyword_argument", "list_splat", "dictionary_splat", "comment"];
            keyword.next_named_sibling().is_some_and(|next| !may_follow.contains(&next.kind()))
        };
        !syntax.root().has_error()
            && !syntax.of_kind(&["keyword_argument"]).any(is_misplaced)
            && syntax.names().next().is_some()
            && matches!(&statements[..], [only] if is_value(only))
    })
}
