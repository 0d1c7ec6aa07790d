//! What all the sandboxes of one command share.

use std::path::PathBuf;
use std::sync::Arc;

use super::cgroup::Delegation;
use super::inherited::{self, InheritedLimit};
use super::pause::{self, Interrupt};
use super::privacy::Mirror;
use super::starts::Starts;
use crate::model::error::{Blame, Result};
use crate::sandbox::confinement::exposure::Secrets;
use crate::sandbox::level::Level;

pub struct SandboxConfig {
    pub level: Level,
    pub interrupt: Interrupt,
    pub inherited: Vec<InheritedLimit>,
    pub(in crate::sandbox) secrets: Secrets,
    pub(in crate::sandbox) system: Vec<PathBuf>,
    pub(super) mirror: Mirror,
    pub(super) starts: Starts,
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
            starts: Starts::default(),
            mirror: Mirror::default(),
        })
    }

    /// The delegated cgroup that holds the runs, if there is one.
    pub fn cgroup(&self) -> Option<PathBuf> {
        self.cgroup.as_ref().map(|delegation| delegation.folder.clone())
    }
}

/// Beyond `/etc/passwd`, glibc loads the host's plug-ins, which are made for the host's own version of
/// it and can crash a static program. Call this before any thread starts.
pub fn keep_account_lookups_static() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: the declaration is that of <nss.h>, and both strings live for ever.
        unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
    }
}
