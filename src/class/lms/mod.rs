//! A file for each learning management system: its download, its roster, its import and its feedback names.

mod blackboard;
mod canvas;
mod d2l;
mod definition;
mod gradescope;
mod import;
mod moodle;

pub use canvas::{before_resubmission, write_canvas_import};
pub use definition::{Lms, RosterPurpose, Teams, plain_feedback_name};
pub use moodle::write_moodle_import;

use crate::results::class::{Layout, Student};

/// The systems in the order that they are tried, with the loosest names last.
pub const ALL: [&dyn Lms; 5] =
    [&moodle::Moodle, &blackboard::Blackboard, &d2l::D2l, &gradescope::Gradescope, &canvas::Canvas];

pub fn of_layout(layout: Layout) -> Option<&'static dyn Lms> {
    ALL.into_iter().find(|lms| lms.layout() == layout)
}

/// A student's file in `feedback.zip`. `None` where the LMS could not take it.
pub fn feedback_name(layout: Layout, student: &Student) -> Option<String> {
    of_layout(layout).map_or_else(|| Some(plain_feedback_name(student)), |lms| lms.feedback_name(student))
}
