//! `[grade]`: the options of `judge grade` that a course repeats every week.

use std::path::{Path, PathBuf};

use super::config::schema::{Config, GradeConfig, RubricConfig};
use super::config::values::{At, Text};
use crate::model::error::Result;
use crate::results::class::{ManualPart, RubricItem};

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

pub(super) fn parts(config: &Config) -> Result<Vec<ManualPart>> {
    let mut parts = Vec::<ManualPart>::new();
    for RubricConfig { name, points, items } in &config.grade.rubric {
        if name.trim().is_empty() || parts.iter().any(|part| part.name.to_lowercase() == name.to_lowercase())
        {
            return Err(config.error(name, "give each part of the rubric a name of its own"));
        } else if !(points.is_finite() && **points > 0.0) {
            return Err(config.error(points, "a part's points must be above 0"));
        } else if let Some(cost) = items.values().find(|cost| !(cost.is_finite() && ***cost <= 0.0)) {
            return Err(config.error(cost, "an item takes points away; write a number such as -2, or 0"));
        }
        let mut items = Vec::from_iter(items);
        items.sort_by_key(|(_, cost)| cost.span().start);
        let items = items.into_iter().map(|(name, cost)| RubricItem { name: name.clone(), points: **cost });
        parts.push(ManualPart {
            name: name.to_string(),
            points: **points,
            in_rubric: true,
            items: items.collect(),
        });
    }
    Ok(parts)
}
