//! All that one run of a solution was given and printed, for `judge debug`.

use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use crate::sandbox::job::Job;
use crate::sandbox::scratch::Scratch;

/// Of each stream.
pub const MOST_RECORDED: usize = 64 << 20;

#[derive(Default)]
pub struct Recording {
    /// Receives the run's input as `input`, and its working folder as `work`.
    folder: PathBuf,
    pub job: Option<Job>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Recording {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, ..Self::default() }
    }

    pub(in crate::sandbox) fn begin(
        &mut self,
        job: &Job,
        stdin: BorrowedFd,
        scratch: Option<Scratch>,
    ) -> io::Result<()> {
        self.job = Some(job.clone());
        // Only the last step of a case is kept.
        let _ = std::fs::remove_dir_all(self.folder.join("work"));
        std::fs::create_dir_all(self.folder.join("work"))?;
        for (name, path) in scratch.iter().flat_map(|scratch| scratch.files("")) {
            let copy = self.folder.join("work").join(name);
            copy.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
            std::fs::copy(path, copy)?;
        }
        // Opened anew, so that the run's place in it stays. An interactor's pipe has nothing to copy.
        let stdin = File::from(stdin.try_clone_to_owned()?);
        if stdin.metadata()?.is_file() {
            let whole = File::open(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&stdin)))?;
            io::copy(&mut &whole, &mut File::create(self.folder.join("input"))?)?;
        }
        Ok(())
    }
}

pub(in crate::sandbox) fn keep(stream: &mut Vec<u8>, bytes: &[u8]) {
    stream.extend(&bytes[..bytes.len().min(MOST_RECORDED - stream.len())]);
}
