//! Answers with which a checker would check nothing.

use std::io::{self, Read};

use super::compare::Comparer;
use super::contains::LARGEST_ANSWER;
use super::extract::{Captured, LONGEST_LINE};
use super::numbers::next_number;
use super::pieces::{self, Commas, Kind};
use super::window::Window;
use crate::model::judging::{Comparison, Search};

impl Comparer {
    /// Why no output can be held against this answer, as words that follow "the answer".
    pub fn answer_fault(&mut self, how: &Comparison, answer: &mut dyn Read) -> io::Result<Option<String>> {
        let Some(pattern) = how.extract else { return in_text(how, answer, self.spare()) };
        let mut captured = Captured::new(pattern.regex(), answer);
        let fault = in_text(how, &mut captured, self.spare())?;
        io::copy(&mut captured, &mut io::sink())?;
        Ok(if captured.overflowed {
            Some(format!("has a line longer than {LONGEST_LINE}, which `extract` does not search"))
        } else if captured.first.is_none() {
            Some(format!(
                "has nothing that extract = '{}' captures; correct the answer or the pattern, which is tried on one line at a time",
                pattern.regex()
            ))
        } else {
            fault
        })
    }
}

fn in_text(how: &Comparison, answer: &mut dyn Read, buffer: &mut [u8]) -> io::Result<Option<String>> {
    match how.search {
        None => Ok(None),
        Some(Search::Numbers) => {
            let first = next_number(&mut Window::new(answer, buffer), Commas::GroupDigits)?;
            Ok(first.is_none().then(|| {
                "has no number, so the `numbers` checker would pass an empty output; add one, or use kind = \"contains\"".into()
            }))
        }
        Some(Search::Lines) => {
            let mut answer = answer.take(LARGEST_ANSWER.0 + 1);
            let is_blank = is_blank(&mut Window::new(&mut answer, buffer))?;
            io::copy(&mut answer, &mut io::sink())?;
            Ok(if answer.limit() == 0 {
                Some(format!(
                    "is larger than the {LARGEST_ANSWER} that `contains` takes; use kind = \"tokens\""
                ))
            } else {
                is_blank.then(|| {
                    "is empty, so the `contains` checker would pass any output; write the lines that it must have".into()
                })
            })
        }
    }
}

fn is_blank(window: &mut Window) -> io::Result<bool> {
    while let Some((kind, _)) = pieces::next(window, Commas::Separate)? {
        if kind != Kind::LineEnd {
            return Ok(false);
        }
        window.advance(1);
    }
    Ok(true)
}
