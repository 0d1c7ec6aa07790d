//! What broken rules take off a score.

use super::tidy;
use crate::results::document::SolutionResult;

/// Each in turn takes its points, or as many as are left, and then says what it took.
pub fn take_deductions(result: &mut SolutionResult) {
    let Some(score) = &mut result.score else { return };
    for deduction in &mut result.deductions {
        deduction.points = deduction.points.min(score.max(0.0));
        *score = tidy(*score - deduction.points);
    }
}
