//! A built program, and how to start it under given limits.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::data::DataFile;
use super::planning::with_sizes;
use super::recipe::Recipe;
use super::source_mistakes::SourceMistakes;
use crate::lang::Language;
use crate::model::limits::Limits;
use crate::model::source_file::SourceFile;
use crate::run::{Data, Execution, Staged, StagedContent, Warmth};
use crate::sandbox::{Job, PROGRAM_DIR};
use crate::text::units::Bytes;
use crate::text::{decode, read_bounded};
use crate::toolchain::plan::BuildFile;

/// In the folder of a program whose command has several words: a script that runs them, as one word.
pub const STARTER: &str = ".judge-start";
pub(super) const STARTER_TEXT: &str = "#!/bin/sh\neval \"exec $JUDGE_COMMAND\" '\"$@\"'\n";

pub struct Program {
    pub key: String,
    pub(super) folder: PathBuf,
    pub(super) run: Vec<String>,
    pub(super) reads: Vec<PathBuf>,
    pub(super) env: Vec<String>,
    pub language: &'static Language,
    pub(super) data: Vec<DataFile>,
    pub(super) links: Vec<(String, String)>,
    /// The files that its own build has compiled into it.
    pub compiled: BTreeSet<String>,
    pub(super) folders: Vec<String>,
    pub(super) starts_in: Option<String>,
    pub source_mistakes: SourceMistakes,
    /// Kept where unit tests may have to be built with it.
    pub recipe: Option<Box<Recipe>>,
    pub warm: Option<Warmth>,
}

/// Its key stands for all that it was built from.
impl Serialize for Program {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.key.serialize(serializer)
    }
}

impl Program {
    /// For a solution that is itself tests: its files, and the names of those that are to be run.
    pub fn handed_in_tests(&self) -> (Vec<SourceFile>, &[String]) {
        let names = self.data.iter().map(|file| file.staged().name.into_owned());
        (names.map(|name| SourceFile { path: self.folder.join(&name), name }).collect(), &self.run)
    }

    pub fn job(&self, limits: Limits, arguments: &[String]) -> Job {
        let fill = |word: &String| match word.contains('{') {
            true => with_sizes(&word.replace("{dir}", PROGRAM_DIR), limits.memory),
            false => word.clone(),
        };
        let mut job = Job::new(self.run.iter().map(fill).chain(arguments.iter().cloned()).collect(), limits);
        (job.program, job.reads) = (Some(self.folder.clone()), self.reads.clone());
        job.starts_in.clone_from(&self.starts_in);
        job.env = self.env.iter().map(fill).collect();
        job
    }

    /// What its compiler said that could explain a failure.
    pub fn warnings(&self) -> String {
        let read = |_| read_bounded(&self.folder.join(super::source_mistakes::FILE), Bytes(4096)).ok();
        decode(&self.language.hints.warnings.and_then(read).unwrap_or_default())
    }

    /// All that its build left, each with its name in the program's folder.
    pub(super) fn files(&self) -> io::Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(&self.folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() && entry.file_name() != STARTER {
                let name = entry.path().strip_prefix(&self.folder).unwrap_or(entry.path());
                files.push((name.to_string_lossy().into_owned(), entry.into_path()));
            }
        }
        Ok(files)
    }

    /// The files of this kind that its build made.
    pub fn made(&self, kind: &str) -> io::Result<Vec<BuildFile>> {
        const MOST: u64 = 32 << 20;
        let (mut files, mut size) = (Vec::new(), 0);
        for (_, path) in self.files()? {
            if crate::text::extension(&path) == kind {
                size += path.metadata()?.len();
                if size > MOST {
                    return Err(io::Error::other("its compiler says too much of it"));
                }
                files.push(BuildFile { name: crate::text::file_name(&path), bytes: std::fs::read(path)? });
            }
        }
        Ok(files)
    }

    /// A run of `job`, in a working folder that holds the program's data.
    pub fn execution(&self, job: Job) -> Execution<'_> {
        let folders = self.folders.iter().map(|folder| Staged::new(folder, StagedContent::Folder));
        let data = self.data.iter().map(DataFile::staged);
        let links =
            self.links.iter().map(|(name, target)| Staged::new(name, StagedContent::Link(target.clone())));
        Execution {
            files: folders.chain(data).chain(links).collect(),
            as_rows: self.language.as_rows,
            ..Execution::new(job)
        }
    }

    /// The built file, if its command starts that with no interpreter or shell before it.
    pub fn binary(&self) -> Option<PathBuf> {
        Some(self.folder.join(self.run.first()?.strip_prefix("{dir}/")?))
    }

    pub fn is_machine_code(&self) -> bool {
        let start = self.binary().and_then(|path| Data::Raw(&path).head(4).ok());
        start.is_some_and(|start| start == b"\x7fELF")
    }

    /// Whether a managed runtime said that its heap, which is sized from the limit, ran out.
    pub fn ran_out_of_heap(&self, stderr: &[u8]) -> bool {
        self.language
            .hints
            .out_of_heap_marks
            .iter()
            .any(|mark| memchr::memmem::find(stderr, mark.as_bytes()).is_some())
    }
}
