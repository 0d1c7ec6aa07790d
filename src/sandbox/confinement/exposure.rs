//! Which of the host's files a program may read.

use std::fs;
use std::path::{Path, PathBuf};

const SYSTEM: [&str; 9] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/alternatives",
];

pub const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// Folders that stay out of sight even when they lie inside something exposed, as a workspace in
/// `/usr/src/app` does.
pub struct Secrets(pub Vec<PathBuf>);

impl Secrets {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self(paths.iter().filter_map(|path| path.canonicalize().ok()).collect())
    }

    pub fn system_paths(&self) -> Vec<PathBuf> {
        self.carve(SYSTEM.map(PathBuf::from).into_iter().filter(|path| path.exists()))
    }

    /// Paths that cover `paths`, except for the secrets.
    pub fn carve(&self, paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let mut exposed = Vec::new();
        for path in paths {
            if !self.0.iter().any(|secret| secret.starts_with(&path)) {
                exposed.push(path);
            } else if !self.0.contains(&path) {
                let children = fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
                exposed.extend(self.carve(children.collect::<Vec<_>>()));
            }
        }
        exposed
    }
}

pub fn is_covered(path: &Path, exposed: &[PathBuf]) -> bool {
    exposed.iter().any(|folder| path.starts_with(folder))
}
