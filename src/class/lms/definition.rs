//! What the judge asks of a learning management system.

use std::collections::HashMap;

use crate::class::download::Claim;
use crate::class::roster::{Roster, Row};
use crate::class::table::{LineError, Table};
use crate::results::class::{Layout, Student};

/// Who made each submission, by its id.
pub type Teams = HashMap<String, Vec<Row>>;

/// What a roster is read for.
pub struct RosterPurpose<'a> {
    /// The layout of the download.
    pub layout: Layout,
    pub submitted: &'a [&'a Student],
    pub title: &'a str,
    /// Whether the teacher gave the title. Otherwise it is only the problems' names.
    pub is_title_given: bool,
}

pub trait Lms: Sync {
    fn layout(&self) -> Layout;

    /// Whose each thing at the top of a download is, where its name is one that this system gives.
    fn claims(&self, items: &[&str]) -> Vec<Option<Claim>>;

    /// Why names that fit may not be this system's after all.
    fn doubt(&self, _claims: &[Claim]) -> Option<String> {
        None
    }

    /// Whether its names say who was late.
    fn marks_late(&self) -> bool {
        false
    }

    /// Whether this is a file of the system's own, which [`Self::teams`] reads.
    fn is_metadata(&self, _item: &str) -> bool {
        false
    }

    fn teams(&self, _item: &str, _text: &str) -> Result<Teams, String> {
        Ok(Teams::new())
    }

    /// Whether this is a record of the submission, and no part of it.
    fn is_receipt(&self, _claim: &Claim) -> bool {
        false
    }

    /// Adds what only this system knows of a student.
    fn describe(&self, _student: &mut Student, _claims: &[&Claim], _receipt: &str) {}

    /// `None` where the table is not this system's export.
    fn read_roster(&self, _table: &Table, _wanted: &RosterPurpose) -> Result<Option<Roster>, LineError> {
        Ok(None)
    }

    /// The rows that a submission belongs to, where this system has a rule of its own for that.
    fn owners(&self, _roster: &Roster, _submitted: &[&Student]) -> Option<Vec<Vec<usize>>> {
        None
    }

    /// Whether a submission under a student's id and another name is a group's.
    fn names_groups(&self) -> bool {
        false
    }

    /// Whether a group may have the same number as a student, so that only their names tell them apart.
    fn groups_share_numbers(&self) -> bool {
        false
    }

    fn feedback_name(&self, student: &Student) -> Option<String> {
        Some(plain_feedback_name(student))
    }

    /// What can go wrong when there is no roster.
    fn advice_without_roster(&self) -> Option<&'static str> {
        None
    }

    /// What to know before importing a changed grade.
    fn regrading_advice(&self) -> Option<&'static str> {
        None
    }
}

/// A key from a file must not be able to name a path.
pub fn plain_feedback_name(student: &Student) -> String {
    format!("{}.txt", student.key.replace('/', "_"))
}
