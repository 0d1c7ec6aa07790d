//! Finding the strongest level that works here, by a real run.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::Arc;

use super::config::SandboxConfig;
use super::instance::Sandbox;
use super::pause::Interrupt;
use super::privacy;
use super::run::Repeat;
use crate::model::error::{Error, Result};
use crate::model::limits::{Exit, Limits};
use crate::sandbox::job::Job;
use crate::sandbox::level::Level;

/// Why a level does not work here.
pub struct Unusable {
    pub cause: String,
    pub fix: String,
}

impl Sandbox {
    /// The strongest level that completes a real run, or the one `wanted`. Returns the sandbox that
    /// did so, ready for use. `secrets` are folders that no program may see.
    pub fn open(wanted: Option<Level>, secrets: &[PathBuf], interrupt: &Interrupt) -> Result<Sandbox> {
        let mut failures = String::new();
        for level in wanted.map_or(Level::CONFINING.into(), |level| vec![level]) {
            match Self::try_level(level, secrets, interrupt)? {
                Ok(sandbox) => return Ok(sandbox),
                Err(Unusable { cause, fix }) => failures += &format!("\n  {level}: {cause}\n    fix: {fix}"),
            }
        }
        Err(Error::Judge(format!(
            "no sandbox works here, so nothing was run{failures}\n  For code that you trust, pass --sandbox none."
        )))
    }

    /// A sandbox that has completed a real run at `level`, or why that level does not work here. The outer error
    /// is one that no other level would escape, such as an interrupt.
    pub fn try_level(
        level: Level,
        secrets: &[PathBuf],
        interrupt: &Interrupt,
    ) -> Result<Result<Sandbox, Unusable>> {
        let mut sandbox = Sandbox::new(Arc::new(SandboxConfig::new(level, secrets, interrupt)?));
        let tried = probe(&mut sandbox)
            .or_else(|error| if Repeat::caused(&error) { probe(&mut sandbox) } else { Err(error) });
        let secrets = &sandbox.config().secrets.0;
        let cause = match tried
            .and_then(|()| if level == Level::User { privacy::try_to_open(secrets) } else { Ok(Ok(())) })
        {
            Ok(Ok(())) => return Ok(Ok(sandbox)),
            Ok(Err(fix)) => {
                return Ok(Err(Unusable { cause: "other users can open answers or work".into(), fix }));
            }
            Err(cause) => cause,
        };
        interrupt.check()?;
        let limits = sandbox.config().inherited.iter().map(|limit| format!("\n    {limit}"));
        Ok(Err(Unusable {
            cause: format!("{cause}{}", limits.collect::<String>()),
            fix: level.remedy().into(),
        }))
    }
}

/// Some systems allow `unshare` and refuse a later step, so only a whole run proves a level.
fn probe(sandbox: &mut Sandbox) -> io::Result<()> {
    let job = Job::new(vec!["/bin/sh".into(), "-c".into(), "echo works >&2".into()], Limits::DEFAULT);
    let finished = sandbox.start(&job, File::open("/dev/null")?.as_fd())?.finish()?;
    match finished.outcome.exit {
        Exit::Code(0) if finished.stderr.ends_with(b"works\n") => Ok(()),
        other => Err(io::Error::other(format!("a trial run ended with {other:?}"))),
    }
}
