//! What all the sandboxes of one command share.

use std::path::PathBuf;
use std::sync::Arc;

use rustix::process::{Resource, getrlimit};

use super::cgroup::Delegation;
use super::exposure::Secrets;
use super::interrupt::Interrupt;
use super::level::Level;
use crate::model::error::Result;
use crate::text::units::Bytes;

pub struct SandboxConfig {
    pub level: Level,
    pub interrupt: Interrupt,
    pub(super) secrets: Secrets,
    pub(super) system: Vec<PathBuf>,
    pub(super) cgroup: Option<Arc<Delegation>>,
}

impl SandboxConfig {
    pub(super) fn new(level: Level, secrets: &[PathBuf], interrupt: &Interrupt) -> Result<Self> {
        let cgroup = Delegation::find()?.map(Arc::new);
        let secrets = Secrets::new(secrets);
        Ok(Self { level, interrupt: interrupt.clone(), system: secrets.system_paths(), secrets, cgroup })
    }

    /// The delegated cgroup that holds the runs, if there is one.
    pub fn cgroup(&self) -> Option<PathBuf> {
        self.cgroup.as_ref().map(|delegation| delegation.folder.clone())
    }

    /// The most that a stack can grow, where the shell that started the judge has capped it.
    pub fn stack_ceiling() -> Option<Bytes> {
        getrlimit(Resource::Stack).maximum.map(Bytes)
    }
}
