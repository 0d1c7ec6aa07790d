//! A folder of Git clones. Only their objects and references are read, so nothing that their settings name is run.

use std::collections::{BinaryHeap, HashSet};
use std::error::Error;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use gix_hash::{Kind, ObjectId};
use gix_object::tree::EntryKind;
use gix_object::{Exists, FindExt, FindHeader};
use gix_ref::file::ReferenceExt;

use super::download::{Submission, may_be_hidden_data};
use super::lateness::{DAY, Moment};
use super::sorting::SortedDownload;
use super::unpacker::Unpacker;
use crate::model::error::{Blame, Result, refuse};
use crate::results::class::{Layout, Student};
use crate::text::{file_name, is_clutter};

const MOST_ENTRIES: usize = 50_000;
const MOST_BYTES: u64 = 512 << 20;
const DEEPEST: usize = 64;
const CLASSROOM: &str = "github-classroom[bot]";

/// Why one repository cannot be graded.
type Fault = Box<dyn Error>;

#[derive(Clone, Copy, PartialEq)]
pub enum WhichCommit {
    Due,
    Latest,
}

pub fn parse_git(text: &str) -> Result<WhichCommit, String> {
    match text {
        "due" => Ok(WhichCommit::Due),
        "latest" => Ok(WhichCommit::Latest),
        _ => Err(format!("`{text}` names no commit; write due or latest")),
    }
}

fn git_folder(clone: &Path) -> Option<PathBuf> {
    [clone.join(".git"), clone.into()]
        .into_iter()
        .find(|it| it.join("HEAD").is_file() && it.join("objects").is_dir())
}

/// A submission for each folder, with no files yet.
pub fn list(path: &Path, own_output: Option<&Path>) -> Result<SortedDownload> {
    let own_output = own_output.and_then(|out| out.canonicalize().ok());
    let entries = fs::read_dir(path).or_bad_file(path)?.map(|entry| Ok(entry?.path()));
    let mut clones = entries.collect::<std::io::Result<Vec<_>>>().or_bad_file(path)?;
    clones.retain(|it| it.is_dir() && !is_clutter(&file_name(it)) && it.canonicalize().ok() != own_output);
    clones.sort();
    if clones.iter().all(|clone| git_folder(clone).is_none()) {
        refuse!("{}: holds no Git clones; give the folder that has a clone for each student", path.display());
    }
    // GitHub Classroom clones `hw-ann` into `hw-submissions`.
    let prefix = file_name(&crate::text::real(path)).strip_suffix("submissions").map(str::to_owned);
    let submission = |clone: PathBuf| {
        let folder = file_name(&clone);
        let name = prefix.as_ref().filter(|it| it.ends_with('-')).and_then(|it| folder.strip_prefix(it));
        let name = name.unwrap_or(&folder).trim_end_matches(".git");
        let student = Student { name: name.into(), id: name.into(), submitted: true, ..Student::default() };
        Submission { student, clone: Some(clone), ..Submission::default() }
    };
    let submissions = clones.into_iter().map(submission).collect();
    Ok(SortedDownload { layout: Layout::Folders, submissions, strays: Vec::new(), notes: Vec::new() })
}

/// Gives each submission the files and the time of its commit. Without `due`, that is the newest.
pub fn check_out(
    submissions: &mut [Submission],
    extensions: &[f64],
    (due, grace_seconds): (Option<&Moment>, u64),
    unpacker: &mut Unpacker,
) -> Result<()> {
    let opened = |it: &Submission| Some((it.clone.clone()?, Repository::open(it.clone.as_ref()?).ok()?));
    let witnesses = Vec::from_iter(submissions.iter().filter_map(opened).take(4));
    for (submission, extension) in submissions.iter_mut().zip(extensions) {
        let Some(clone) = submission.clone.take() else { continue };
        let deadline = due.map(|due| submission.own_due.as_ref().unwrap_or(due));
        let allowed = (extension * DAY as f64).round() as u64 + grace_seconds;
        let is_in_time = |time: &Moment| deadline.is_none_or(|due| time.seconds_after(due) <= Some(allowed));
        let is_shared =
            |tree: &ObjectId| witnesses.iter().any(|(other, it)| *other != clone && it.objects.exists(tree));
        let mut writer = TreeWriter { entries: 0, bytes: 0, submodules: Vec::new() };
        let folder = unpacker.fresh_folder();
        let written = Repository::open(&clone).and_then(|repository| {
            let (commit, has_later) = repository.students_commit(is_in_time, is_shared)?;
            writer.write(&repository.objects, commit.tree, &folder, 0)?;
            Ok((commit, has_later))
        });
        let student = &mut submission.student;
        match written {
            Err(why) => {
                student.attention.push(why.to_string());
                student.undecided = true;
            }
            Ok((commit, has_later)) => {
                let work = unpacker.of_one(&folder, &student.name)?;
                student.attention.extend(work.student.attention);
                student.undecided |= work.student.undecided;
                student.commit = commit.id.to_string();
                submission.left_files_behind = has_later || !writer.submodules.is_empty();
                student
                    .attention
                    .extend(has_later.then(|| "commits after the deadline were not judged".into()));
                let unread = |name| format!("`{name}` is a submodule, whose files are not in the repository");
                student.attention.extend(writer.submodules.iter().map(unread));
                (submission.files, submission.folders) = (work.files, work.folders);
                submission.time = Moment::at(commit.seconds);
            }
        }
    }
    Ok(())
}

struct Repository {
    objects: gix_odb::Handle,
    head: ObjectId,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Commit {
    seconds: i64,
    id: ObjectId,
    tree: ObjectId,
    parents: Vec<ObjectId>,
    is_by_classroom: bool,
}

fn unreadable(cause: impl std::fmt::Display) -> Fault {
    format!("the clone is shallow or damaged ({cause})").into()
}

impl Repository {
    fn open(clone: &Path) -> Result<Self, Fault> {
        let folder = git_folder(clone).ok_or("this folder is no Git clone")?;
        let objects = gix_odb::at(folder.join("objects"), Kind::Sha1).map_err(unreadable)?;
        let references = gix_ref::file::Store::at(folder, Kind::Sha1);
        let head = references.find("HEAD").map_err(unreadable)?.peel_to_id(&references, &objects);
        Ok(Self { head: head.map_err(|_| "the branch that is checked out has no commit")?, objects })
    }

    fn commit(&self, id: ObjectId) -> Result<Commit, Fault> {
        let mut buffer = Vec::new();
        let commit = self.objects.find_commit(&id, &mut buffer).map_err(unreadable)?;
        Ok(Commit {
            seconds: commit.time().map_err(unreadable)?.seconds,
            id,
            tree: commit.tree(),
            parents: commit.parents().collect(),
            is_by_classroom: commit.author().is_ok_and(|author| author.name == CLASSROOM),
        })
    }

    /// One of `others` that does not lead to `chosen`, and so may hold work that it lacks.
    fn left_aside(&self, chosen: &Commit, others: BinaryHeap<Commit>) -> Result<Option<ObjectId>, Fault> {
        let mut others =
            HashSet::<_>::from_iter(others.iter().filter(|it| !it.is_by_classroom).map(|it| it.id));
        let (mut waiting, mut seen) = (chosen.parents.clone(), HashSet::new());
        while let Some(id) = waiting.pop().filter(|_| !others.is_empty()) {
            others.remove(&id);
            waiting.extend(self.commit(id)?.parents.into_iter().filter(|parent| seen.insert(*parent)));
        }
        Ok(others.into_iter().min())
    }

    /// What `git rev-list -1 --before` names among the student's own commits, and whether they made later ones.
    fn students_commit(
        &self,
        is_in_time: impl Fn(&Moment) -> bool,
        is_shared: impl Fn(&ObjectId) -> bool,
    ) -> Result<(Commit, bool), Fault> {
        let (mut newest, mut seen) = (BinaryHeap::from([self.commit(self.head)?]), HashSet::new());
        let mut has_later = false;
        while let Some(commit) = newest.pop() {
            let is_late = !Moment::at(commit.seconds).is_some_and(|time| is_in_time(&time));
            if is_late || commit.is_by_classroom {
                has_later |= !commit.is_by_classroom;
                for &parent in commit.parents.iter().filter(|parent| seen.insert(**parent)) {
                    newest.push(self.commit(parent)?);
                }
            } else if has_later && (commit.parents.is_empty() || is_shared(&commit.tree)) {
                return Err("only the first commit or the starter is in time, and later work is not".into());
            } else if commit.parents.is_empty() && is_shared(&commit.tree) {
                return Err("the only commit is the starter, which classmates have too".into());
            } else if let Some(other) = self.left_aside(&commit, newest)? {
                let [a, b] = [commit.id, other].map(|id| id.to_hex_with_len(7).to_string());
                return Err(format!("{a} and {b} are both in time, and were merged only afterwards").into());
            } else {
                return Ok((commit, has_later));
            }
        }
        Err(if has_later {
            "no commit of the student's own is in time"
        } else {
            "the branch that is checked out has no commit of the student's"
        }
        .into())
    }
}

struct TreeWriter {
    entries: usize,
    bytes: u64,
    submodules: Vec<String>,
}

impl TreeWriter {
    /// Nothing that exists is written to or through, so a link cannot lead a later entry elsewhere.
    fn write(
        &mut self,
        objects: &gix_odb::Handle,
        tree: ObjectId,
        folder: &Path,
        depth: usize,
    ) -> Result<(), Fault> {
        fs::create_dir(folder)?;
        let (mut listing, mut content) = (Vec::new(), Vec::new());
        for entry in objects.find_tree(&tree, &mut listing).map_err(unreadable)?.entries {
            let name = entry.filename.to_string();
            if name.contains('/') || ["", ".", ".."].contains(&name.as_str()) {
                return Err(format!("the commit has a file called `{name}`").into());
            } else if is_clutter(&name) && !may_be_hidden_data(&name) {
                continue;
            }
            let (path, kind) = (folder.join(OsStr::from_bytes(entry.filename)), entry.mode.kind());
            self.entries += 1;
            self.bytes += objects.try_header(entry.oid).map_err(unreadable)?.map_or(0, |header| header.size);
            if self.entries > MOST_ENTRIES || self.bytes > MOST_BYTES || depth > DEEPEST {
                return Err(
                    format!("the commit is past {MOST_ENTRIES} files, 512 MiB or {DEEPEST} levels").into()
                );
            }
            match kind {
                EntryKind::Tree => self.write(objects, entry.oid.into(), &path, depth + 1)?,
                EntryKind::Commit => self.submodules.push(name),
                _ => {
                    let data = objects.find_blob(entry.oid, &mut content).map_err(unreadable)?.data;
                    let mode = if kind == EntryKind::BlobExecutable { 0o755 } else { 0o644 };
                    match kind {
                        EntryKind::Link => symlink(OsStr::from_bytes(data), path)?,
                        _ => fs::File::options()
                            .write(true)
                            .create_new(true)
                            .mode(mode)
                            .open(path)?
                            .write_all(data)?,
                    }
                }
            }
        }
        Ok(())
    }
}
