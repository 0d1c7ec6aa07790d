//! Choosing how programs are contained.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use rustix::process::{Resource, getrlimit};
use serde::{Deserialize, Serialize};

use super::cgroup::Delegation;
use super::exposure::Secrets;
use super::instance::{Job, Sandbox};
use super::interrupt::Interrupt;
use crate::model::error::{Error, Result};
use crate::model::limits::{Exit, Limits};
use crate::text::units::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Namespaces,
    Landlock,
    None,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::None => "none",
        })
    }
}

impl Level {
    /// What makes this level available.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Namespaces => {
                "allow unprivileged user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0)"
            }
            Self::Landlock => "use Linux 5.14 or later with `landlock` in the lsm= boot option",
            Self::None => "check that TMPDIR can be written and that /proc is mounted",
        }
    }
}

/// What all the sandboxs of one command share.
pub struct SandboxConfig {
    pub level: Level,
    pub interrupt: Interrupt,
    pub(super) secrets: Secrets,
    pub(super) system: Vec<PathBuf>,
    pub(super) cgroup: Option<Arc<Delegation>>,
}

impl Sandbox {
    /// The strongest level that completes a real run, or the one `wanted`. Returns the sandbox that
    /// did so, ready for use. `secrets` are folders that no program may see.
    pub fn open(wanted: Option<Level>, secrets: &[PathBuf], interrupt: &Interrupt) -> Result<Sandbox> {
        let cgroup = Delegation::find()?.map(Arc::new);
        let mut failures = String::new();
        for level in wanted.map_or(vec![Level::Namespaces, Level::Landlock], |level| vec![level]) {
            let secrets = Secrets::new(secrets);
            let system = secrets.system_paths();
            let config = SandboxConfig {
                level,
                interrupt: interrupt.clone(),
                secrets,
                system,
                cgroup: cgroup.clone(),
            };
            let mut sandbox = Sandbox::new(Arc::new(config));
            match probe(&mut sandbox) {
                Ok(()) => return Ok(sandbox),
                Err(cause) => failures += &format!("\n  {level}: {cause}\n    fix: {}", level.remedy()),
            }
            interrupt.check()?;
        }
        Err(Error::Judge(format!(
            "no sandbox works here, so nothing was run{failures}\n  For code that you trust, pass --sandbox none."
        )))
    }
}

impl SandboxConfig {
    /// The delegated cgroup that holds the runs, if there is one.
    pub fn cgroup(&self) -> Option<PathBuf> {
        self.cgroup.as_ref().map(|delegation| delegation.folder.clone())
    }

    /// The most that a stack can grow, where the shell that started the judge has capped it.
    pub fn stack_ceiling() -> Option<Bytes> {
        getrlimit(Resource::Stack).maximum.map(Bytes)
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
