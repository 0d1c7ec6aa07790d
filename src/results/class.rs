//! The part of the results document that describes a class.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edits::{Comment, Edit};
use super::is_default;
use super::similar::{EarlierWork, SimilarGroup, SimilarPair};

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
    /// How many more pairs stood out than `similar` has room for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub similar_left_out: usize,
    /// Those who share much that is rare, the strongest first. Absent where groups were not looked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub similar_groups: Option<Vec<SimilarGroup>>,
    /// In a shard, the earlier work that `merge` compares the class with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Vec<EarlierWork>,
    /// What looks wrong with the class as a whole.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The parts of the total that the teacher marks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual_parts: Vec<ManualPart>,
    /// The share of `late_of` that each day late costs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_rate: Option<f64>,
    /// What lateness costs, where `late_rate` cannot say it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_charge: Option<LateCharge>,
    /// The names that students, parts and items have now, by the names that saved marks have for them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed: BTreeMap<String, String>,
    /// The greatest share that lateness costs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_cap: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_of: LateOf,
    /// Work that is no later than this costs nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grace_seconds: u64,
    /// The LMS's own file that the import fills in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub export: Option<Export>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManualPart {
    pub name: String,
    pub points: f64,
    /// It is from `[[grade.rubric]]`, so it can be marked in the staff page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_rubric: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: Vec<RubricItem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RubricItem {
    pub name: String,
    /// 0 or less.
    pub points: f64,
}

/// One student's row of the teacher's marks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Marks {
    /// Replaces the total.
    pub r#override: Option<f64>,
    pub adjust: f64,
    /// Replaces what the download says.
    pub days_late: Option<f64>,
    /// In days.
    pub extension: f64,
    pub comment: String,
    /// The files to judge, where the submission leaves a choice.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// For each of the class's manual parts; null where it is not marked yet.
    pub parts: Vec<Option<f64>>,
    /// The rubric's items that apply, for each part that was marked in the staff page.
    #[serde(skip_serializing_if = "is_default")]
    pub ticked: BTreeMap<String, BTreeSet<String>>,
    /// From the staff page.
    #[serde(skip_serializing_if = "is_default")]
    pub comments: Vec<Comment>,
    /// What markers disagree about. Until it is settled there is no total.
    #[serde(skip_serializing_if = "is_default")]
    pub conflicts: Vec<String>,
    /// All that markers did, from which `ticked`, `comments` and `conflicts` follow.
    #[serde(skip_serializing_if = "is_default")]
    pub edits: Vec<Edit>,
}

/// The shape of a gradebook export or a grading worksheet. Each student holds their own row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    pub lms: Layout,
    pub delimiter: char,
    pub decimal_mark: char,
    pub headings: Vec<String>,
    /// An index into `headings`.
    pub grade_column: usize,
    /// What the LMS says that column is out of.
    pub points: Option<f64>,
    /// Scores are scaled to those points.
    pub rescale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LateCharge {
    /// A share of `late_of`, from 0 to 1, unless it is in points.
    pub amount: f64,
    pub is_points: bool,
    pub per: LatePeriod,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LatePeriod {
    Day,
    Hour,
    Once,
}

impl LateCharge {
    pub fn daily_share(self) -> Option<f64> {
        (!self.is_points && self.per == LatePeriod::Day).then_some(self.amount)
    }
}

impl Class {
    pub fn charge(&self) -> Option<LateCharge> {
        let daily = |amount| LateCharge { amount, is_points: false, per: LatePeriod::Day };
        self.late_charge.or(self.late_rate.map(daily))
    }
}

/// The points of which a late penalty is a share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LateOf {
    #[default]
    Possible,
    Earned,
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
    D2l,
    Sections,
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        serde_json::from_value(text.to_lowercase().into()).map_err(|_| {
            "the layouts are canvas, moodle, blackboard, d2l, gradescope, folders, files and sections".into()
        })
    }
}

impl Layout {
    /// As `--layout` takes it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Gradescope => "a Gradescope export",
            Self::D2l => "a D2L download",
            Self::Sections => "a folder for each section",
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
    /// Of the files handed in. A mark from the staff page holds only while this stays the same.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub digest: String,
    /// With `git`, the commit that was judged.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub commit: String,
    pub late: bool,
    /// By how much, where the download says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_seconds: Option<u64>,
    /// What the teacher should look at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
    /// Something that was handed in needs a person's decision, so there is no total.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undecided: bool,
    /// This row is a submission that could not be matched to a person, so it is in no import.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmatched: bool,
    /// The LMS has excused the student, which the import leaves as it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub excused: bool,
    /// Canvas's number for one of the student's files, by which it takes feedback back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub canvas_attachment: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks: Marks,
    /// The student's row of the class's `export`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exported: Vec<String>,
}
