//! Source code as statements of tokens, without layout and imports, and its comments apart.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::lang::of_file;
use crate::syntax::tree::{Syntax, below, line_of};

const LEFT_OUT: [&str; 7] =
    ["import", "include", "using_declaration", "use_declaration", "package", "comment", "modifiers"];
const STATEMENTS: [&str; 6] = ["statement", "declaration", "definition", "block", "body", "_item"];
/// Without the words of loops, `for (a; b; c)` and `a; while (b) c;` are the same three statements.
const SKIPPED: [&str; 8] = ["for", "while", "do", "loop", "(", ")", ",", ":"];
const ENDS: [&str; 3] = ["{", "}", ";"];
/// The fields of a node that hold something called, or a member.
const USED: [&str; 7] = ["function", "field", "attribute", "property", "macro", "constructor", "method"];

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    /// What a copier cannot rename: a keyword, an operator, a number or a library's name.
    Fixed,
    /// A name that the author chose.
    Name,
    Text,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// From 1.
    pub line: usize,
}

pub struct Parsed<'a> {
    /// The head of a loop or of a function is a statement of its own.
    pub statements: Vec<Vec<Token<'a>>>,
    pub comments: Vec<&'a str>,
}

pub fn parse<'a>(name: &str, text: &'a str) -> Parsed<'a> {
    let syntax = Syntax::parse(of_file(name).and_then(|language| language.grammar), text);
    let mut parsed = syntax.map_or_else(|| of_lines(text), |syntax| of_tree(&syntax));
    parsed.statements.retain(|statement| !statement.is_empty());
    parsed
}

fn add<'a>(statements: &mut Vec<Vec<Token<'a>>>, token: Token<'a>) {
    if ENDS.contains(&token.text) {
        statements.push(Vec::new());
    } else if let Some(last) = statements.last_mut().filter(|_| !SKIPPED.contains(&token.text)) {
        last.push(token);
    }
}

fn of_tree<'a>(syntax: &Syntax<'a>) -> Parsed<'a> {
    let is_left_out = |node: Node| LEFT_OUT.iter().any(|part| node.kind().contains(part));
    let is_text =
        |node: Node| node.is_named() && (node.kind().contains("string") || node.kind().starts_with("char"));
    let (mut statements, mut ends, mut comments) = (vec![Vec::new()], Vec::new(), Vec::new());
    let (mut used, mut chosen) = (HashSet::new(), HashSet::new());
    for node in below(syntax.root(), |node| !is_left_out(node) && !is_text(node)) {
        let (kind, text) = (node.kind(), syntax.text(node));
        while ends.pop_if(|end| *end <= node.start_byte()).is_some() {
            statements.push(Vec::new());
        }
        if is_left_out(node) || text.is_empty() {
            comments.extend(kind.contains("comment").then_some(text));
            continue;
        } else if node.child_count() > 0 && !is_text(node) {
            if STATEMENTS.iter().any(|ending| kind.ends_with(ending)) {
                statements.push(Vec::new());
                ends.push(node.end_byte());
            }
            let fields = USED.into_iter().chain(kind.ends_with("invocation").then_some("name"));
            used.extend(fields.filter_map(|field| node.child_by_field_name(field)).map(|child| child.id()));
            if kind == "field_access" {
                // As `System` in `System.out`.
                used.extend(node.child(0).map(|child| child.id()));
            }
            continue;
        }
        let is_type = kind == "type_identifier";
        if kind.ends_with("identifier") && !is_type && !used.contains(&node.id()) {
            chosen.insert(text);
        }
        let kind = if is_text(node) { TokenKind::Text } else { TokenKind::Fixed };
        add(&mut statements, Token { kind, text, line: line_of(node) });
    }
    // A name that is only ever called, a member or a type is taken for a library's.
    for token in statements.iter_mut().flatten().filter(|token| chosen.contains(token.text)) {
        token.kind = TokenKind::Name;
    }
    Parsed { statements, comments }
}

/// For a language with no grammar, where a keyword cannot be told from a name.
fn of_lines(text: &str) -> Parsed<'_> {
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"\w+|"[^"]*"|\S"#).ok());
    let is_code = |line: &str| !["#", "//", "--"].iter().any(|mark| line.trim_start().starts_with(mark));
    let mut statements = Vec::new();
    for (text, line) in text.lines().zip(1..).filter(|line| is_code(line.0)) {
        statements.push(Vec::new());
        for text in TOKEN.iter().flat_map(|token| token.find_iter(text)).map(|token| token.as_str()) {
            let kind = match text.chars().next() {
                Some('"') => TokenKind::Text,
                Some(first) if first.is_alphabetic() || first == '_' => TokenKind::Name,
                _ => TokenKind::Fixed,
            };
            add(&mut statements, Token { kind, text, line });
        }
    }
    Parsed { statements, comments: text.lines().filter(|line| !is_code(line)).collect() }
}
