//! `[grade]`: the options of `judge grade` that a course repeats every week.

use std::path::{Path, PathBuf};

use super::config::schema::GradeConfig;
use super::config::values::{At, Text};

/// As flags or as keys. Those that are text are read where they are used.
#[derive(Clone, Debug, Default)]
pub struct GradeOptions {
    pub roster: Option<PathBuf>,
    pub marks: Vec<PathBuf>,
    pub assignment: Option<String>,
    pub layout: Option<Given>,
    pub late: Option<Given>,
    pub late_cap: Option<Given>,
    pub late_of: Option<Given>,
    pub grace: Option<Given>,
    pub due: Option<Given>,
    pub previous: Vec<PathBuf>,
    pub rescale: bool,
    pub strict: bool,
}

/// A value, and where to point if it is wrong.
#[derive(Clone, Debug)]
pub struct Given {
    pub text: String,
    pub place: Option<At<Text>>,
}

impl From<String> for Given {
    fn from(text: String) -> Self {
        Self { text, place: None }
    }
}

impl GradeOptions {
    /// A flag beats its key.
    pub(super) fn or(self, table: &GradeConfig, root: &Path) -> Self {
        let given = |value: &Option<At<Text>>| {
            value.as_ref().map(|value| Given { text: (**value).0.clone(), place: Some(value.clone()) })
        };
        let path = |path: &Option<String>| path.as_ref().map(|path| root.join(path));
        Self {
            roster: self.roster.or(path(&table.roster)),
            marks: match self.marks.is_empty() {
                true => table.marks.iter().flat_map(|list| &list.0).map(|path| root.join(path)).collect(),
                false => self.marks,
            },
            assignment: self.assignment.or(table.assignment.clone()),
            layout: self.layout.or(given(&table.layout)),
            late: self.late.or(given(&table.late)),
            late_cap: self.late_cap.or(given(&table.late_cap)),
            late_of: self.late_of.or(given(&table.late_of)),
            grace: self.grace.or(given(&table.grace)),
            due: self.due.or(given(&table.due)),
            previous: match self.previous.is_empty() {
                true => table.previous.iter().flat_map(|list| &list.0).map(|path| root.join(path)).collect(),
                false => self.previous,
            },
            rescale: self.rescale || table.rescale,
            strict: self.strict || table.strict,
        }
    }
}
