//! `[[grade.rubric]]`: the parts that staff mark in the page.

use super::config::schema::{Config, RubricConfig};
use crate::model::error::Result;
use crate::results::class::{ManualPart, RubricItem};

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
