//! Unpacking zips that nobody has vouched for, one entry at a time, so that a bad entry can be held against
//! its owner alone.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

use crate::model::error::{Blame, Error, Result};
use crate::text::units::Bytes;

const DEEPEST: usize = 64;

#[derive(Debug)]
pub enum Fault {
    /// The archive's doing.
    Refused(String),
    /// The judge's, such as a full disk.
    Judge(io::Error),
}

impl Fault {
    /// `advice` follows the reason for a refusal.
    pub fn of_file(self, path: &Path, advice: &str) -> Error {
        match self {
            Self::Refused(why) => Error::Usage(format!("{}: {why}{advice}", path.display())),
            Self::Judge(cause) => Error::Judge(format!("cannot unpack {}: {cause}", path.display())),
        }
    }
}

/// A temporary folder to unpack into, which no other user can read.
pub fn private_folder(prefix: &str) -> Result<TempDir> {
    let folder =
        tempfile::Builder::new().prefix(prefix).permissions(PermissionsExt::from_mode(0o700)).tempdir();
    folder.or_judge("making a temporary folder")
}

/// What may still be unpacked. Sizes are counted as they come out, since headers can lie.
#[derive(Clone, Copy)]
pub struct Budget {
    most_bytes: Bytes,
    most_files: usize,
    bytes: u64,
    files: usize,
}

impl Budget {
    pub const fn new(most_bytes: Bytes, most_files: usize) -> Self {
        Self { most_bytes, most_files, bytes: 0, files: 0 }
    }

    pub fn spend(&mut self, bytes: u64, files: usize) -> Result<(), Fault> {
        (self.bytes, self.files) = (self.bytes.saturating_add(bytes), self.files + files);
        if self.bytes > self.most_bytes.0 {
            Err(Fault::Refused(format!("holds more than the limit of {}", self.most_bytes)))
        } else if self.files > self.most_files {
            Err(Fault::Refused(format!("holds more than the limit of {} files", self.most_files)))
        } else {
            Ok(())
        }
    }
}

/// The parts of a name that stays inside its folder.
pub fn plain_parts(name: &str) -> Result<Vec<&str>, Fault> {
    let parts: Vec<&str> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    if name.starts_with('/') || parts.contains(&"..") || name.get(1..3) == Some(":/") {
        Err(Fault::Refused(format!("`{name}` points outside its folder")))
    } else if parts.is_empty()
        || parts.len() > DEEPEST
        || name.len() > 2048
        || name.contains('\0')
        || parts.iter().any(|part| part.len() > 255)
    {
        Err(Fault::Refused(format!(
            "has a file name that is empty, too long, or more than {DEEPEST} folders deep"
        )))
    } else {
        Ok(parts)
    }
}

pub struct Archive(ZipArchive<BufReader<File>>);

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::Refused(format!("cannot be unzipped: {cause}"))
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let file = File::open(path).map_err(|cause| Fault::Refused(cause.to_string()))?;
        ZipArchive::new(BufReader::new(file)).map(Self).map_err(damaged)
    }

    /// The index and the name of every entry that is not a folder.
    pub fn files(&self) -> Vec<(usize, String)> {
        // macOS decomposes accents.
        self.entries()
            .filter(|(_, name)| !name.ends_with('/'))
            .map(|(index, name)| (index, name.nfc().collect()))
            .collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, String)> {
        // macOS writes UTF-8 without saying so; Windows may write backslashes.
        let name = |(raw, decoded): (&[u8], Result<std::borrow::Cow<str>, _>)| {
            let name = str::from_utf8(raw).map_or_else(|_| decoded.unwrap_or_default(), Into::into);
            name.replace('\\', "/")
        };
        self.0.file_names_raw().zip(self.0.file_names()).map(name).enumerate()
    }

    /// Where an entry points, if it is a link.
    pub fn link(&mut self, index: usize) -> Result<Option<String>, Fault> {
        let (entry, mut target) = (self.0.by_index(index).map_err(damaged)?, String::new());
        if !entry.is_symlink() {
            return Ok(None);
        }
        entry.take(4096).read_to_string(&mut target).map_err(damaged)?;
        Ok(Some(target))
    }

    /// Writes an entry to `name` below `folder`. A link is refused.
    pub fn extract(
        &mut self,
        index: usize,
        folder: &Path,
        name: &str,
        budget: &mut Budget,
    ) -> Result<PathBuf, Fault> {
        let path = folder.join(plain_parts(name)?.join("/"));
        let mut entry = self.0.by_index(index).map_err(damaged)?;
        if entry.is_symlink() {
            return Err(Fault::Refused(format!("`{name}` is a link")));
        }
        // An honest header saves unpacking a bomb to find out.
        { *budget }.spend(entry.size(), 1)?;
        budget.spend(0, 1)?;
        let created =
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| File::create_new(&path));
        let mut file = created.map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
                Fault::Refused(format!("holds two things called `{name}`"))
            }
            _ => Fault::Judge(cause),
        })?;
        let mut buffer = [0; 32 << 10];
        while let count @ 1.. = entry.read(&mut buffer).map_err(damaged)? {
            budget.spend(count as u64, 0)?;
            file.write_all(&buffer[..count]).map_err(Fault::Judge)?;
        }
        Ok(path)
    }
}
