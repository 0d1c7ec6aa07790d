//! What is left of a source after renaming and reordering: no fingerprint depends on where a statement stands.

use std::collections::HashMap;

use super::tokens::{Token, TokenKind, parse};
use crate::results::document::SourceText;
use crate::results::similar::Passage;

/// The lengths of the runs of tokens that are taken from a statement.
const RUNS: [usize; 2] = [2, 4];
const TEXT_RUN: usize = 3;
/// Stands before and after each statement.
const EDGE: u64 = 0;
/// Marks the second time that a fingerprint occurs.
const AGAIN: u64 = 3;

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

pub fn hash_text(text: &str) -> u64 {
    hash(text.bytes().map(u64::from))
}

/// Something too short is one run.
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

pub fn fingerprints(sources: &[SourceText]) -> Vec<Fingerprint> {
    let of_file = |(file, source): (usize, &SourceText)| {
        of_statements(file, &parse(&source.name, &source.text).statements)
    };
    sources.iter().enumerate().flat_map(of_file).collect()
}

pub fn of_statements(file: usize, statements: &[Vec<Token>]) -> Vec<Fingerprint> {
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
