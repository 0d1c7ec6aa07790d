//! Choosing a level that works on this machine.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::config::SandboxConfig;
use super::instance::{Job, Sandbox};
use super::interrupt::Interrupt;
use super::level::Level;
use crate::model::error::{Error, Result};
use crate::model::limits::{Exit, Limits};

/// Why a level does not work here. [`Level::remedy`] has the fix.
#[derive(Debug)]
pub struct Unavailable {
    pub level: Level,
    pub cause: String,
}

impl Sandbox {
    /// The strongest level that completes a real run, or the one `wanted`. Returns the sandbox that
    /// did so, ready for use. `secrets` are folders that no program may see.
    pub fn open(wanted: Option<Level>, secrets: &[PathBuf], interrupt: &Interrupt) -> Result<Sandbox> {
        let mut failures = String::new();
        for level in wanted.map_or(vec![Level::Namespaces, Level::Landlock], |level| vec![level]) {
            match Self::try_level(level, secrets, interrupt)? {
                Ok(sandbox) => return Ok(sandbox),
                Err(Unavailable { level, cause }) => {
                    failures += &format!("\n  {level}: {cause}\n    fix: {}", level.remedy())
                }
            }
        }
        Err(Error::Judge(format!(
            "no sandbox works here, so nothing was run{failures}\n  For code that you trust, pass --sandbox none."
        )))
    }

    /// A sandbox that has completed a real run at `level`. The outer error is one that no other level
    /// would escape, such as an interrupt.
    pub fn try_level(
        level: Level,
        secrets: &[PathBuf],
        interrupt: &Interrupt,
    ) -> Result<Result<Sandbox, Unavailable>> {
        let mut sandbox = Sandbox::new(Arc::new(SandboxConfig::new(level, secrets, interrupt)?));
        let Err(cause) = probe(&mut sandbox) else { return Ok(Ok(sandbox)) };
        interrupt.check()?;
        Ok(Err(Unavailable { level, cause: cause.to_string() }))
    }
}

/// Some systems allow `unshare` and refuse a later step, so only a whole run proves a level.
fn probe(sandbox: &mut Sandbox) -> io::Result<()> {
    let job = Job::new(vec!["/bin/sh".into(), "-c".into(), "exit 7".into()], Limits::DEFAULT).patient();
    match sandbox.run_quietly(&job)?.outcome.exit {
        Exit::Code(7) => Ok(()),
        other => Err(io::Error::other(format!("a trial run ended with {other:?}"))),
    }
}
