//! From an automatic score to a total, with the teacher's marks and lateness.

use serde::Serialize;

use super::tidy;
use crate::results::class::{Class, LateOf, Student};

const DAY: f64 = 86_400.0;

#[derive(Default, Serialize)]
pub struct Breakdown {
    /// Manual parts and the adjustment together.
    added: f64,
    /// A day that has begun counts in full. `None` where the download says only "late".
    pub days_late: Option<f64>,
    pub penalty: f64,
    /// Whether `late_cap` lessened the penalty.
    #[serde(skip)]
    pub is_capped: bool,
    /// What the teacher has yet to supply before there is a total.
    pub lacking: Vec<String>,
}

impl Breakdown {
    /// `possible` includes the manual parts.
    pub fn of(class: &Class, student: &Student, possible: Option<f64>, automatic: Option<f64>) -> Self {
        let marks = &student.marks;
        let days_beyond = |extension: f64| match (marks.days_late, student.late_seconds) {
            (Some(days), _) => Some(tidy(days - extension).ceil().max(0.0)),
            (None, Some(seconds)) => {
                let over = seconds as f64 - (extension * DAY).round();
                Some(if over > class.grace_seconds as f64 { (over / DAY).ceil() } else { 0.0 })
            }
            (None, None) => (!student.late).then_some(0.0),
        };
        let days_late = days_beyond(0.0);
        let share = class.late_rate.unwrap_or(0.0) * days_beyond(marks.extension).unwrap_or(0.0);
        let capped = class.late_cap.map_or(share, |cap| share.min(cap));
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
        let added = marks.parts.iter().flatten().sum::<f64>() + marks.adjust;
        let penalty = match class.late_of {
            LateOf::Possible => capped * possible.unwrap_or(0.0),
            LateOf::Earned => capped.min(1.0) * (automatic.unwrap_or(0.0) + added).max(0.0),
        };
        Self { added, days_late, penalty, is_capped: tidy(capped) < tidy(share), lacking }
    }

    pub fn total(&self, automatic: f64) -> Option<f64> {
        // A package may score below zero, which stands unless marks or lateness change it.
        let is_plain = self.added == 0.0 && self.penalty == 0.0;
        let total = if is_plain { automatic } else { (automatic + self.added - self.penalty).max(0.0) };
        self.lacking.is_empty().then_some(total)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::scoring::fixtures::class_of_one;

    /// Out of 200 points.
    fn total(class: Value, student: Value, automatic: f64) -> Option<f64> {
        let class = class_of_one(class, student);
        Breakdown::of(&class, &class.students[0], Some(200.0), Some(automatic)).total(automatic).map(tidy)
    }

    #[test]
    fn each_day_begun_beyond_the_extension_costs_a_share_of_the_points_possible() {
        for (seconds, marks, expected) in [
            (Some(1), json!({}), Some(60.0)),
            (Some(86_400), json!({}), Some(60.0)),
            (Some(86_401), json!({}), Some(40.0)),
            (Some(86_401), json!({"extension": 1}), Some(60.0)),
            (Some(86_401), json!({"extension": 5}), Some(80.0)),
            (Some(86_401), json!({"days_late": 0}), Some(80.0)),
            (None, json!({"days_late": 3, "adjust": 5}), Some(25.0)),
            (None, json!({"days_late": 9}), Some(0.0)),
            (None, json!({}), None),
        ] {
            let student = json!({"late": true, "late_seconds": seconds, "marks": marks});
            assert_eq!(total(json!({"late_rate": 0.1}), student.clone(), 80.0), expected, "{student}");
        }
        for seconds in [None, Some(86_401)] {
            let student = json!({"late": true, "late_seconds": seconds});
            assert_eq!(total(json!({}), student, 80.0), Some(80.0), "without a rate, lateness is free");
        }
    }

    #[test]
    fn marks_are_added_and_a_blank_part_leaves_no_total() {
        let class =
            json!({"manual_parts": [{"name": "Style", "points": 10}, {"name": "Tests", "points": 5}]});
        for (student, automatic, expected) in [
            (json!({"marks": {"parts": [7, 0]}}), 80.0, Some(87.0)),
            (json!({"marks": {"parts": [7, 5], "adjust": -2.5}}), 80.0, Some(89.5)),
            (json!({"marks": {"parts": [7, 5], "adjust": -100}}), 80.0, Some(0.0)),
            (json!({"marks": {"parts": [7, null]}}), 80.0, None),
            (json!({}), 80.0, None),
            (json!({"submitted": false}), 0.0, Some(0.0)),
        ] {
            assert_eq!(total(class.clone(), student.clone(), automatic), expected, "{student}");
        }
    }
}
