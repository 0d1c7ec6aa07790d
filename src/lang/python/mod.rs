//! Python, on CPython or PyPy.

mod calls;
mod hints;
mod language;
mod project;
mod suite;
mod warm;

pub use language::{PYPY, PYTHON};
pub use project::SELECT_FORK;
pub use suite::PythonDriver;

use crate::syntax::tree::Grammar;

const GRAMMAR: Grammar = Grammar { tree: || tree_sitter_python::LANGUAGE.into(), prepare: project::prepared };
