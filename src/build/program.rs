//! A built program, and how to start it under given limits.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8};

use serde::Serialize;

use super::planning::with_sizes;
use super::recipe::Recipe;
use super::source_mistakes::SourceMistakes;
use crate::lang::Language;
use crate::model::language::LanguageSettings;
use crate::model::limits::Limits;
use crate::model::source::SourceFile;
use crate::model::warm::WarmPlan;
use crate::sandbox::{Job, PROGRAM_DIR, Sandbox, Scratch, WORK};
use crate::text::units::Bytes;
use crate::text::{decode, read_bounded};
use crate::toolchain::plan::{BuildFile, BuildPlan};
use crate::toolchain::tool::Tool;

pub struct Program {
    pub key: String,
    pub(super) folder: PathBuf,
    pub(super) run: Vec<String>,
    pub(super) reads: Vec<PathBuf>,
    pub(super) env: Vec<String>,
    pub language: &'static Language,
    pub(super) data: Vec<BuildFile>,
    pub(super) folders: Vec<String>,
    pub source_mistakes: SourceMistakes,
    /// Kept where unit tests may have to be built with it.
    pub recipe: Option<Box<Recipe>>,
    pub warm: Option<Warmth>,
}

/// How a program runs warm, and how that has gone.
pub struct Warmth {
    pub plan: WarmPlan,
    pub(super) language: Arc<LanguageSettings>,
    /// Warm runs that were given up.
    pub setbacks: AtomicU8,
    /// Its last run was too long or too large to be warm.
    pub is_heavy: AtomicBool,
}

impl Warmth {
    pub(super) fn new(plan: WarmPlan, language: Arc<LanguageSettings>) -> Self {
        Self { plan, language, setbacks: AtomicU8::new(0), is_heavy: AtomicBool::new(false) }
    }
}

/// Its key stands for all that it was built from.
impl Serialize for Program {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.key.serialize(serializer)
    }
}

impl Program {
    pub fn job(&self, limits: Limits, arguments: &[String]) -> Job {
        let fill = |word: &String| match word.contains('{') {
            true => with_sizes(&word.replace("{dir}", PROGRAM_DIR), limits.memory),
            false => word.clone(),
        };
        let mut job = Job::new(self.run.iter().map(fill).chain(arguments.iter().cloned()).collect(), limits);
        (job.program, job.reads) = (Some(self.folder.clone()), self.reads.clone());
        job.env = self.env.iter().map(fill).collect();
        job
    }

    /// What its compiler said that could explain a failure.
    pub fn warnings(&self) -> String {
        let read = |_| read_bounded(&self.folder.join(super::warnings::FILE), Bytes(4096)).ok();
        decode(&self.language.hints.warnings.and_then(read).unwrap_or_default())
    }

    /// The files of this kind that its build made.
    pub fn made(&self, kind: &str) -> io::Result<Vec<BuildFile>> {
        const MOST: u64 = 32 << 20;
        let (mut files, mut size) = (Vec::new(), 0);
        for entry in walkdir::WalkDir::new(&self.folder).sort_by_file_name() {
            let path = entry?.into_path();
            if crate::text::extension(&path) == kind && path.is_file() {
                size += path.metadata()?.len();
                if size > MOST {
                    return Err(io::Error::other("its compiler says too much of it"));
                }
                files.push(BuildFile { name: crate::text::file_name(&path), bytes: std::fs::read(path)? });
            }
        }
        Ok(files)
    }

    /// The same program, started by a tool that watches it. `None` where an interpreter starts it.
    pub fn under(&self, tool: &Tool, arguments: Vec<String>) -> Option<Self> {
        self.run.first().filter(|first| first.starts_with("{dir}")).map(|_| self.started_by(tool, arguments))
    }

    /// The same command, interpreter and all, started by a tool.
    pub fn started_by(&self, tool: &Tool, arguments: Vec<String>) -> Self {
        Self {
            key: self.key.clone(),
            folder: self.folder.clone(),
            run: [vec![tool.path.to_string_lossy().into()], arguments, self.run.clone()].concat(),
            reads: [&self.reads[..], &tool.reads].concat(),
            env: self.env.clone(),
            language: self.language,
            data: self.data.clone(),
            folders: self.folders.clone(),
            source_mistakes: SourceMistakes::of(self.language, &BuildPlan::default()),
            recipe: None,
            warm: None,
        }
    }

    /// The working folder for the next run of `job`, with the program's data and room for `bytes` more.
    pub fn stage(&self, sandbox: &mut Sandbox, job: &Job, bytes: u64) -> io::Result<Scratch> {
        self.stage_without(sandbox, job, bytes, |_| false)
    }

    pub fn data_named(&self, name: &str) -> Option<&[u8]> {
        self.data.iter().find(|file| file.name == name).map(|file| &file.bytes[..])
    }

    /// A toolchain below /tmp is mounted inside the working folder.
    pub fn has_mounted(&self, name: &str) -> bool {
        self.reads.iter().any(|read| std::path::Path::new(WORK).join(name).starts_with(read))
    }

    pub fn has_data(&self, name: &str) -> bool {
        self.data.iter().any(|file| file.name == name)
    }

    pub fn stage_without(
        &self,
        sandbox: &mut Sandbox,
        job: &Job,
        bytes: u64,
        is_left_out: impl Fn(&str) -> bool,
    ) -> io::Result<Scratch> {
        let own: u64 = self.data.iter().map(|file| file.bytes.len() as u64 + 4096).sum();
        let scratch = sandbox.stage(job, own + bytes)?;
        for folder in self.folders.iter().filter(|folder| !is_left_out(folder)) {
            scratch.make_folder(folder.as_ref())?;
        }
        self.data
            .iter()
            .filter(|file| !is_left_out(&file.name))
            .try_for_each(|file| scratch.write(&file.name, &file.bytes[..]))?;
        Ok(scratch)
    }

    /// Does nothing where there are no files, so that an untouched folder serves again.
    pub fn stage_with(&self, sandbox: &mut Sandbox, job: &Job, files: &[SourceFile]) -> io::Result<()> {
        if self.data.is_empty() && self.folders.is_empty() && files.is_empty() {
            return Ok(());
        }
        let sizes = files.iter().map(|file| Ok(file.path.metadata()?.len() + 4096));
        let scratch = self.stage(sandbox, job, sizes.sum::<io::Result<u64>>()?)?;
        files.iter().try_for_each(|file| scratch.write(&file.name, File::open(&file.path)?))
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
