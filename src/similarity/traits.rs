//! What a copy keeps of its source: code, and what the author was free to choose.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::lang::of_file;
use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, SourceText};
use crate::results::similar::{Passage, TraitKind};
use crate::syntax::tree::{Syntax, below, line_of};

/// The marks whose spacing is a habit.
const SPACED: [char; 6] = ['=', ',', '(', '{', ';', '+'];

pub struct Trait<'a> {
    pub kind: TraitKind,
    pub hash: u64,
    /// The text that shows the trait to a reader.
    pub example: &'a str,
}

/// Each trait once, where it first occurs, and the fingerprints that were found on the way.
pub fn traits<'a>(sources: &'a [SourceText], cases: &'a [CaseResult]) -> (Vec<Trait<'a>>, Vec<Fingerprint>) {
    let (mut traits, mut prints, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut add = |kind: TraitKind, value: u64, example: &'a str| {
        let hash = hash([kind as u64, value]);
        if seen.insert(hash) {
            traits.push(Trait { kind, hash, example });
        }
    };
    for (file, source) in sources.iter().enumerate() {
        let (parsed, lines) = (parse(&source.name, &source.text), Vec::from_iter(source.text.lines()));
        for print in of_statements(file, &parsed.statements) {
            let line = lines.get(print.passage.first_line.saturating_sub(1));
            add(TraitKind::Code, print.hash, line.copied().unwrap_or_default());
            prints.push(print);
        }
        for token in parsed.statements.iter().flatten() {
            match token.kind {
                TokenKind::Name => add(TraitKind::Name, hash_text(token.text), token.text),
                TokenKind::Text => add(TraitKind::Text, hash_text(token.text), token.text),
                TokenKind::Fixed => {}
            }
        }
        for line in parsed.comments.iter().flat_map(|comment| comment.lines()) {
            let words = line.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            if !words.is_empty() {
                add(TraitKind::Comment, hash_text(&words), line);
            }
        }
        let coded = HashSet::<_>::from_iter(parsed.statements.iter().flatten().map(|token| token.line));
        for (line, _) in lines.iter().zip(1..).filter(|line| coded.contains(&line.1)) {
            habits(line).for_each(|habit| add(TraitKind::Layout, habit, line));
        }
    }
    // One mistake fails many cases, so they are one trait together.
    let wrong = wrong_outputs(cases);
    if let Some((first, _)) = wrong.first() {
        let all = wrong.iter().flat_map(|(case, output)| [hash_text(case), *output]);
        add(TraitKind::WrongOutput, hash(all), first);
    }
    (traits, prints)
}

/// Each case with a wrong answer, with a hash of what came out.
pub fn wrong_outputs(cases: &[CaseResult]) -> Vec<(&str, u64)> {
    Vec::from_iter(cases.iter().filter(|case| case.verdict == Verdict::Wa).filter_map(|case| {
        let shown = case.detail.as_ref().map(|detail| [&detail.diff, &detail.returned])?;
        shown
            .iter()
            .any(|text| !text.is_empty())
            .then(|| (&*case.case, hash(shown.map(|text| hash_text(text)))))
    }))
}

/// A line's indentation, and the blanks around its marks.
fn habits(line: &str) -> impl Iterator<Item = u64> {
    let leading = |text: &str| hash_text(&text[..text.len() - text.trim_start().len()]);
    let trailing = |text: &str| hash_text(&text[text.trim_end().len()..]);
    let code = line.trim_start();
    let around = code
        .match_indices(SPACED)
        .map(move |(at, mark)| hash([trailing(&code[..at]), hash_text(mark), leading(&code[at + 1..])]));
    around.chain([leading(line)])
}

/// The lengths of the runs of tokens that are taken from a statement.
const RUNS: [usize; 2] = [2, 4];
const TEXT_RUN: usize = 3;
/// Stands before and after each statement.
const EDGE: u64 = 0;
/// Marks the second time that a fingerprint occurs.
const AGAIN: u64 = 3;

/// What is left of some code after renaming and reordering. It does not depend on where a statement stands.
pub struct Fingerprint {
    pub hash: u64,
    pub passage: Passage,
}

/// FNV-1a, since the result must be the same on every machine.
pub fn hash(values: impl IntoIterator<Item = u64>) -> u64 {
    let step = |hash: u64, value: u64| {
        let mixed = (hash ^ value).wrapping_mul(0x100_0000_01b3);
        mixed ^ (mixed >> 29)
    };
    values.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// Each fingerprint's hash, and another for one that recurs. Counting further would reward mere repetition.
pub fn distinct(prints: &[Fingerprint]) -> Vec<u64> {
    let mut hashes = Vec::from_iter(prints.iter().map(|print| print.hash));
    hashes.sort_unstable();
    let counted = |same: &[u64]| [same[0], hash([same[0], AGAIN])].into_iter().take(same.len());
    hashes.chunk_by(u64::eq).flat_map(counted).collect()
}

fn hash_text(text: &str) -> u64 {
    hash(text.bytes().map(u64::from))
}

/// The hash of each run of `length` values. Fewer values than that are one run.
fn runs(values: &[u64], length: usize) -> impl Iterator<Item = u64> {
    values.windows(length.min(values.len()).max(1)).map(|run| hash(run.iter().copied()))
}

fn blanked(token: &Token) -> u64 {
    match token.kind {
        TokenKind::Fixed => hash_text(token.text),
        TokenKind::Name => 1,
        TokenKind::Text => 2,
    }
}

/// The words of a string, each with the mark that follows it.
fn words(text: &str) -> Vec<u64> {
    text.trim_matches(['"', '\'']).split_inclusive(|c: char| !c.is_alphanumeric()).map(hash_text).collect()
}

fn of_statements(file: usize, statements: &[Vec<Token>]) -> Vec<Fingerprint> {
    let mut prints = Vec::new();
    let mut last_uses = HashMap::new();
    for statement in statements {
        let shape = Vec::from_iter([EDGE].into_iter().chain(statement.iter().map(blanked)).chain([EDGE]));
        let mut add = |hash, first: usize, last: usize| {
            let line = |at: usize| statement[at.clamp(1, statement.len()) - 1].line;
            prints.push(Fingerprint {
                hash,
                passage: Passage { file, first_line: line(first), last_line: line(last) },
            });
        };
        for length in RUNS {
            runs(&shape, length).enumerate().for_each(|(at, run)| add(run, at, at + length - 1));
        }
        for (token, at) in statement.iter().zip(1..) {
            if token.kind == TokenKind::Text {
                runs(&words(token.text), TEXT_RUN).for_each(|run| add(hash([run]), at, at));
            } else if token.kind == TokenKind::Name {
                // Two uses of a name in a row. Its first mention is left out, since declarations move freely.
                let around = hash(shape[at - 1..=at + 1].iter().copied());
                let is_known = last_uses.contains_key(token.text);
                if let Some(Some(before)) = last_uses.insert(token.text, is_known.then_some(around)) {
                    add(hash([before, around]), at, at);
                }
            }
        }
    }
    prints
}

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

fn parse<'a>(name: &str, text: &'a str) -> Parsed<'a> {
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
