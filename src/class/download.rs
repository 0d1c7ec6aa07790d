//! A zip or a folder, as one list of names.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::lateness::Moment;
use crate::archive::{Archive, Budget, Fault};
use crate::lang;
use crate::model::source_file::SourceFile;
use crate::results::class::Student;
use crate::submission::GENERATED_MARKS;
use crate::text::file_names::{folder_of, joined};
use crate::text::{is_clutter, is_litter, natural_order, real};

/// The most entries in one zip or folder, clutter included.
const MOST_ENTRIES: usize = 500_000;
/// How many links in a row are followed.
const LONGEST_CHAIN: usize = 4;

/// What a virtual environment keeps beside its `pyvenv.cfg`, which may lie among the sources.
const ENVIRONMENT_FOLDERS: [&str; 7] = ["bin", "etc", "include", "lib", "lib64", "scripts", "share"];

#[derive(Clone)]
pub struct Entry {
    /// The path in the download. A folder's ends in `/`.
    pub name: String,
    location: Location,
}

#[derive(Clone)]
enum Location {
    Zipped(usize),
    Loose(PathBuf),
    LooseLink(PathBuf),
    Unreadable(String),
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }
}

pub struct Download(Option<Archive>);

impl Download {
    pub fn open(path: &Path) -> Result<(Self, Vec<Entry>), Fault> {
        let (archive, entries) = if path.is_dir() {
            (None, walk(path))
        } else {
            let archive = Archive::open(path)?;
            let entries =
                archive.entries().map(|(index, name)| Entry { name, location: Location::Zipped(index) });
            let entries = entries.take(MOST_ENTRIES + 1).collect();
            (Some(archive), entries)
        };
        if entries.len() > MOST_ENTRIES {
            return Err(Fault::Refused(format!("holds more than the limit of {MOST_ENTRIES} files")));
        }
        Ok((Self(archive), without_clutter(entries)))
    }

    /// The entries below the folder `top`, with what each link leads to in the link's place. A link that leaves
    /// that folder could lead to an answer, or to someone else's work.
    pub fn without_links(&mut self, entries: &[&Entry], top: &str, most: usize) -> Result<Vec<Entry>, Fault> {
        let mut all = Vec::new();
        for &entry in entries {
            all.push((entry.clone(), self.target_of(entry, top)?));
        }
        let given = if all.iter().any(|entry| entry.1.is_some()) { all.clone() } else { Vec::new() };
        for _ in 0..LONGEST_CHAIN {
            for (link, target) in Vec::from_iter(all.extract_if(.., |entry| entry.1.is_some())) {
                let target = target.unwrap_or_default();
                let is_above = target.is_empty() || link.name.starts_with(&format!("{target}/"));
                for (entry, next) in given.iter().filter(|_| !is_above) {
                    let rest =
                        entry.name.strip_prefix(&target).filter(|it| it.is_empty() || it.starts_with('/'));
                    let name = rest.map(|rest| link.name.clone() + rest);
                    all.extend(
                        name.map(|name| (Entry { name, location: entry.location.clone() }, next.clone())),
                    );
                }
                if all.len() > most * 2 {
                    return Err(Fault::Refused(format!("holds more than the limit of {most} files")));
                }
            }
        }
        Ok(all.into_iter().filter(|entry| entry.1.is_none()).map(|entry| entry.0).collect())
    }

    /// For a link, the name of the entry that it leads to.
    fn target_of(&mut self, entry: &Entry, top: &str) -> Result<Option<String>, Fault> {
        let (name, outside) = (&entry.name[top.len()..], || {
            Fault::Refused(format!("`{}` is a link that leads outside it", entry.name))
        });
        let target = match (&entry.location, &mut self.0) {
            (Location::Zipped(index), Some(archive)) if !entry.is_folder() => {
                archive.link(*index).ok().flatten()
            }
            (Location::LooseLink(path), _) if !entry.is_folder() => {
                let (target, root) = (
                    fs::read_link(path).map_err(|_| outside())?,
                    path.ancestors().nth(name.split('/').count()),
                );
                let whole = root.and_then(|root| target.strip_prefix(real(root)).ok());
                let up = "../".repeat(name.matches('/').count());
                Some(whole.map_or(target.to_string_lossy().into(), |below| up + &below.to_string_lossy()))
            }
            _ => None,
        };
        let inside = |target: String| {
            joined(folder_of(name), &target).filter(|_| !target.starts_with('/') && !name.is_empty())
        };
        target
            .map(|target| {
                Ok(format!("{top}{}", inside(target).ok_or_else(outside)?).trim_end_matches('/').into())
            })
            .transpose()
    }

    /// Where an entry can be read. A zipped one is unpacked to `name` below `folder`.
    pub fn fetch(
        &mut self,
        entry: &Entry,
        folder: &Path,
        name: &str,
        budget: &mut Budget,
    ) -> Result<PathBuf, Fault> {
        let refused = |why: &dyn std::fmt::Display| Fault::Refused(format!("`{name}` {why}"));
        match (&entry.location, &mut self.0) {
            (Location::Zipped(index), Some(archive)) => archive.extract(*index, folder, name, budget),
            (Location::Loose(path), _) => match fs::symlink_metadata(path) {
                Ok(file) if file.is_file() => budget.spend(file.len(), 1).map(|()| path.clone()),
                // It could lead to an answer, or to someone else's work.
                Ok(file) if file.is_symlink() => Err(refused(&"is a link")),
                Ok(_) => Err(refused(&"is not an ordinary file")),
                Err(cause) => Err(refused(&cause)),
            },
            (Location::LooseLink(_), _) => Err(refused(&"is a link")),
            (Location::Unreadable(cause), _) => Err(refused(cause)),
            (Location::Zipped(_), None) => Err(refused(&"is from another archive")),
        }
    }
}

/// The files and folders at the top of a download. A folder's name ends in `/`.
pub fn items(entries: &[Entry]) -> BTreeMap<&str, Vec<&Entry>> {
    let mut items = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|entry| !entry.name.starts_with('.') || entry.name.starts_with("..")) {
        items.entry(entry.name.split_inclusive('/').next().unwrap_or_default()).or_default().push(entry);
    }
    items
}

pub fn item_names(entries: &[Entry]) -> Vec<&str> {
    items(entries).into_keys().collect()
}

/// What lies in one of the folders at the top, by its path from there.
pub fn inside(entries: &[Entry], folder: &str) -> Vec<Entry> {
    let below = |entry: &Entry| {
        Some(Entry {
            name: entry.name.strip_prefix(folder).filter(|rest| !rest.is_empty())?.into(),
            location: entry.location.clone(),
        })
    };
    entries.iter().filter_map(below).collect()
}

fn walk(top: &Path) -> Vec<Entry> {
    // Bytes that are not UTF-8 are spelled out, so that two such names stay apart.
    let name_of = |path: &Path| -> String {
        let chunks = path.strip_prefix(top).unwrap_or(path).as_os_str().as_encoded_bytes().utf8_chunks();
        chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
    };
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_small =
            || !entry.path_is_symlink() && WalkDir::new(entry.path()).into_iter().nth(MOST_HIDDEN).is_none();
        !is_clutter(&name) || (may_be_hidden_data(&name) && is_small())
    };
    let found = WalkDir::new(top).min_depth(1).into_iter().filter_entry(is_wanted).map(|found| match found {
        Ok(entry) => {
            let name = name_of(entry.path()) + if entry.file_type().is_dir() { "/" } else { "" };
            let located = if entry.path_is_symlink() { Location::LooseLink } else { Location::Loose };
            Entry { name, location: located(entry.into_path()) }
        }
        Err(error) => {
            let path = error.path().unwrap_or(top);
            let name = name_of(path) + if path.is_dir() && path != top { "/*" } else { "" };
            Entry {
                name,
                location: Location::Unreadable(format!("cannot be read: {}", std::io::Error::from(error))),
            }
        }
    });
    found.take(MOST_ENTRIES + 1).collect()
}

/// Clutter leaves only the folder that it was in, which may be all that shows a student's name.
fn without_clutter(mut entries: Vec<Entry>) -> Vec<Entry> {
    let marked = |entry: &Entry| {
        let (folder, name) = entry.name.rsplit_once('/')?;
        GENERATED_MARKS.contains(&name).then(|| folder.to_owned())
    };
    let generated: HashSet<String> = entries.iter().filter_map(marked).collect();
    let environments: HashSet<String> =
        entries.iter().filter_map(|entry| Some(entry.name.strip_suffix("pyvenv.cfg")?.to_owned())).collect();
    let is_shown = |name: &&str| name.rsplit('/').next().is_some_and(|it| !it.is_empty() && !is_clutter(it));
    let names = entries.iter().map(|entry| entry.name.trim_start_matches("./"));
    let mut hidden = HashMap::<String, usize>::new();
    for name in names.clone() {
        let start = if name.starts_with('.') { Some(0) } else { name.find("/.").map(|at| at + 1) };
        let folder = start.and_then(|at| name.get(..=at + name[at..].find('/')?));
        folder.into_iter().for_each(|folder| *hidden.entry(folder.into()).or_default() += 1);
    }
    let with_files = HashSet::<String>::from_iter(names.filter(is_shown).map(|name| folder_of(name).into()));
    for entry in &mut entries {
        entry.name = entry.name.trim_start_matches("./").into();
        // A name that escapes must be refused, not overlooked.
        if entry.name.split('/').any(|part| part == "..") {
            continue;
        }
        let mut kept = 0;
        for part in entry.name.split_inclusive('/').take(65) {
            let (bare, end) = (part.trim_end_matches('/'), kept + part.len());
            let is_generated = generated.contains(entry.name[..end].trim_end_matches('/'));
            let is_installed = part != bare
                && ENVIRONMENT_FOLDERS.contains(&bare.to_lowercase().as_str())
                && environments.contains(&entry.name[..kept]);
            let is_data = may_be_hidden_data(bare)
                && hidden.get(&entry.name[..end]).is_none_or(|&entries| entries <= MOST_HIDDEN)
                && with_files.contains(&entry.name[..kept]);
            // A build in a project's own folder leaves its mark beside the sources.
            if (bare != "." && is_clutter(bare) && !is_data)
                || is_installed
                || (is_generated && is_build_folder(bare))
            {
                entry.name.truncate(kept);
                break;
            }
            kept = end;
        }
    }
    entries.retain(|entry| !entry.name.is_empty());
    entries.sort_by(|a, b| natural_order(&a.name, &b.name));
    entries
}

/// A larger hidden folder is some tool's.
const MOST_HIDDEN: usize = 64;

/// A build or a program may read `.config`, or write to `.obj/`. Editors and other tools own the names here.
pub fn may_be_hidden_data(name: &str) -> bool {
    const TOOLS: &str =
        "git venv idea vs ipynb history gradle mvn settings metadata svn hg trash devcontainer tox";
    let Some(rest) = name.trim_end_matches('/').strip_prefix('.').map(str::to_lowercase) else {
        return false;
    };
    let is_tools = rest.contains("cache") || TOOLS.split(' ').any(|tool| rest.starts_with(tool));
    !(rest.is_empty() || is_tools || is_litter(name.trim_end_matches('/'))) && lang::of_file(name).is_none()
}

fn is_build_folder(name: &str) -> bool {
    ["build", "target", "env", "out", "debug", "release", "cache"]
        .iter()
        .any(|word| name.to_lowercase().contains(word))
}

/// What the name of something at the top of a download says about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    pub name: String,
    /// The same for all of one student's files.
    pub id: String,
    pub section: String,
    pub late: bool,
    /// Of a student's attempts only the last counts.
    pub attempt: String,
    pub time: Option<Moment>,
    /// Of two versions of one file the later has the higher number.
    pub upload: u64,
    /// The name that the student gave it. Empty for a folder that only holds their files.
    pub file: String,
    /// The id may have been misread, or may not be the roster's, so the name must agree.
    pub needs_name: bool,
}

/// What one student handed in.
#[derive(Clone, Default)]
pub struct Submission {
    pub student: Student,
    pub files: Vec<Upload>,
    /// The folders that were handed in, since a Makefile may count on one that is empty.
    pub folders: Vec<Upload>,
    /// A Git clone from which the files are still to be taken.
    pub clone: Option<PathBuf>,
    pub time: Option<Moment>,
    /// The LMS's deadline for this student, which beats the course's.
    pub own_due: Option<Moment>,
    pub needs_name: bool,
    /// An earlier attempt had files that the last one lacks.
    pub left_files_behind: bool,
    /// All that the roster knows the student by.
    pub ids: Vec<String>,
}

#[derive(Clone)]
pub struct Upload {
    pub file: SourceFile,
    /// Canvas's number for the upload that it came from, and that upload's name.
    pub from: (u64, String),
}
