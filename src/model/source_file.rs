//! One file of a program.

use std::fs::File;
use std::path::PathBuf;

use serde::Serialize;

use crate::text::units::Bytes;
use crate::text::{decode, notebook, read_bounded};

/// All the files of one program together.
pub const LARGEST_SOURCE: Bytes = Bytes::mib(16);

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its relative path when it is built.
    pub name: String,
    pub path: PathBuf,
}

impl Serialize for SourceFile {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let content =
            File::open(&self.path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
        let content = content
            .map_err(|cause| serde::ser::Error::custom(format!("{}: {cause}", self.path.display())))?;
        (&self.name, content.to_hex().as_str()).serialize(serializer)
    }
}

impl SourceFile {
    /// The code of a notebook that is built under a Python file's name.
    pub fn notebook_code(&self) -> Option<String> {
        (notebook::is_notebook(&self.path) && !notebook::is_notebook(&self.name))
            .then(|| notebook::code(&self.path).unwrap_or_default())
    }

    /// Of a notebook, its code. An unreadable file is reported when it is built.
    pub fn text(&self) -> String {
        if notebook::is_notebook(&self.path) {
            return notebook::readable(&notebook::code(&self.path).unwrap_or_default());
        }
        decode(&read_bounded(&self.path, LARGEST_SOURCE).unwrap_or_default())
    }
}
