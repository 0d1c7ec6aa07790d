//! What a language's grammar calls the constructs that rules ask about.

use tree_sitter::Node;

use crate::syntax::tree::{Syntax, below};

/// Each list holds kinds of node.
pub struct Vocabulary {
    /// The keywords that a rule can name, with spaces between.
    pub keywords: &'static str,
    pub loops: &'static [&'static str],
    pub functions: &'static [&'static str],
    /// Functions that take their name from what they are assigned to.
    pub lambdas: &'static [&'static str],
    pub types: &'static [&'static str],
    pub calls: &'static [&'static str],
    /// Declarations and assignments, which may tell a variable's type.
    pub bindings: &'static [&'static str],
    /// Functions may share a name, and a method calls another by its bare name.
    pub has_overloads: bool,
    pub imports: fn(&Syntax, Node) -> Vec<Import>,
    /// The nodes that make or change a global variable.
    pub globals: for<'s> fn(&'s Syntax) -> Vec<Node<'s>>,
    /// Functions that a library or an operator may call, though nothing names them.
    pub is_called_unseen: fn(&Syntax, Node) -> bool,
    /// Code of the top level that only tries the solution out, where its functions are called.
    pub is_trial: fn(&Syntax, Node) -> bool,
    /// Methods that a library may call only if they override one of its own.
    pub may_override: fn(&Syntax, Node) -> bool,
    /// Expressions that may name a function without calling it.
    pub values: &'static [&'static str],
    /// The names that a node declares, where any other bare name is a library's.
    pub declared: for<'t> fn(Node<'t>) -> Vec<Node<'t>>,
    /// A macro's name and its text as a source of its own.
    pub macro_body: fn(&Syntax, Node) -> Option<(String, String)>,
}

impl Vocabulary {
    pub const NONE: Self = Self {
        keywords: "",
        is_called_unseen: |_, _| false,
        is_trial: |_, _| false,
        may_override: |_, _| false,
        values: &[],
        declared: |_| Vec::new(),
        loops: &[],
        functions: &[],
        lambdas: &[],
        types: &[],
        calls: &[],
        bindings: &[],
        has_overloads: false,
        imports: |_, _| Vec::new(),
        globals: |_| Vec::new(),
        macro_body: |_, _| None,
    };
}

pub struct Import {
    pub path: Vec<String>,
    /// What the source then calls the imported thing.
    pub alias: Option<String>,
    /// The import is written as a path from the source itself.
    pub is_relative: bool,
}

impl Import {
    /// An empty alias stands for the last part of the path.
    pub fn new(path: &str, alias: &str) -> Self {
        let whole = Self::unnamed(path);
        let alias = if alias.is_empty() { whole.path.last().cloned() } else { Some(alias.into()) };
        Self { alias, ..whole }
    }

    pub fn unnamed(path: &str) -> Self {
        let is_relative = path.trim_start_matches(['\'', '"', '`']).starts_with(['.', '/']);
        Self { path: segments(path), alias: None, is_relative }
    }
}

/// `a.b`, `a::b` and `a/b` are all `a` and `b`.
pub fn segments(path: &str) -> Vec<String> {
    let parts = path.split(|c: char| !c.is_alphanumeric() && !"_$+-".contains(c));
    parts.filter(|part| !part.is_empty()).take(16).map(String::from).collect()
}

/// Whether one of a node's children, or of theirs, is this keyword.
pub fn has_modifier(syntax: &Syntax, node: Node, word: &str) -> bool {
    below(node, |inner| inner.kind() == "modifiers").skip(1).take(64).any(|inner| syntax.text(inner) == word)
}
