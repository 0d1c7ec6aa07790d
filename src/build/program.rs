//! A built program, and how to start it under given limits.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use crate::model::language::Family;
use crate::model::limits::Limits;
use crate::model::source::SourceFile;
use crate::sandbox::{Job, PROGRAM_DIR, Sandbox, Scratch};

#[derive(Debug)]
pub struct Program {
    pub key: String,
    pub(super) folder: PathBuf,
    pub(super) run: Vec<String>,
    pub(super) reads: Vec<PathBuf>,
    pub(super) family: Family,
    pub(super) data: Vec<(String, Vec<u8>)>,
    /// Its source seems to open a file by name.
    pub opens_a_file: bool,
}

pub(super) fn environment(family: Family) -> Vec<String> {
    let variables: &[&str] = match family {
        // The same input must give the same verdict, in whatever order a set is walked.
        Family::Python => &["PYTHONHASHSEED=0"],
        // Node stops if that file exists and cannot be read.
        Family::JavaScript => &["OPENSSL_CONF=/dev/null"],
        Family::Go => &["CGO_ENABLED=0", "GO111MODULE=off", "GOTOOLCHAIN=local"],
        _ => &[],
    };
    variables.iter().map(|variable| variable.to_string()).collect()
}

impl Program {
    pub fn job(&self, limits: Limits, arguments: &[String]) -> Job {
        let memory = limits.memory.as_mib().max(8);
        let young = (memory / 8).clamp(2, 64);
        let sizes = [
            ("{memory_mb}", memory),
            // The JVM takes no more.
            ("{stack_mb}", memory.min(1024)),
            ("{stack_kb}", (memory.min(1024) - 1) * 1024),
            // A small young generation leaves nearly all of the heap for one large array.
            ("{young_mb}", young),
            ("{semi_mb}", (young / 4).clamp(1, 16)),
            // V8 collects lazily; this makes it do so before Node's own 40 MiB and the heap pass the limit.
            ("{heap_mb}", memory.saturating_sub(40).max(16)),
        ];
        let fill = |word: &String| match word.contains('{') {
            true => sizes.iter().fold(word.replace("{dir}", PROGRAM_DIR), |word, (name, size)| {
                if word.contains(name) { word.replace(name, &size.to_string()) } else { word }
            }),
            false => word.clone(),
        };
        let mut job = Job::new(self.run.iter().map(fill).chain(arguments.iter().cloned()).collect(), limits);
        (job.program, job.reads) = (Some(self.folder.clone()), self.reads.clone());
        job.env = environment(self.family);
        job
    }

    /// The working folder for the next run of `job`, with the program's data and room for `bytes` more.
    pub fn stage(&self, sandbox: &mut Sandbox, job: &Job, bytes: u64) -> io::Result<Scratch> {
        let own: u64 = self.data.iter().map(|file| file.1.len() as u64 + 4096).sum();
        let scratch = sandbox.stage(job, own + bytes)?;
        self.data.iter().try_for_each(|(name, bytes)| scratch.write(name, &bytes[..]))?;
        Ok(scratch)
    }

    /// Does nothing where there are no files, so that an untouched folder serves again.
    pub fn stage_with(&self, sandbox: &mut Sandbox, job: &Job, files: &[SourceFile]) -> io::Result<()> {
        if self.data.is_empty() && files.is_empty() {
            return Ok(());
        }
        let sizes = files.iter().map(|file| Ok(file.path.metadata()?.len() + 4096));
        let scratch = self.stage(sandbox, job, sizes.sum::<io::Result<u64>>()?)?;
        files.iter().try_for_each(|file| scratch.write(&file.name, File::open(&file.path)?))
    }

    /// Whether a managed runtime said that its heap, which is sized from the limit, ran out.
    pub fn ran_out_of_heap(&self, stderr: &[u8]) -> bool {
        let marks: &[&str] = match self.family {
            Family::Java | Family::Kotlin => &[
                "java.lang.OutOfMemoryError: Java heap space",
                "java.lang.OutOfMemoryError thrown from",
                "java.lang.OutOfMemoryError: Cannot reserve",
            ],
            Family::JavaScript => {
                &["JavaScript heap out of memory", "Fatal javascript OOM", "Fatal JavaScript out of memory"]
            }
            _ => &[],
        };
        marks.iter().any(|mark| memchr::memmem::find(stderr, mark.as_bytes()).is_some())
    }
}
