//! Compilers that are started once, for many builds. What one cannot build is left to the plain command.
//!
//! It reads sources and prints what it made of them, each file as its name, its size and its bytes, with a NUL
//! after the first two.

use std::io::{self};
use std::sync::{Mutex, PoisonError};

use super::compiler::compiler_job;
use super::recipe::Recipe;
use super::shared_work::SharedFiles;
use crate::model::limits::Exit;
use crate::model::warm::{LARGEST_WARM_MESSAGE, Serving};
use crate::run::{Data, Execution, Executor, Output};
use crate::sandbox::{Job, Sandbox};
use crate::toolchain::plan::BuildFile;
use crate::toolchain::shared_work::Stage;

/// The longest name that a file system takes.
const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub struct SharedCompilers {
    idle: Mutex<Vec<Executor>>,
}

impl SharedCompilers {
    /// `None` where there is none for this build.
    pub fn compile(
        &self,
        recipe: &Recipe,
        shared: &SharedFiles,
        executor: &mut Executor,
    ) -> Option<io::Result<Vec<BuildFile>>> {
        let mut job = compiler_job(recipe);
        let folder = shared.speed_up(Stage::SharedCompiler, &mut job.argv, recipe, executor)?;
        job.reads.push(folder);
        let request = Some(packed(recipe)).filter(|request| request.len() < LARGEST_WARM_MESSAGE)?;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut own = idle().pop().unwrap_or_else(|| Executor::new(Sandbox::new(executor.config().clone())));
        let made = ask(&mut own, job, &request);
        idle().push(own);
        Some(made)
    }
}

fn ask(executor: &mut Executor, job: Job, request: &[u8]) -> io::Result<Vec<BuildFile>> {
    executor.warm_up(job.clone(), &Serving::Compiles.into(), Ok)?;
    let execution = Execution { input: Data::Memory(request), ..Execution::new(job) };
    let (reply, seen) = executor.stream_warm(&execution, |run| Output::read(run))?;
    let is_built = seen.outcome.exit == Exit::Code(0);
    unpacked(&reply.bytes()?).filter(|_| is_built).ok_or_else(|| io::ErrorKind::InvalidData.into())
}

fn packed(recipe: &Recipe) -> Vec<u8> {
    let one = |file: &BuildFile| {
        [format!("{}\0{}\0", file.name, file.bytes.len()).as_bytes(), &file.bytes].concat()
    };
    recipe.plan.sources.iter().filter_map(|name| recipe.plan.file(name)).flat_map(one).collect()
}

fn unpacked(mut bytes: &[u8]) -> Option<Vec<BuildFile>> {
    let mut files = Vec::new();
    while !bytes.is_empty() {
        let mut parts = bytes.splitn(3, |&byte| byte == 0);
        let (name, size) = (str::from_utf8(parts.next()?).ok()?, str::from_utf8(parts.next()?).ok()?);
        let (content, rest) = parts.next()?.split_at_checked(size.parse().ok()?)?;
        if name.split('/').any(|part| part.is_empty() || part == ".." || part.len() > LONGEST_NAME) {
            return None;
        }
        files.push(BuildFile { name: name.into(), bytes: content.into() });
        bytes = rest;
    }
    Some(files)
}
