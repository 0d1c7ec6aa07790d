//! What a copy keeps of its source: code, and what the author was free to choose.

use std::collections::HashSet;

use super::fingerprints::{Fingerprint, hash, hash_text, of_statements};
use super::tokens::{TokenKind, parse};
use crate::model::verdict::Verdict;
use crate::results::document::{CaseResult, SourceText};
use crate::results::similar::TraitKind;

/// The marks whose spacing is a habit.
const SPACED: [char; 6] = ['=', ',', '(', '{', ';', '+'];

pub struct Trait<'a> {
    pub kind: TraitKind,
    pub hash: u64,
    /// What shows it to a reader.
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

/// Each such case, with a hash of what came out.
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
