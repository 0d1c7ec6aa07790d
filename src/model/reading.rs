//! What a submission's files are, as `submission/` has read them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::language::Languages;
use super::source_file::SourceFile;
use crate::text::units::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The student's code, which the cases reach.
    Judged,
    /// The teacher's file, or a copy that it replaces.
    Provided,
    /// The starter's, but for line ends and trailing blanks.
    Starter,
    /// The program may read it.
    Data,
    OwnTest,
    PassedOver,
}

/// Why a file that was handed in is [`Role::Provided`]. Results documents hold these words.
pub const REPLACED: &str = "the course's own file takes its place";

impl Role {
    pub fn name(self) -> &'static str {
        ["judged", "provided", "starter", "data", "own_test", "passed_over"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct ClassifiedFile {
    /// The file, under the name that it was handed in with.
    pub original: SourceFile,
    /// For a source that the cases reach, its name in the build.
    pub built_as: Option<String>,
    pub role: Role,
    pub why: &'static str,
    /// The file is source that the student wrote for this problem.
    pub is_changed_source: bool,
    /// The teacher has named this file as the one to judge.
    pub is_chosen: bool,
}

/// All but `files` go by the names in the build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    /// The sources and headers that the cases reach, in the order to build them.
    pub reached: Vec<String>,
    /// What every run finds in its working folder.
    pub opened: Vec<String>,
    /// The folders that were handed in, since a solution's own build may count on an empty one.
    pub folders: Vec<String>,
    /// The folder below the working folder in which it is started.
    pub starts_in: Option<String>,
    #[serde(skip)]
    pub files: Vec<ClassifiedFile>,
    /// The data files that are left out for passing [`LARGEST_DATA`].
    pub too_large: Vec<String>,
    /// Nothing that the student wrote is what the cases need.
    pub is_no_attempt: bool,
}

impl Reading {
    /// The student's sources that the cases reach.
    pub fn judged(&self) -> impl Iterator<Item = &ClassifiedFile> + Clone {
        self.files.iter().filter(|file| file.role == Role::Judged && file.built_as.is_some())
    }

    /// The student's sources that the cases do not reach, tests aside.
    pub fn unread(&self) -> impl Iterator<Item = &ClassifiedFile> + Clone {
        self.files.iter().filter(|file| file.role == Role::PassedOver && file.is_changed_source)
    }
}

/// What a file's name says of the problem that it is for. It ranks the file, and never excludes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Claim {
    OtherProblem,
    Open,
    ThisProblem,
}

/// The size limit for all of a program's data files together.
pub const LARGEST_DATA: Bytes = Bytes::mib(128);

/// A student's files, from which they can be read in other ways once the first reading has failed.
#[derive(Clone, Debug, Serialize)]
pub struct Submitted {
    /// Each file, what its name claims, and whether the teacher has named it.
    pub files: Vec<(SourceFile, Claim, bool)>,
    pub folders: Vec<String>,
    #[serde(skip)]
    pub languages: Languages,
    /// No file is named for this problem, and they may all be for others.
    pub is_unclaimed: bool,
}
