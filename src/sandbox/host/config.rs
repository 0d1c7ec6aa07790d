//! What all the sandboxes of one command share.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::cgroup::Delegation;
use super::inherited::{self, InheritedLimit};
use super::pause::{self, Interrupt};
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

/// A harmless thing that only the `landlock` level refuses, if a failed program's standard error shows it.
///
/// A program can print these words on purpose. All that it gains is JE, which has no score.
fn only_at_landlock(stderr: &[u8]) -> Option<&'static str> {
    let said = String::from_utf8_lossy(stderr);
    let is_denial = |line: &&str| line.contains("Permission denied") || line.contains("AccessDenied");
    let mentions = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let mut denials = said.lines().filter(is_denial).peekable();
    if denials.peek().is_some() && mentions(&["SemLock", "sem_open", "shm_open", "/dev/shm"]) {
        Some("semaphores and shared memory in /dev/shm")
    } else if denials.any(names_a_file_in_tmp) {
        Some("files in /tmp")
    } else if mentions(&["Operation not permitted"])
        && mentions(&["chmod", "utime", "setting times", "preserving", "permissions", "copystat", "copymode"])
    {
        Some("changes to a file's mode or dates")
    } else {
        None
    }
}

/// A deeper path is someone else's folder, which no level shows.
fn names_a_file_in_tmp(line: &str) -> bool {
    let mut words = line.split([' ', '\'', '"', ':', '‘', '’']);
    words.any(|word| word == "/tmp" || word.strip_prefix("/tmp/").is_some_and(|name| !name.contains('/')))
}
