//! Syntax trees, in bounded time and memory.

use std::borrow::Cow;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// A tree takes about a hundred times the memory of its source, so only this much of one is parsed.
pub const LARGEST_PARSED: usize = 1 << 20;
/// The parser reports once in a hundred steps. Counting those, unlike timing, gives the same result everywhere.
const MOST_REPORTS: usize = 40_000;

/// What the lexer may read in all. Some constructs make it look to the end again at every token.
const MOST_READ: usize = 32 * LARGEST_PARSED;
const PIECE: usize = 256;

#[derive(Clone, Copy)]
pub struct Grammar {
    pub tree: fn() -> tree_sitter::Language,
    /// The source as the parser should see it, byte for byte as long.
    pub prepare: fn(&str) -> Cow<'_, str>,
}

impl Grammar {
    pub const fn new(tree: fn() -> tree_sitter::Language) -> Self {
        Self { tree, prepare: |source| source.into() }
    }

    pub fn parse(self, source: &str) -> Option<Syntax<'_>> {
        Syntax::parse(Some(self), source)
    }
}

pub struct Syntax<'a> {
    tree: Tree,
    source: &'a str,
    /// The source was too large to parse to its end.
    pub is_partial: bool,
}

impl<'a> Syntax<'a> {
    /// `None` without a grammar, and for a source that takes too many steps.
    pub fn parse(grammar: Option<Grammar>, whole: &'a str) -> Option<Self> {
        let end = (0..=whole.len().min(LARGEST_PARSED)).rfind(|&end| whole.is_char_boundary(end))?;
        let (source, mut parser, mut reports) = (&whole[..end], Parser::new(), 0);
        let grammar = grammar?;
        parser.set_language(&(grammar.tree)()).ok()?;
        let (prepared, mut left) = ((grammar.prepare)(source), MOST_READ);
        let mut go_on = |_: &ParseState| {
            reports += 1;
            if reports < MOST_REPORTS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let mut read = |at: usize, _| {
            let rest = prepared.as_bytes().get(at..).unwrap_or_default();
            let piece = &rest[..rest.len().min(PIECE).min(left)];
            left -= piece.len();
            piece
        };
        let tree = parser.parse_with_options(
            &mut read,
            None,
            Some(ParseOptions::new().progress_callback(&mut go_on)),
        )?;
        (left > 0).then_some(Self { tree, source, is_partial: end < whole.len() })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn after(&self, node: Node) -> &'a str {
        self.source.get(node.end_byte()..).unwrap_or_default()
    }

    /// The text of one of a node's fields, or nothing.
    pub fn field(&self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    /// Every node, in the order of the source.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        below(self.root(), |_| true)
    }

    pub fn of_kind<'s>(&'s self, kinds: &'s [&str]) -> impl Iterator<Item = Node<'s>> {
        self.nodes().filter(|node| kinds.contains(&node.kind()))
    }

    /// Every name that it uses or defines.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.nodes()
            .filter(|node| node.child_count() == 0 && node.kind().ends_with("identifier"))
            .map(|node| self.text(node))
    }
}

/// `top` and what lies below it, in order, going into only those nodes that `enters` accepts. It does not
/// recurse, since a source may nest to any depth.
pub fn below<'t>(top: Node<'t>, enters: impl Fn(Node<'t>) -> bool) -> impl Iterator<Item = Node<'t>> {
    let (mut cursor, mut is_done) = (top.walk(), false);
    std::iter::from_fn(move || {
        let node = (!is_done).then(|| cursor.node())?;
        if !((node == top || enters(node)) && cursor.goto_first_child()) {
            while !is_done && !cursor.goto_next_sibling() {
                is_done = !cursor.goto_parent();
            }
        }
        Some(node)
    })
}

/// A node's named children.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// The line on which a node starts, counted from 1.
pub fn line_of(node: Node) -> usize {
    node.start_position().row + 1
}
