//! The part of the results document that describes a class.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Class {
    pub layout: Layout,
    /// The heading of the score column in the file for Canvas.
    pub assignment: String,
    pub students: Vec<Student>,
    /// Files that belong to nobody.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Pairs of submissions to look at, the closest first.
    #[serde(default)]
    pub similar: Vec<SimilarPair>,
}

/// Where the submissions came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
    Folders,
    Files,
}

impl Layout {
    pub fn description(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Gradescope => "a Gradescope export",
            Self::Folders => "a folder for each student",
            Self::Files => "a file for each student",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Student {
    /// Unique in the class, and safe as a file name.
    pub key: String,
    pub name: String,
    pub id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub email: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub section: String,
    /// Canvas's own number for the student.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub canvas_id: String,
    /// The identifier in Moodle's grading worksheet.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub moodle_id: String,
    /// The same for all who share one submission.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub team: String,
    pub submitted: bool,
    pub late: bool,
    /// What the teacher should look at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
    /// Something that was handed in needs a person's decision, so there is no total.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undecided: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SimilarPair {
    pub problem: String,
    /// The share, from 0 to 1, of the smaller one's distinctive code that the other has too.
    pub score: f64,
    pub sides: [SimilarSide; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SimilarSide {
    pub student_key: String,
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Passage {
    /// An index into the result's `sources`.
    pub file: usize,
    pub first_line: usize,
    pub last_line: usize,
}
