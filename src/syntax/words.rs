//! The words of a source.

use super::tree::{Grammar, Syntax, below};

/// The keywords and names in a source, those of its imports among them. A dotted name is one word.
pub fn code_words<'a>(grammar: Option<Grammar>, text: &'a str) -> Vec<&'a str> {
    let split = |text: &'a str| {
        text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|word| !word.is_empty())
    };
    let Some(syntax) = Syntax::parse(grammar, text) else {
        return split(text).collect();
    };
    let is_whole = |node: &tree_sitter::Node| node.child_count() == 0 || node.kind() == "scoped_identifier";
    let nodes = below(syntax.root(), |node| !node.kind().contains("comment") && !is_whole(&node));
    let words = nodes.filter(|node| is_whole(node) && !node.kind().contains("comment"));
    words.flat_map(|node| split(syntax.text(node))).collect()
}
