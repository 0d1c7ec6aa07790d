//! What all the sandboxes of one command share.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::cgroup::Delegation;
use super::inherited;
use super::inherited::InheritedLimit;
use super::interrupt::Interrupt;
use super::pause;
use super::refusals::only_at_landlock;
use crate::model::error::{Blame, Result};
use crate::sandbox::confinement::exposure::Secrets;
use crate::sandbox::level::Level;

pub struct SandboxConfig {
    pub level: Level,
    pub interrupt: Interrupt,
    pub inherited: Vec<InheritedLimit>,
    pub(in crate::sandbox) secrets: Secrets,
    pub(in crate::sandbox) system: Vec<PathBuf>,
    pub(in crate::sandbox) cgroup: Option<Arc<Delegation>>,
}

impl SandboxConfig {
    pub(in crate::sandbox) fn new(level: Level, secrets: &[PathBuf], interrupt: &Interrupt) -> Result<Self> {
        let inherited = inherited::lift();
        pause::start_watching().or_judge("starting a thread (see `ulimit -u` and `ulimit -v`)")?;
        let cgroup = Delegation::find()?.map(Arc::new);
        let secrets = Secrets::new(secrets);
        Ok(Self {
            level,
            inherited,
            interrupt: interrupt.clone(),
            system: secrets.system_paths(),
            secrets,
            cgroup,
        })
    }

    /// The delegated cgroup that holds the runs, if there is one.
    pub fn cgroup(&self) -> Option<PathBuf> {
        self.cgroup.as_ref().map(|delegation| delegation.folder.clone())
    }
}

impl SandboxConfig {
    /// Fails where what a failed program said shows that only this level refused it something.
    pub fn rule_out_level(&self, said: &[u8]) -> io::Result<()> {
        match only_at_landlock(said).filter(|_| self.level == Level::Landlock) {
            Some(refused) => Err(io::Error::new(
                io::ErrorKind::Unsupported,
                format!(
                    "it failed, perhaps only because the landlock sandbox refuses {refused}; use --sandbox namespaces (see `judge doctor`)"
                ),
            )),
            None => Ok(()),
        }
    }
}
