//! The package's folder while it is being written.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::model::error::{Blame, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Spec {
    Legacy,
    Current,
}

pub struct Tree {
    pub root: PathBuf,
    pub spec: Spec,
}

/// A name that the format allows.
pub fn plain(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c), "_");
    if plain.starts_with(['.', '-']) { format!("x{plain}") } else { plain }
}

impl Tree {
    /// Of the two names that the formats have for something.
    pub fn called<'a>(&self, legacy: &'a str, current: &'a str) -> &'a str {
        if self.spec == Spec::Legacy { legacy } else { current }
    }

    pub fn add(&self, name: &str, mode: u32, mut content: impl Read) -> Result<()> {
        let path = self.root.join(name);
        let mut write = || {
            fs::create_dir_all(path.with_file_name(""))?;
            io::copy(&mut content, &mut File::options().write(true).create_new(true).mode(mode).open(&path)?)
        };
        write().map(drop).or_cannot_write(name.as_ref())
    }

    pub fn text(&self, name: &str, text: &str) -> Result<()> {
        self.add(name, if text.starts_with("#!") { 0o755 } else { 0o644 }, text.as_bytes())
    }

    pub fn copy(&self, name: &str, from: &Path) -> Result<()> {
        let file = File::open(from).or_bad_file(from)?;
        self.add(name, file.metadata().or_bad_file(from)?.permissions().mode() & 0o755 | 0o644, file)
    }

    pub fn zip_to(&self, path: &Path) -> io::Result<()> {
        let mut zip = ZipWriter::new(File::create(path)?);
        for entry in WalkDir::new(&self.root).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let options = SimpleFileOptions::default()
                    .unix_permissions(entry.path().metadata()?.permissions().mode());
                zip.start_file_from_path(
                    entry.path().strip_prefix(&self.root).unwrap_or(entry.path()),
                    options,
                )?;
                io::copy(&mut File::open(entry.path())?, &mut zip)?;
            }
        }
        Ok(zip.finish().map(drop)?)
    }
}
