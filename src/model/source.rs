//! The files that make a program.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::call::Functions;
use super::language::LanguageSettings;
use super::reading::Reading;
use super::source_file::SourceFile;
use super::suite::SuiteTarget;

/// Something that can be made into a program.
/// It is written down by content alone, so that its digest is the same on every machine.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    /// The file or folder, for messages.
    #[serde(skip)]
    pub path: PathBuf,
    pub kind: SourceKind,
    pub files: Vec<SourceFile>,
    /// The file or class to start from, where it is not to be guessed.
    pub entry: Option<String>,
    pub origin: Arc<Origin>,
    pub purpose: Purpose,
    pub reading: Reading,
}

/// What a source is built to be.
#[derive(Clone, Debug, Default, Serialize)]
pub enum Purpose {
    /// It starts at its own entry point.
    #[default]
    Program,
    /// A driver calls one of its functions.
    Calls(Arc<Functions>),
    /// Unit tests call it.
    Suite(Arc<SuiteTarget>),
    /// It is itself unit tests, of a reference with these files.
    Tests(Arc<SuiteTarget>),
}

/// The package that some of a program's files come from. Only those have constants filled in, and are
/// data for its working folder: a student's own `input.txt` must not stand in for a case.
#[derive(Debug, Default, Serialize)]
pub struct Origin {
    #[serde(skip)]
    pub package: Option<PathBuf>,
    /// Values for `{{name}}`.
    pub constants: Vec<(String, String)>,
    /// The files that `provide` names, which count as a package's do.
    #[serde(skip)]
    pub provided: Vec<PathBuf>,
}

impl Origin {
    pub fn holds(&self, file: &SourceFile) -> bool {
        self.provided.contains(&file.path)
            || self.package.as_ref().is_some_and(|package| file.path.starts_with(package))
    }
}

impl Source {
    /// A whole program, whose files have not been read.
    pub fn new(path: PathBuf, kind: SourceKind, files: Vec<SourceFile>) -> Self {
        let (entry, origin, reading) = Default::default();
        Self { path, kind, files, entry, origin, purpose: Purpose::Program, reading }
    }

    pub fn language_name(&self) -> &str {
        match &self.kind {
            SourceKind::Code(language) => &language.name,
            SourceKind::OwnBuild(project) => {
                project.languages.first().map_or("executable", |language| &language.name)
            }
            SourceKind::Executable | SourceKind::Scripted | SourceKind::Command(_) => "executable",
            SourceKind::Unsupported(_) | SourceKind::Refused(_) | SourceKind::InDoubt(_) => "unknown",
        }
    }

    pub fn language(&self) -> Option<&Arc<LanguageSettings>> {
        self.kind.language()
    }
}

impl SourceKind {
    pub fn language(&self) -> Option<&Arc<LanguageSettings>> {
        match self {
            Self::Code(language) => Some(language),
            Self::OwnBuild(own) => own.languages.first(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub enum SourceKind {
    Executable,
    Code(Arc<LanguageSettings>),
    /// One of a problem's `commands`. A word for one of the source's files starts with `{dir}/`.
    Command(Vec<String>),
    /// A package's folder with `build` or `run` scripts.
    Scripted,
    /// Built or started by its problem's `build` and `run`.
    OwnBuild(OwnBuild),
    /// A program that the judge has no way to run, and why.
    Unsupported(String),
    /// A submission that breaks its problem's rules, and how.
    Refused(String),
    /// Only a person can say which of its files are the work, and why.
    InDoubt(String),
}

/// A problem's `build` and `run`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct OwnCommands {
    /// A line for the shell.
    pub build: Option<String>,
    pub run: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OwnBuild {
    pub commands: OwnCommands,
    /// Those of its sources, the most used first.
    pub languages: Vec<Arc<LanguageSettings>>,
    /// Without `build`: its language compiles it before `run`.
    pub is_compiled: bool,
}

impl OwnCommands {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let lines = self.build.iter().chain(self.run.iter().flatten());
        lines.flat_map(|line| line.split_whitespace())
    }
}

/// Another way to read a student's files, which is run where it could change the grade.
#[derive(Clone, Debug)]
pub struct Rival {
    pub source: Source,
    pub kind: RivalKind,
}

/// What follows if a rival does better than the first reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RivalKind {
    /// A version of the same work that is as likely to be meant. The teacher settles any difference.
    Twin,
    /// The same work, put together in another way. It is used.
    Rearranged,
    /// Another program, and no name tells which is meant. It is used, but the teacher looks at a lucky pass.
    Unrelated,
    /// Another problem's program, or the work with a file that may stand in for its input. Luck counts for nothing.
    Unlikely,
    /// Another program beside one that is named for the problem. The teacher looks at more than luck.
    Outranked,
    /// A backup, a test, or the work with binaries that came with it. The teacher decides.
    Doubtful,
}
