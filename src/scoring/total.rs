//! From an automatic score to a total, with the teacher's marks and lateness.

use serde::Serialize;

use crate::results::class::{Class, Student};

const DAY: u64 = 86_400;

#[derive(Default, Serialize)]
pub struct Breakdown {
    /// Manual parts and the adjustment together.
    added: f64,
    /// A day that has begun counts in full. `None` where the download says only "late".
    pub days_late: Option<f64>,
    pub penalty: f64,
    /// What the teacher has yet to supply before there is a total.
    pub lacking: Vec<String>,
}

impl Breakdown {
    /// `possible` includes the manual parts.
    pub fn of(class: &Class, student: &Student, possible: Option<f64>) -> Self {
        let marks = &student.marks;
        let downloaded = student.late_seconds.map(|seconds| seconds.div_ceil(DAY) as f64);
        let days_late = marks.days_late.or(downloaded).or((!student.late).then_some(0.0));
        let charged = (days_late.unwrap_or(0.0) - marks.extension).max(0.0);
        let mut lacking = Vec::new();
        if student.submitted && marks.r#override.is_none() {
            let unmarked = class
                .manual_parts
                .iter()
                .enumerate()
                .filter(|(index, _)| marks.parts.get(*index).is_none_or(Option::is_none));
            lacking.extend(unmarked.map(|(_, part)| format!("{} is not marked yet", part.name)));
            if days_late.is_none() && class.late_rate.is_some() {
                lacking.push("late, but the days are missing; give `days_late` in the marks".into());
            }
        }
        Self {
            added: marks.parts.iter().flatten().sum::<f64>() + marks.adjust,
            days_late,
            penalty: class.late_rate.unwrap_or(0.0) * charged * possible.unwrap_or(0.0),
            lacking,
        }
    }

    pub fn total(&self, automatic: f64) -> Option<f64> {
        // A package may score below zero, which stands unless marks or lateness change it.
        let is_plain = self.added == 0.0 && self.penalty == 0.0;
        let total = if is_plain { automatic } else { (automatic + self.added - self.penalty).max(0.0) };
        self.lacking.is_empty().then_some(total)
    }
}
