//! What a download says about one piece of work.

use super::lateness::Moment;
use crate::model::source::SourceFile;
use crate::results::class::Student;

/// What the name of something at the top of a download says about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    pub name: String,
    /// The same for all of one student's files.
    pub id: String,
    pub section: String,
    pub late: bool,
    /// Of a student's attempts only the last counts.
    pub attempt: String,
    pub time: Option<Moment>,
    /// Of two versions of one file the later has the higher number.
    pub upload: u64,
    /// The name that the student gave it. Empty for a folder that only holds their files.
    pub file: String,
    /// The id may have been misread, or may not be the roster's, so the name must agree.
    pub needs_name: bool,
}

/// What one student handed in.
#[derive(Clone, Default)]
pub struct Submission {
    pub student: Student,
    pub files: Vec<Upload>,
    /// The folders that were handed in, since a Makefile may count on one that is empty.
    pub folders: Vec<Upload>,
    pub time: Option<Moment>,
    /// The LMS's deadline for this student, which beats the course's.
    pub own_due: Option<Moment>,
    pub needs_name: bool,
    /// An earlier attempt had files that the last one lacks.
    pub left_files_behind: bool,
    /// All that the roster knows the student by.
    pub ids: Vec<String>,
}

#[derive(Clone)]
pub struct Upload {
    pub file: SourceFile,
    /// Canvas's number for the upload that it came from, and that upload's name.
    pub from: (u64, String),
}
