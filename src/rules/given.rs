//! The lines that a student was given.

use std::collections::HashMap;

use super::languages::support_for;
use super::syntax::shapes::function;
use crate::lang::Language;
use crate::model::problem::SubmissionRules;
use crate::submission::starter_files;
use crate::syntax::tree::{Syntax, below};

/// How often the starter has each line, with the name of its function.
pub struct StarterLines(HashMap<(String, String), usize>);

impl StarterLines {
    pub fn of(rules: &SubmissionRules, language: &Language) -> Self {
        let mut counts = HashMap::new();
        for line in starter_files(rules).flat_map(|file| placed_lines(language, &file.text())) {
            *counts.entry(line).or_default() += 1;
        }
        Self(counts)
    }

    /// The numbers of the lines of `text` that the starter has. A line of the starter's excuses one line, once.
    pub fn found_in(&mut self, language: &Language, text: &str) -> Vec<usize> {
        let lines = if self.0.is_empty() { Vec::new() } else { placed_lines(language, text) };
        let mut is_given = |line: &(String, String)| {
            self.0.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        };
        (1..).zip(lines).filter_map(|(number, line)| is_given(&line).then_some(number)).collect()
    }
}

/// Each line without its spaces, braces and comments, and the name of the function that it is in.
fn placed_lines(language: &Language, text: &str) -> Vec<(String, String)> {
    let Some((words, syntax)) = support_for(language).vocabulary.zip(Syntax::parse(language.grammar, text))
    else {
        return Vec::new();
    };
    let mut lines = vec![(String::new(), String::new()); syntax.root().end_position().row + 1];
    for token in below(syntax.root(), |node| !node.is_extra())
        .filter(|node| node.child_count() == 0 && !node.is_extra())
    {
        let letters = syntax.text(token).chars().filter(|&c| !c.is_whitespace() && c != '{' && c != '}');
        lines[token.start_position().row].1.extend(letters);
    }
    for node in below(syntax.root(), |node| function(words, &syntax, node).is_none()) {
        if let Some(function) = function(words, &syntax, node) {
            let name = String::from_iter(function.name.chars().take(100));
            lines[node.start_position().row..=node.end_position().row]
                .iter_mut()
                .for_each(|line| line.0.clone_from(&name));
        }
    }
    lines
}
