//! The files of a handout. Every copy passes one guard against what students must not have.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::secrets::Secrets;
use crate::model::error::{Blame, Result, refuse};
use crate::model::source_file::SourceFile;
use crate::text::{file_name, is_clutter, is_litter, real};

#[derive(PartialEq)]
enum Entry {
    Copy(PathBuf),
    Written(Vec<u8>),
    Folder,
}

#[derive(Default)]
pub struct HandoutFiles {
    entries: BTreeMap<PathBuf, Entry>,
    left_out: BTreeSet<PathBuf>,
}

/// A folder's files without its clutter. A file by itself has an empty name.
pub fn files_at(from: &Path) -> Result<Vec<SourceFile>> {
    files_without(from, is_clutter)
}

fn files_without(from: &Path, is_unwanted: fn(&str) -> bool) -> Result<Vec<SourceFile>> {
    let (walk, mut files) = (WalkDir::new(from).follow_links(true).into_iter(), Vec::new());
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !is_unwanted(&entry.file_name().to_string_lossy()))
    {
        let entry = entry.or_bad_file(from)?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(from).unwrap_or(Path::new("")).to_string_lossy().into();
            files.push(SourceFile { name, path: entry.into_path() });
        }
    }
    Ok(files)
}

impl HandoutFiles {
    pub fn has(&self, folder: &str) -> bool {
        self.entries.keys().any(|name| name.starts_with(folder))
    }

    pub fn copy(&mut self, name: impl AsRef<Path>, from: &Path) -> Result<()> {
        self.add(name.as_ref(), Entry::Copy(from.into()))
    }

    /// For a file or a folder that a case names.
    pub fn copy_all(&mut self, name: &Path, from: &Path) -> Result<()> {
        let folders = WalkDir::new(from)
            .into_iter()
            .filter_entry(|it| it.file_type().is_dir() && !is_litter(&file_name(it.path())));
        folders
            .flatten()
            .for_each(|it| self.make_folder(name.join(it.path().strip_prefix(from).unwrap_or(from))));
        files_without(from, is_litter)?
            .iter()
            .try_for_each(|file| self.copy(name.join(&file.name), &file.path))
    }

    pub fn write(&mut self, name: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> Result<()> {
        self.add(name.as_ref(), Entry::Written(content.into()))
    }

    pub fn make_folder(&mut self, name: PathBuf) {
        self.entries.entry(name.components().collect()).or_insert(Entry::Folder);
    }

    pub fn leave_out(&mut self, path: &Path) {
        self.left_out.insert(path.into());
    }

    fn add(&mut self, name: &Path, entry: Entry) -> Result<()> {
        let name: PathBuf = name.components().collect();
        let clashes = |other: &Entry| match (other, &entry) {
            (Entry::Copy(one), Entry::Copy(two)) => real(one) != real(two),
            _ => *other != entry,
        };
        if self.entries.get(&name).is_some_and(clashes) {
            refuse!("two files would be handed out as {}; rename one", name.display());
        }
        self.entries.insert(name, entry);
        Ok(())
    }

    fn copies(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.entries.iter().filter_map(|(name, entry)| match entry {
            Entry::Copy(from) => Some((name.as_path(), from.as_path())),
            _ => None,
        })
    }

    /// The real paths of what is copied so far.
    pub fn originals(&self) -> BTreeSet<PathBuf> {
        self.copies().map(|(_, from)| real(from)).collect()
    }

    pub fn save(&self, secrets: &Secrets, top: &Path) -> Result<()> {
        secrets.refuse_any_of(&self.copies().collect())?;
        self.entries
            .iter()
            .try_for_each(|(name, entry)| write_entry(&top.join(name), entry).or_cannot_write(name))
    }

    pub fn names_in(&self, out: &Path) -> Vec<String> {
        let files = self.entries.iter().filter(|(_, entry)| **entry != Entry::Folder);
        files.map(|(name, _)| out.join(name).to_string_lossy().into()).collect()
    }

    /// The files that were left out, and that no other problem took.
    pub fn left_out(&self) -> Vec<String> {
        let taken = BTreeSet::from_iter(self.copies().map(|(_, from)| from));
        let paths = self.left_out.iter().filter(|path| !taken.contains(path.as_path()));
        paths.map(|path| path.to_string_lossy().into()).collect()
    }
}

fn write_entry(path: &Path, entry: &Entry) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match entry {
        Entry::Folder => fs::create_dir_all(path),
        Entry::Written(bytes) => fs::write(path, bytes),
        Entry::Copy(from) => {
            let (mut source, mut copy) = (File::open(from)?, File::create(path)?);
            let mode =
                copy.metadata()?.permissions().mode() | (source.metadata()?.permissions().mode() & 0o111);
            io::copy(&mut source, &mut copy)
                .and_then(|_| copy.set_permissions(PermissionsExt::from_mode(mode)))
        }
    }
}

/// Where a problem's own files lie in a handout.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    /// The problem's name, where the handout has several problems.
    shared_by: Option<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn new(problem: &'a str, problems: usize) -> Self {
        Self { shared_by: (problems > 1).then_some(problem) }
    }

    /// The folder for a kind of file, such as `starter`.
    pub fn folder(self, kind: &str) -> String {
        self.shared_by.map_or(kind.into(), |problem| format!("{kind}/{problem}"))
    }

    /// Where a suite's file goes. `name` starts with the suite's folder, whose own name the tests may use.
    pub fn of_suite(self, name: &str) -> String {
        self.shared_by.map_or(name.into(), |problem| format!("suites/{problem}/{name}"))
    }
}
