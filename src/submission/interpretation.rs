//! One way in which a submission's files could be the work.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use super::assignment::Assignment;
use super::graph::Graph;
use super::loaded_file::{Author, LoadedFile};
use crate::model::language::LanguageSettings;
use crate::model::reading::Claim;
use crate::model::source::SourceKind;

/// How many interpretations are judged where several tie.
pub const MOST_JUDGED: usize = 8;
/// How many other readings are tried once the first has failed.
pub const MOST_RIVALS: usize = 64;

/// The greater is likelier to be meant. An earlier field outweighs all later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub is_chosen: bool,
    /// The start has what the assignment needs, and is not evidently a test.
    pub fits: bool,
    /// The start reaches something that the student wrote.
    pub is_work: bool,
    pub is_not_named_as_test: bool,
    /// The work is no backup.
    pub is_current: bool,
    /// How many of the needed functions or files it has.
    pub found: usize,
    /// It defines what is called, under the name that is expected.
    pub is_named_module: bool,
    /// No other file of the work needs it.
    pub is_top: bool,
    pub name: NameRank,
    pub is_changed: bool,
    pub is_in_folder_of_tests: Reverse<bool>,
    /// One of its parts is not the likeliest version of that part.
    pub has_lesser_part: Reverse<bool>,
}

/// Which of the student's files a program finds when it is built and run.
#[derive(Clone, Copy, PartialEq)]
pub enum Surroundings {
    /// All but what could stand in for the input, or what an earlier build left.
    Usual,
    /// Also those that could stand in for the input, and the sources in the working folder too.
    Whole,
    /// Also the binaries that came with it.
    Prebuilt,
    /// None of the student's data, which an earlier run may have left.
    Bare,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameRank {
    pub is_expected: bool,
    pub is_for_this_problem: bool,
    pub is_main: bool,
}

#[derive(Clone)]
pub struct Interpretation {
    pub kind: SourceKind,
    /// Every file that a build could use, under the name that it would have there.
    pub files: Vec<LoadedFile>,
    pub folders: Vec<String>,
    /// These three are indexes into `files`. The lead is what people would call the whole by.
    pub lead: usize,
    pub entry: Option<usize>,
    pub reached: Vec<usize>,
    pub rank: Rank,
    pub surroundings: Surroundings,
}

impl Interpretation {
    pub fn new(kind: SourceKind, files: Vec<LoadedFile>, lead: usize, rank: Rank) -> Self {
        Self {
            kind,
            files,
            folders: Vec::new(),
            lead,
            entry: None,
            reached: Vec::new(),
            rank,
            surroundings: Surroundings::Usual,
        }
    }

    /// An interpretation of what `entry` reaches. Where two files could serve as one part, each gives one.
    pub fn starting_at(
        assignment: &Assignment,
        files: Vec<LoadedFile>,
        entry: usize,
        language: &Arc<LanguageSettings>,
        rank: Rank,
    ) -> Vec<Self> {
        let whole = Self {
            entry: Some(entry),
            ..Self::new(SourceKind::Code(Arc::clone(language)), files, entry, rank)
        };
        whole.reaching(assignment, language, &[entry], &[])
    }

    pub fn reaching(
        self,
        assignment: &Assignment,
        language: &LanguageSettings,
        starts: &[usize],
        names: &[String],
    ) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(next) = pending.pop().filter(|_| found.len() <= MOST_JUDGED) {
            let reach = Graph::new(&next.files, language).reach(starts, names);
            let without = |file: usize| {
                let mut other = next.clone();
                other.files[file] = other.files[file].set_aside();
                other
            };
            match reach.rivals {
                Some(rivals) => pending.extend(rivals.map(without)),
                None => {
                    if let Some(part) =
                        reach.preferred.filter(|_| assignment.is_thorough && !next.rank.has_lesser_part.0)
                    {
                        let rank = Rank { has_lesser_part: Reverse(true), ..next.rank };
                        pending.insert(0, Self { rank, ..without(part) });
                    }
                    found.push(Self { reached: reach.files, ..next });
                }
            }
        }
        found
    }

    pub fn reached(&self) -> impl Iterator<Item = &LoadedFile> + Clone {
        self.reached.iter().map(|&file| &self.files[file])
    }

    pub fn judged(&self) -> impl Iterator<Item = &LoadedFile> + Clone {
        self.reached().filter(|file| file.author == Author::Student)
    }

    pub fn has_work(&self) -> bool {
        self.judged().any(|file| file.claim != Claim::OtherProblem)
    }
}

/// Adds each provided file below `folder`, unless a copy already serves there.
pub fn lay_over<'a>(
    files: &mut Vec<LoadedFile>,
    provided: impl IntoIterator<Item = &'a LoadedFile>,
    folder: &str,
) {
    // A folder that a provided path starts with is part of that path.
    let provided = Vec::from_iter(provided);
    let tops = Vec::from_iter(provided.iter().filter_map(|file| Some(file.name().split_once('/')?.0)));
    let folder = String::from_iter(
        folder.split_inclusive('/').take_while(|part| !tops.contains(&part.trim_end_matches('/'))),
    );
    for given in provided {
        let name = format!("{folder}{}", given.name());
        // A compiler finds its copy anywhere. A script looks only beside itself.
        let is_found_anywhere = given.is_source() && !given.reader().conventions.is_script;
        let serves = |file: &LoadedFile| {
            file.file.path == given.file.path
                && (is_found_anywhere || Path::new(file.name()) == Path::new(&name))
        };
        if !files.iter().any(serves) {
            files.push(given.renamed(name));
        }
    }
}
