//! The `contains` checker: each line of the answer, in order, among any other output.

use std::collections::HashSet;
use std::io;

use super::difference::{Difference, as_added_lines};
use super::pieces::{self, Commas, Kind};
use super::window::Window;
use crate::model::judging::Comparison;
use crate::text::excerpt;
use crate::text::units::Bytes;

/// The answer is held in memory.
pub const LARGEST_ANSWER: Bytes = Bytes::mib(1);
/// With more different numbers in the place of the answer's, an output is trying them all.
const MOST_OTHER_NUMBERS: usize = 20;

type Piece = Vec<u8>;

/// A line of the answer, searched for as Knuth, Morris and Pratt do.
struct Line {
    shown: String,
    pieces: Vec<Piece>,
    /// For each length of a partial match, the longest shorter one that ends in the same place.
    shorter: Vec<usize>,
}

impl Line {
    fn new(shown: String, pieces: Vec<Piece>) -> Self {
        let mut line = Self { shown, pieces, shorter: vec![0, 0] };
        for at in 1..line.pieces.len() {
            line.shorter.push(line.extend(line.shorter[at], &line.pieces[at]));
        }
        line
    }

    fn extend(&self, mut matched: usize, piece: &[u8]) -> usize {
        while matched > 0 && self.pieces[matched] != piece {
            matched = self.shorter[matched];
        }
        matched + usize::from(self.pieces[matched] == piece)
    }
}

#[derive(Default)]
struct Answer {
    lines: Vec<Line>,
    numbers: HashSet<Piece>,
    /// The last word before each number on its line; empty where there is none.
    labels: HashSet<Piece>,
}

impl Answer {
    fn read(how: &Comparison, window: &mut Window) -> io::Result<Self> {
        let mut answer = Self::default();
        let (mut pieces, mut label, mut shown) = (Vec::new(), Vec::new(), String::new());
        loop {
            if pieces.is_empty() && pieces::next(window, Commas::GroupDigits)?.is_some() {
                let line = window.ahead(200)?.iter().take(200).take_while(|&&byte| byte != b'\n');
                shown = excerpt(line.copied().collect::<Vec<_>>().trim_ascii_end(), 80, 1);
            }
            match take(how, window)? {
                end @ (None | Some((Kind::LineEnd, _))) => {
                    if !pieces.is_empty() {
                        answer.lines.push(Line::new(shown.clone(), std::mem::take(&mut pieces)));
                    }
                    if end.is_none() {
                        return Ok(answer);
                    }
                    label.clear();
                }
                Some((kind, piece)) => {
                    if kind == Kind::Number {
                        answer.numbers.insert(piece.clone());
                        answer.labels.insert(label.clone());
                    } else if kind == Kind::Word {
                        label.clone_from(&piece);
                    }
                    pieces.push(piece);
                }
            }
        }
    }
}

fn take(how: &Comparison, window: &mut Window) -> io::Result<Option<(Kind, Piece)>> {
    let Some((kind, text)) = pieces::next(window, Commas::GroupDigits)? else { return Ok(None) };
    let piece = if how.ignore_case { text.to_ascii_lowercase() } else { text.to_vec() };
    window.advance(piece.len());
    Ok(Some((kind, piece)))
}

pub fn first_difference(
    how: &Comparison,
    answer: &mut Window,
    output: &mut Window,
) -> io::Result<Option<Difference>> {
    let answer = Answer::read(how, answer)?;
    let start = output.ahead(400)?;
    // Most of the output is allowed to differ, so none of it is set against the answer.
    let diff = as_added_lines(&start[..start.len().min(401)], 400, 6);
    let any_label = answer.labels.contains(&Vec::new());
    let (mut found, mut matched, mut is_labelled, mut others) = (0, 0, false, HashSet::new());
    while let Some((kind, piece)) = take(how, output)? {
        if let Some(line) = answer.lines.get(found) {
            matched = line.extend(matched, &piece);
            if matched == line.pieces.len() {
                (found, matched) = (found + 1, 0);
            }
        }
        match kind {
            Kind::Word => is_labelled = answer.labels.contains(&piece),
            Kind::LineEnd => is_labelled = false,
            Kind::Number if (any_label || is_labelled) && !answer.numbers.contains(&piece) => {
                others.insert(piece);
            }
            _ => {}
        }
        if others.len() > MOST_OTHER_NUMBERS {
            return Ok(Some(Difference::plain(&format!(
                "the output offers more than {MOST_OTHER_NUMBERS} other numbers as its result; print only the right one"
            ))));
        }
    }
    let Some(Line { shown, .. }) = answer.lines.get(found) else { return Ok(None) };
    let message = match found.checked_sub(1) {
        _ if output.behind().is_empty() => format!("no output; expected `{shown}`"),
        None => format!("the output does not have `{shown}`"),
        Some(last) => format!("the output does not have `{shown}` after `{}`", answer.lines[last].shown),
    };
    Ok(Some(Difference { diff, ..Difference::plain(&message) }))
}
