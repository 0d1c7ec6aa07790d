//! The list of systems.

use super::blackboard::Blackboard;
use super::canvas::Canvas;
use super::d2l::D2l;
use super::definition::{Lms, plain_feedback_name};
use super::gradescope::Gradescope;
use super::moodle::Moodle;
use crate::results::class::{Layout, Student};

/// In the order that they are tried, with the loosest names last.
pub const ALL: [&dyn Lms; 5] = [&Moodle, &Blackboard, &D2l, &Gradescope, &Canvas];

pub fn of_layout(layout: Layout) -> Option<&'static dyn Lms> {
    ALL.into_iter().find(|lms| lms.layout() == layout)
}

/// A student's file in `feedback.zip`. `None` where the LMS could not take it.
pub fn feedback_name(layout: Layout, student: &Student) -> Option<String> {
    of_layout(layout).map_or_else(|| Some(plain_feedback_name(student)), |lms| lms.feedback_name(student))
}
