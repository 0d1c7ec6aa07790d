//! Files that look like a student's program and are not: unit tests, and starter code left as it was.

use std::collections::HashSet;

use super::names::words;
use crate::lang;
use crate::model::problem::Problem;
use crate::model::source::SourceFile;
use crate::submission::starter_files;
use crate::syntax::source_text::read;
use crate::text::stem;

pub struct TestsAndStarter {
    starter: HashSet<String>,
    /// In a problem called `primality_test`, that word says nothing about a file.
    names_tell: bool,
}

fn has_test_word(name: &str) -> bool {
    words(name).iter().any(|word| word == "test" || word == "tests")
}

fn without_spacing(file: &SourceFile) -> String {
    read(file).split_whitespace().collect()
}

impl TestsAndStarter {
    pub fn of(problem: &Problem) -> Self {
        Self {
            starter: starter_files(&problem.submissions).map(|file| without_spacing(&file)).collect(),
            names_tell: !has_test_word(&problem.name),
        }
    }

    pub fn is_named_as_test(&self, file: &SourceFile) -> bool {
        self.names_tell && has_test_word(&stem(&file.name))
    }

    pub fn is_unit_test(&self, file: &SourceFile) -> bool {
        self.is_named_as_test(file) && {
            let text = read(file);
            lang::marks(|language| language.conventions().unit_test_marks).any(|mark| text.contains(mark))
        }
    }

    pub fn is_starter(&self, file: &SourceFile) -> bool {
        !self.starter.is_empty() && self.starter.contains(&without_spacing(file))
    }
}
