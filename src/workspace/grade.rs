//! `[grade]`: the options of `judge grade` that a course repeats every week.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::config::schema::RubricConfig;
use super::config::values::{At, List, Text};
use super::load::Workspace;
use crate::model::error::{Error, Result};
use crate::results::class::{ManualPart, RubricItem};

/// As flags or as keys. Those that are text are read where they are used.
#[derive(Clone, Debug, Default)]
pub struct GradeOptions {
    pub roster: Option<PathBuf>,
    pub marks: Vec<PathBuf>,
    pub assignment: Option<String>,
    pub layout: Option<Given>,
    pub git: Option<Given>,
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

impl Workspace {
    /// A flag beats its key.
    pub fn grade_options(&self, flags: GradeOptions) -> GradeOptions {
        let (table, root) = (&self.config.grade, &self.root);
        let given = |value: &Option<At<Text>>| {
            value.as_ref().map(|value| Given { text: (**value).0.clone(), place: Some(value.clone()) })
        };
        let paths = |given: Vec<PathBuf>, key: &Option<At<List>>| match given.is_empty() {
            true => key.iter().flat_map(|list| &list.0).map(|path| root.join(path)).collect(),
            false => given,
        };
        GradeOptions {
            roster: flags.roster.or(table.roster.as_ref().map(|path| root.join(path))),
            marks: paths(flags.marks, &table.marks),
            assignment: flags.assignment.or(table.assignment.clone()),
            layout: flags.layout.or(given(&table.layout)),
            git: flags.git.or(given(&table.git)),
            late: flags.late.or(given(&table.late)),
            late_cap: flags.late_cap.or(given(&table.late_cap)),
            late_of: flags.late_of.or(given(&table.late_of)),
            grace: flags.grace.or(given(&table.grace)),
            due: flags.due.or(given(&table.due)),
            previous: paths(flags.previous, &table.previous),
            rescale: flags.rescale || table.rescale,
            strict: flags.strict || table.strict,
        }
    }

    /// Reads a flag's or a key's value, with an error that points at it.
    pub fn read_given<T>(
        &self,
        given: &Option<Given>,
        read: fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let read = |Given { text, place }: &Given| {
            read(text).map_err(|why| {
                place.as_ref().map_or(Error::Usage(why.clone()), |place| self.config.error(place, why))
            })
        };
        given.as_ref().map(read).transpose()
    }

    pub fn renamed_and_dropped(&self) -> (BTreeMap<String, String>, Vec<String>) {
        (self.config.grade.renamed.clone(), self.config.grade.dropped.clone())
    }

    pub fn rubric(&self) -> Result<Vec<ManualPart>> {
        let config = &self.config;
        let mut parts = Vec::<ManualPart>::new();
        for RubricConfig { name, points, items } in &config.grade.rubric {
            if name.trim().is_empty()
                || parts.iter().any(|part| part.name.to_lowercase() == name.to_lowercase())
            {
                return Err(config.error(name, "give each part of the rubric a name of its own"));
            } else if !(points.is_finite() && **points > 0.0) {
                return Err(config.error(points, "a part's points must be above 0"));
            } else if let Some(cost) = items.values().find(|cost| !(cost.is_finite() && ***cost <= 0.0)) {
                return Err(config.error(cost, "an item takes points away; write a number such as -2, or 0"));
            }
            let mut items = Vec::from_iter(items);
            items.sort_by_key(|(_, cost)| cost.span().start);
            let items =
                items.into_iter().map(|(name, cost)| RubricItem { name: name.clone(), points: **cost });
            parts.push(ManualPart {
                name: name.to_string(),
                points: **points,
                in_rubric: true,
                items: items.collect(),
            });
        }
        Ok(parts)
    }
}
