//! What a submission's files are, as `submission/` has read them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source_file::SourceFile;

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
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reading {
    /// The sources and headers that the cases reach, in the order to build them.
    pub reached: Vec<String>,
    /// What every run finds in its working folder.
    pub opened: Vec<String>,
    /// The folders that were handed in, since a solution's own build may count on an empty one.
    pub folders: Vec<String>,
    #[serde(skip)]
    pub files: Vec<ClassifiedFile>,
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
