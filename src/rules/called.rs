//! What the cases call.

use std::collections::HashSet;

use super::facts::Part;
use crate::model::problem::Problem;
use crate::model::source::Purpose;
use crate::model::unit_test::SuiteKind;

#[derive(Default)]
pub struct Called {
    /// The solution runs as a program.
    pub is_started: bool,
    names: HashSet<String>,
    /// The words of a suite: any method among them may be called.
    words: HashSet<String>,
}

impl Called {
    pub fn of(problem: &Problem) -> Self {
        match (&problem.submissions.purpose, problem.judging.suite()) {
            (Purpose::Calls(functions), _) => {
                Self { names: functions.names.iter().cloned().collect(), ..Self::default() }
            }
            (Purpose::Suite(target), Some(suite)) => {
                let is_small = |file: &&crate::model::source::SourceFile| {
                    file.path.metadata().is_ok_and(|it| it.len() < 4 << 20)
                };
                let mut words = HashSet::new();
                for file in suite.files.iter().filter(is_small) {
                    let text = file.text().replace("test.main", "");
                    words.extend(
                        text.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).map(String::from),
                    );
                }
                words.remove("");
                let defined = HashSet::<&String>::from_iter(target.defines.values().flatten());
                let names = words
                    .iter()
                    .filter(|word| defined.is_empty() || defined.contains(word))
                    .cloned()
                    .collect();
                let is_started = suite.kind == SuiteKind::Command
                    || ["subprocess", "runpy", "exec"].iter().any(|it| words.contains(*it));
                Self { is_started, names, words }
            }
            _ => Self { is_started: true, ..Self::default() },
        }
    }

    pub fn holds(&self, part: &Part) -> bool {
        self.names.contains(&part.name) || (part.is_method && self.words.contains(&part.name))
    }
}
