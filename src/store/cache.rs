//! Builds, answers and probes, by key. Any of it can be deleted at any time between commands.
//!
//! An entry is a folder that appears by one rename, and carries a digest of itself. A damaged entry
//! therefore reads as absent, and two judges can share a cache.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::digest::Digest;
use crate::model::error::{Blame, Result};
use crate::text::paths_in;
use crate::text::units::Bytes;

const FOLDER: &str = "cache-v1";
const RECORD: &str = "entry.json";
const DRAFT: &str = "draft-";

pub struct Cache {
    folder: PathBuf,
    /// Shared while judging, and exclusive while removing entries.
    lock: File,
    pub cap: Bytes,
    has_grown: AtomicBool,
}

pub struct Entry<T> {
    pub files: PathBuf,
    pub note: T,
}

pub struct Draft(TempDir);

impl Draft {
    /// Adds a file that any user can read and execute, as a root judge's programs must.
    pub fn add(&self, name: &str, mut content: impl Read) -> io::Result<()> {
        let files = self.0.path().join("files");
        let path = files.join(name);
        let folder = path.parent().unwrap_or(&files);
        if !folder.exists() {
            fs::create_dir_all(folder)?;
            let mut made = folder.ancestors().take_while(|path| path.starts_with(&files));
            made.try_for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o755)))?;
        }
        let mut file = File::create(&path)?;
        io::copy(&mut content, &mut file)?;
        file.set_permissions(Permissions::from_mode(0o755))
    }
}

impl Cache {
    /// The note under `key`, or else what `work` gives. Failing to keep that only costs time.
    pub fn remembered<T: Serialize + DeserializeOwned + Clone, E>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if let Some(entry) = self.get(key) {
            return Ok(entry.note);
        }
        work().inspect(|note| drop(self.draft().and_then(|draft| self.put(key, draft, note.clone()))))
    }

    pub const DEFAULT_CAP: Bytes = Bytes::mib(2048);

    /// `state` is the judge's own folder, such as `.judge`.
    pub fn open(state: &Path, cap: Bytes) -> Result<Self> {
        let open = || {
            fs::create_dir_all(state.join(FOLDER))?;
            if !fs::metadata(state.join(".gitignore")).is_ok_and(|file| file.len() > 0) {
                fs::write(state.join(".gitignore"), "*\n")?;
            }
            let lock = File::options().read(true).append(true).create(true).open(state.join("cache.lock"))?;
            // Some network file systems have no locks. Then nothing is ever evicted, which is safe.
            let _ = lock.lock_shared();
            io::Result::Ok(Self {
                folder: state.join(FOLDER).canonicalize()?,
                lock,
                cap,
                has_grown: AtomicBool::new(false),
            })
        };
        open().or_judge(format_args!(
            "cannot use {} (set JUDGE_STATE_DIR to a folder that can be written)",
            state.display()
        ))
    }

    /// For one that outlives those that write, and so keeps them from trimming.
    pub fn trimmed_when_dropped(self) -> Self {
        self.has_grown.store(true, Ordering::Relaxed);
        self
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<Entry<T>> {
        let folder = self.folder.join(key);
        let record = File::open(folder.join(RECORD)).ok()?;
        let (digest, note): (String, String) = serde_json::from_reader(io::BufReader::new(&record)).ok()?;
        if digest_of(&folder, &note).ok()? != digest {
            return None;
        }
        if record.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age > Duration::from_secs(60)) {
            // Only orders eviction.
            let _ = record.set_modified(SystemTime::now());
        }
        Some(Entry { files: folder.join("files"), note: serde_json::from_str(&note).ok()? })
    }

    /// Whether an entry exists, without checking that it is whole.
    pub fn has(&self, key: &str) -> bool {
        self.folder.join(key).exists()
    }

    pub fn draft(&self) -> io::Result<Draft> {
        let draft = tempfile::Builder::new().prefix(DRAFT).tempdir_in(&self.folder)?;
        fs::create_dir(draft.path().join("files"))?;
        fs::set_permissions(draft.path().join("files"), Permissions::from_mode(0o755))?;
        Ok(Draft(draft))
    }

    /// Publishes a draft. If another judge got there first, its entry stands.
    pub fn put<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        draft: Draft,
        note: T,
    ) -> io::Result<Entry<T>> {
        let (folder, text) = (self.folder.join(key), serde_json::to_string(&note)?);
        fs::write(
            draft.0.path().join(RECORD),
            serde_json::to_vec(&(digest_of(draft.0.path(), &text)?, text))?,
        )?;
        self.has_grown.store(true, Ordering::Relaxed);
        if fs::rename(draft.0.path(), &folder).is_err() {
            if let Some(entry) = self.get(key) {
                return Ok(entry);
            }
            self.remove(key)?;
            if let Err(error) = fs::rename(draft.0.path(), &folder) {
                return self.get(key).ok_or(error);
            }
        }
        Ok(Entry { files: folder.join("files"), note })
    }

    pub fn remove(&self, key: &str) -> io::Result<()> {
        // Gone in one step, and deleted when the draft is dropped.
        match fs::rename(self.folder.join(key), self.draft()?.0.path().join("removed")) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// Each entry's last use, size and folder. What a killed judge left counts as the oldest.
    fn inventory(&self) -> Vec<(Option<SystemTime>, u64, PathBuf)> {
        let describe = |folder: PathBuf| {
            let used = fs::metadata(folder.join(RECORD)).and_then(|record| record.modified()).ok();
            let files = WalkDir::new(&folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
            (used, files.map(|file| file.len()).sum(), folder)
        };
        Vec::from_iter(paths_in(&self.folder)).into_par_iter().map(describe).collect()
    }

    pub fn size(&self) -> Bytes {
        Bytes(self.inventory().iter().map(|entry| entry.1).sum())
    }

    /// Removes the least recently used entries until the rest fit. Fails while another judge runs.
    pub fn trim_to(&self, cap: Bytes) -> io::Result<()> {
        self.lock
            .try_lock()
            .map_err(|_| io::Error::other("another judge is using the cache; try again when it ends"))?;
        let mut entries = self.inventory();
        entries.sort();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (used, size, folder) in entries {
            if used.is_none() || total > cap.0 {
                fs::remove_dir_all(&folder).or_else(|_| fs::remove_file(&folder))?;
                total -= size;
            }
        }
        Ok(())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.has_grown.get_mut() {
            // Whichever judge ends last does it.
            let _ = self.trim_to(self.cap);
        }
    }
}

fn digest_of(entry: &Path, note: &str) -> io::Result<String> {
    let mut digest = Digest::default().bytes(note.as_bytes());
    for file in WalkDir::new(entry.join("files")).min_depth(1).sort_by_file_name() {
        let file = file?;
        let name = file.path().strip_prefix(entry).unwrap_or(file.path());
        digest = digest
            .bytes(name.as_os_str().as_encoded_bytes())
            .value(&(file.path().metadata()?.permissions().mode() & 0o555))?;
        if file.file_type().is_file() {
            digest = digest.stream(File::open(file.path())?)?;
        }
    }
    Ok(digest.finish())
}
