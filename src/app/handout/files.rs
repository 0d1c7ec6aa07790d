//! The files of a handout. Every copy passes one guard against what students must not have.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::model::case::Case;
use crate::model::error::{Blame, Result, refuse};
use crate::model::problem::{Problem, Reference};
use crate::model::source::Source;
use crate::text::is_clutter;

#[derive(PartialEq)]
enum Entry {
    Copy(PathBuf),
    Written(Vec<u8>),
    Folder,
}

pub struct HandoutFiles {
    entries: BTreeMap<PathBuf, Entry>,
    /// By real path, with what each is.
    secrets: HashMap<PathBuf, &'static str>,
    /// The files of the reference.
    reference: Vec<PathBuf>,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.into())
}

/// Without the provided files and the headers beside it, which a program is given.
fn own_files<'a>(source: &'a Source, problem: &'a Problem) -> impl Iterator<Item = PathBuf> + 'a {
    let is_provided = |path: &Path| problem.submissions.provided.iter().any(|file| file.path == path);
    let paths = source.files.iter().map(|file| &file.path).filter(|path| path.starts_with(&source.path));
    paths.filter(move |path| **path == source.path || !is_provided(path)).map(|path| real(path))
}

impl HandoutFiles {
    pub fn new(problem: &Problem, config: &Path) -> Self {
        let mut secrets = HashMap::from([(real(config), "your judge.toml")]);
        let (hidden, visible): (Vec<&Case>, Vec<&Case>) =
            problem.cases.iter().partition(|case| !problem.hands_out(case));
        secrets.extend(
            hidden.iter().flat_map(|case| case.paths()).map(|path| (real(path), "part of a hidden case")),
        );
        for path in visible.iter().flat_map(|case| case.paths()) {
            secrets.remove(&real(path));
        }
        let listings = WalkDir::new(&problem.data).follow_links(true).into_iter().flatten();
        let listings = listings.filter(|entry| entry.file_name().eq_ignore_ascii_case("cases.toml"));
        secrets.extend(listings.map(|entry| (real(entry.path()), "your list of cases")));
        let solutions = problem.solutions.iter().map(|solution| (&solution.source, "one of your solutions"));
        for (source, what) in
            solutions.chain(problem.generator.iter().map(|source| (source, "the generator")))
        {
            secrets.extend(own_files(source, problem).map(|path| (path, what)));
        }
        let reference = match &problem.reference {
            Some(Reference::Program(source)) => own_files(source, problem).collect(),
            _ => Vec::new(),
        };
        secrets.extend(reference.iter().map(|path| (path.clone(), "part of the reference")));
        Self { entries: BTreeMap::new(), secrets, reference }
    }

    pub fn require_unused(out: &Path) -> Result<()> {
        let is_empty = fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
        if out.symlink_metadata().is_ok() && !is_empty {
            refuse!(
                "{} already exists, so nothing was written; remove it, or name a new folder",
                out.display()
            );
        }
        Ok(())
    }

    pub fn has(&self, folder: &str) -> bool {
        self.entries.keys().any(|name| name.starts_with(folder))
    }

    pub fn copy(&mut self, name: impl AsRef<Path>, from: &Path) -> Result<()> {
        if let Some(what) = self.secrets.get(&real(from)) {
            refuse!(
                "{} is {what}, and would be handed out as {}; keep what students get in files and folders of its own",
                from.display(),
                name.as_ref().display()
            );
        }
        self.add(name.as_ref(), Entry::Copy(real(from)))
    }

    /// A file, or a folder without its clutter.
    pub fn copy_all(&mut self, name: &Path, from: &Path) -> Result<()> {
        let walk = WalkDir::new(from).follow_links(true).into_iter();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy()))
        {
            let entry = entry.or_bad_file(from)?;
            let place = name.join(entry.path().strip_prefix(from).unwrap_or(Path::new("")));
            if entry.file_type().is_file() {
                self.copy(place, entry.path())?;
            } else if entry.depth() == 0 {
                self.make_folder(place);
            }
        }
        Ok(())
    }

    pub fn write(&mut self, name: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> Result<()> {
        self.add(name.as_ref(), Entry::Written(content.into()))
    }

    pub fn make_folder(&mut self, name: PathBuf) {
        self.entries.entry(name.components().collect()).or_insert(Entry::Folder);
    }

    fn add(&mut self, name: &Path, entry: Entry) -> Result<()> {
        let name: PathBuf = name.components().collect();
        if self.entries.get(&name).is_some_and(|other| *other != entry) {
            refuse!("two files would be handed out as {}; rename one", name.display());
        }
        self.entries.insert(name, entry);
        Ok(())
    }

    /// A starter may share a header with the reference, but not all of it.
    fn refuse_copy_of_reference(&self) -> Result<()> {
        let size = |path: &Path| path.metadata().map(|file| file.len()).ok();
        let copy_of = |own: &PathBuf| {
            self.entries.values().find_map(|entry| match entry {
                Entry::Copy(path) if size(path) == size(own) && fs::read(path).ok() == fs::read(own).ok() => {
                    Some(path)
                }
                _ => None,
            })
        };
        match self.reference.iter().map(copy_of).collect::<Option<Vec<_>>>().as_deref() {
            Some([path, ..]) => {
                refuse!("{} is a copy of the reference; take the answer out of it", path.display())
            }
            _ => Ok(()),
        }
    }

    /// Writes all of it or nothing, and returns the files' names.
    pub fn save(self, out: &Path) -> Result<Vec<String>> {
        self.refuse_copy_of_reference()?;
        let whole = std::path::absolute(real(out)).or_cannot_write(out)?;
        let write = || -> io::Result<()> {
            let parent = whole.parent().unwrap_or(&whole);
            fs::create_dir_all(parent)?;
            let draft = tempfile::Builder::new().prefix(".judge-").tempdir_in(parent)?;
            let top = draft.path().join("handout");
            for (name, entry) in &self.entries {
                write_entry(&top.join(name), entry)?;
            }
            // This fails on a folder that is no longer empty.
            fs::rename(top, &whole)
        };
        write().or_cannot_write(out)?;
        let files = self.entries.iter().filter(|(_, entry)| **entry != Entry::Folder);
        Ok(files.map(|(name, _)| out.join(name).to_string_lossy().into()).collect())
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
