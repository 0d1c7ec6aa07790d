//! The working folder: what is put there before a run, and what is taken from it afterwards.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use super::data::{Data, Output};
use crate::sandbox::NotAFile;
use crate::text::units::Bytes;

pub struct Staged<'a> {
    pub name: Cow<'a, str>,
    pub content: StagedContent<'a>,
    pub is_executable: bool,
}

pub enum StagedContent<'a> {
    Data(Data<'a>),
    Bytes(Vec<u8>),
    /// A file that never changes, whose copy serves again if the run leaves it as it was.
    Lasting(&'a Path),
    Folder,
    Link(String),
}

impl<'a> Staged<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, content: StagedContent<'a>) -> Self {
        Self { name: name.into(), content, is_executable: true }
    }

    pub fn file(name: impl Into<Cow<'a, str>>, data: Data<'a>) -> Self {
        Self::new(name, StagedContent::Data(data))
    }

    /// `None` for a folder or a link.
    pub fn data(&self) -> Option<Data<'_>> {
        match &self.content {
            StagedContent::Data(data) => Some(*data),
            StagedContent::Bytes(bytes) => Some(Data::Memory(bytes)),
            StagedContent::Lasting(path) => Some(Data::Raw(path)),
            _ => None,
        }
    }

    pub(super) fn is_in_the_way_of(&self, name: &str) -> bool {
        let (own, other) = (Path::new(&*self.name), Path::new(name));
        own.starts_with(other) || (other.starts_with(own) && !matches!(self.content, StagedContent::Folder))
    }
}

/// The files to take from the working folder after a run.
pub enum Collect<'a> {
    Nothing,
    /// These with their content, and any other new ones by name.
    Named(Vec<&'a str>),
    /// Those that the run wrote, changed or removed.
    Changes,
}

pub type Files = BTreeMap<String, FileState>;

pub enum FileState {
    Written(Output),
    /// The run made it, and nobody asked what it holds.
    Unread,
    Absent(NotAFile),
    /// It passes this limit, by itself or with the files before it.
    TooLarge(Bytes),
}
