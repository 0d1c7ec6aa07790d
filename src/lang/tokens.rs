//! Source code without what a copier changes first: names, literals, comments, layout and imports.

use std::sync::LazyLock;

use regex::Regex;

use super::registry::of_file;
use super::syntax::{Syntax, below, line_of};

const LEFT_OUT: [&str; 6] =
    ["import", "include", "using_declaration", "use_declaration", "package", "comment"];

/// Each token, with its line from 1.
pub fn tokens<'a>(name: &str, text: &'a str) -> Vec<(&'a str, usize)> {
    let Some(syntax) = Syntax::parse(of_file(name).and_then(|language| language.grammar()), text) else {
        return words(text);
    };
    let is_left_out = |kind: &str| LEFT_OUT.iter().any(|part| kind.contains(part));
    let is_text = |kind: &str| kind.contains("string") || kind.starts_with("char");
    let nodes = below(syntax.root(), |node| !is_left_out(node.kind()) && !is_text(node.kind()));
    let token = |node: tree_sitter::Node| {
        let own = syntax.text(node);
        let token = match node.kind() {
            kind if is_left_out(kind) || own.is_empty() => return None,
            kind if is_text(kind) && node.is_named() => "text",
            _ if node.child_count() > 0 => return None,
            _ if own.starts_with(|c: char| c.is_ascii_digit()) => "0",
            _ if node.is_named() => "name",
            _ => own,
        };
        Some((token, line_of(node)))
    };
    nodes.filter_map(token).collect()
}

/// For a language with no grammar.
fn words(text: &str) -> Vec<(&str, usize)> {
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"\w+|"[^"]*"|\S"#).ok());
    fn blanked(token: &str) -> &str {
        if token.starts_with(|c: char| c.is_alphanumeric() || "_\"".contains(c)) { "name" } else { token }
    }
    let lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !["#", "//", "--"].iter().any(|mark| line.trim_start().starts_with(mark)));
    lines
        .flat_map(|(line, number)| {
            TOKEN
                .iter()
                .flat_map(move |token| token.find_iter(line))
                .map(move |token| (blanked(token.as_str()), number))
        })
        .collect()
}

/// The keywords and names in a source, those of its imports among them. A dotted name is one word.
pub fn code_words<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
    let split = |text: &'a str| {
        text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|word| !word.is_empty())
    };
    let Some(syntax) = Syntax::parse(of_file(name).and_then(|language| language.grammar()), text) else {
        return split(text).collect();
    };
    let is_whole = |node: &tree_sitter::Node| node.child_count() == 0 || node.kind() == "scoped_identifier";
    let nodes = below(syntax.root(), |node| !node.kind().contains("comment") && !is_whole(&node));
    let words = nodes.filter(|node| is_whole(node) && !node.kind().contains("comment"));
    words.flat_map(|node| split(syntax.text(node))).collect()
}
