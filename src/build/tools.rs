//! What this machine has, looked up once for each command and cached until something could change it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::once::Once;
use crate::lang::owner_of_tool;
use crate::store::cache::Cache;
use crate::store::digest::{Digest, key_of};
use crate::toolchain::tool::{Tool, on_path, shim_settings, stamp};

pub struct Tools {
    cache: Arc<Cache>,
    programs: Once<Result<Option<Tool>, String>>,
    libraries: Once<String>,
}

impl Tools {
    pub fn new(cache: Arc<Cache>) -> Self {
        Self { cache, programs: Once::default(), libraries: Once::default() }
    }

    /// `None` if there is no such program.
    pub fn find(&self, name: &str) -> Result<Option<Tool>, String> {
        self.programs
            .get(name, || self.look_up(name).map_err(|cause| format!("cannot look for {name}: {cause}")))
    }

    fn look_up(&self, name: &str) -> io::Result<Option<Tool>> {
        let Some(found) = on_path(name) else { return Ok(None) };
        let key = key_of("tool", &(found.to_string_lossy(), stamp(&found), shim_settings(&found)))?;
        match self.cache.get::<Tool>(&key) {
            Some(entry) if entry.note.is_unchanged() => return Ok(Some(entry.note)),
            Some(_) => drop(self.cache.remove(&key)),
            None => {}
        }
        // Failing to cache it only costs time.
        let keep = |tool: &Tool| {
            drop(self.cache.draft().and_then(|draft| self.cache.put(&key, draft, tool.clone())))
        };
        Ok(Tool::behind(name, &found, owner_of_tool(name)).inspect(keep))
    }

    /// For each folder, a digest that changes when any file below it does.
    pub fn libraries(&self, folders: &[PathBuf]) -> Vec<String> {
        let digest = |folder: &Path| {
            let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
            let add = |digest: Digest, file: walkdir::DirEntry| {
                digest.bytes(format!("{:?}", (file.path(), stamp(file.path()))).as_bytes())
            };
            files.filter(|file| !file.file_type().is_dir()).fold(Digest::default(), add).finish()
        };
        folders
            .iter()
            .map(|folder| self.libraries.get(&folder.to_string_lossy(), || digest(folder)))
            .collect()
    }
}
