//! From a download to each student's own files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::download::{Download, Entry};
use super::layout::{Claim, Course, items, lms_claims};
use super::names::is_number;
use super::{roster, submitters};
use crate::archive::{Budget, Fault, plain_parts};
use crate::model::error::{Blame, Error, Result};
use crate::model::source::SourceFile;
use crate::results::class::{Layout, Student};
use crate::sandbox::Interrupt;
use crate::text::units::Bytes;
use crate::text::{decode, extension, read_bounded};

/// For each student, unpacked.
const ALLOWANCE: Budget = Budget::new(Bytes::mib(256), 5000);
/// Zips within zips, below the download itself.
const DEEPEST_ZIP: usize = 4;
/// For a download that is itself zipped again, and for an LMS's own files.
const OUTER: Budget = Budget::new(Bytes::mib(16 << 10), 100_000);

/// What one student handed in.
#[derive(Clone)]
pub struct Submission {
    pub student: Student,
    pub files: Vec<Upload>,
}

#[derive(Clone)]
pub struct Upload {
    pub file: SourceFile,
    /// Canvas's number for the upload that it came from, and that upload's name.
    pub from: (u64, String),
}

pub struct Unpacker<'a> {
    pub course: &'a Course<'a>,
    pub interrupt: &'a Interrupt,
    /// Where zips are unpacked.
    pub folder: &'a Path,
    pub unpacked: usize,
    pub notes: Vec<String>,
}

type Owned<'a> = Vec<(Claim, &'a str, Vec<&'a Entry>)>;

fn about(path: &Path) -> impl Fn(Fault) -> Error {
    move |fault| match fault {
        Fault::Refused(why) => {
            Error::Usage(format!("{}: {why}; give the zip or the folder of submissions", path.display()))
        }
        Fault::Judge(cause) => Error::Judge(format!("cannot unpack {}: {cause}", path.display())),
    }
}

fn names(entries: &[Entry]) -> Vec<&str> {
    items(entries).into_keys().collect()
}

impl Unpacker<'_> {
    fn fresh_folder(&mut self) -> PathBuf {
        self.unpacked += 1;
        self.folder.join(self.unpacked.to_string())
    }

    /// Everything at `path` is the work of one student.
    pub fn of_one(&mut self, path: &Path, name: &str) -> Result<Submission> {
        let student = Student { name: name.into(), submitted: true, ..Student::default() };
        if path.is_file() && extension(path) != "zip" {
            let file = SourceFile { name: crate::text::file_name(path), path: path.into() };
            return Ok(Submission { student, files: vec![Upload { file, from: Default::default() }] });
        }
        let (mut download, entries) = Download::open(path).map_err(about(path))?;
        self.unpack(&mut download, student, &[(Claim::default(), "", entries.iter().collect())])
    }

    pub fn of_class(&mut self, path: &Path, own_output: Option<&Path>) -> Result<(Layout, Vec<Submission>)> {
        let (mut download, entries) = self.unwrapped(path, own_output).map_err(about(path))?;
        let layout = self.course.layout(&names(&entries));
        let mut teams = HashMap::new();
        let mut owners: BTreeMap<(bool, String), Owned> = BTreeMap::new();
        for ((item, below), claim) in items(&entries).into_iter().zip(lms_claims(layout, &names(&entries))) {
            let is_by_lms = claim.is_some();
            match claim.or_else(|| self.course.plain_claim(item, layout)) {
                Some(claim) => {
                    owners.entry((is_by_lms, claim.id.clone())).or_default().push((claim, item, below))
                }
                None if layout == Layout::Gradescope && item.starts_with("submission_metadata.") => {
                    let text = self.text(&mut download, below[0]).map_err(about(path))?;
                    let read =
                        if item.ends_with(".csv") { roster::by_submission } else { submitters::gradescope };
                    teams.extend(read(&text).or_bad_file(&path.join(item))?);
                }
                None => {
                    self.notes.push(format!("`{}` belongs to no student, and was passed over", below[0].name))
                }
            }
        }
        let prefix = submitters::shared_prefix(owners.keys().filter(|key| key.0).map(|key| key.1.as_str()));
        let mut submissions = Vec::new();
        for ((is_by_lms, id), mut owned) in owners {
            self.interrupt.check()?;
            let last = owned.iter().map(|own| own.0.attempt.clone()).max().unwrap_or_default();
            owned.retain(|own| own.0.attempt == last);
            let (name, late) = (owned[0].0.name.clone(), owned.iter().any(|own| own.0.late));
            let mut student = Student { name, id: id.clone(), late, submitted: true, ..Student::default() };
            match layout {
                Layout::Folders | Layout::Files => {}
                _ if !is_by_lms => {
                    student.attention.push(format!("`{}` is not named as the rest are", owned[0].1))
                }
                Layout::Canvas if is_number(&id) => student.canvas_id = id.clone(),
                Layout::Moodle => student.moodle_id = format!("Participant {id}"),
                Layout::Blackboard => {
                    let receipt =
                        owned.iter().position(|own| own.0.file.is_empty()).map(|at| owned.remove(at));
                    let receipt = receipt.and_then(|own| self.text(&mut download, own.2[0]).ok());
                    let (name, username) = submitters::blackboard(&receipt.unwrap_or_default());
                    student.id =
                        username.filter(|username| id.ends_with(username)).unwrap_or(id[prefix..].into());
                    student.name = if name.is_empty() { student.id.clone() } else { name };
                }
                Layout::Gradescope if teams.get(&id).is_none_or(Vec::is_empty) => {
                    student.attention.push("the export's metadata does not say whose this is".into());
                }
                Layout::Canvas | Layout::Gradescope => {}
            }
            let submission = self.unpack(&mut download, student, &owned)?;
            match teams.remove(&id).filter(|members| !members.is_empty()) {
                None => submissions.push(submission),
                Some(members) => submissions.extend(shared_by(&members, &id, &submission)),
            }
        }
        for (folder, members) in BTreeMap::from_iter(teams) {
            let attention = vec![format!("the metadata lists {folder}, which the export does not hold")];
            let student = Student { submitted: true, undecided: true, attention, ..Student::default() };
            submissions.extend(shared_by(&members, &folder, &Submission { student, files: Vec::new() }));
        }
        Ok((layout, submissions))
    }

    /// The download, from inside any folders or zips that only wrap it.
    fn unwrapped(&mut self, path: &Path, own_output: Option<&Path>) -> Result<(Download, Vec<Entry>), Fault> {
        let (mut download, mut entries) = Download::open(path)?;
        let within = |out: &Path| {
            Some(out.canonicalize().ok()?.strip_prefix(path.canonicalize().ok()?).ok()?.to_owned())
        };
        if let Some(out) = own_output.and_then(within).filter(|out| !out.as_os_str().is_empty()) {
            entries.retain(|entry| !Path::new(&entry.name).starts_with(&out));
        }
        for _ in 0..8 {
            let Some(wrapper) = self.course.wrapper(&names(&entries)).map(str::to_owned) else { break };
            let (mut inside, beside): (Vec<_>, Vec<_>) =
                entries.iter().cloned().partition(|entry| entry.name.starts_with(&wrapper));
            let mut inner = None;
            if wrapper.ends_with('/') {
                inside.iter_mut().for_each(|entry| drop(entry.name.drain(..wrapper.len())));
                inside.retain(|entry| !entry.name.is_empty());
            } else {
                let zip = download.fetch(&inside[0], &self.fresh_folder(), "inner.zip", &mut { OUTER });
                let Ok(opened) = zip.and_then(|zip| Download::open(&zip)) else { break };
                (inner, inside) = (Some(opened.0), opened.1);
            }
            if !self.course.is_a_class(&names(&inside)) {
                break;
            }
            self.notes.extend(
                beside
                    .iter()
                    .map(|entry| format!("`{}` lies outside `{wrapper}`, and was passed over", entry.name)),
            );
            (download, entries) = (inner.unwrap_or(download), inside);
        }
        Ok((download, entries))
    }

    fn text(&mut self, download: &mut Download, entry: &Entry) -> Result<String, Fault> {
        let path = download.fetch(entry, &self.fresh_folder(), "text", &mut { OUTER })?;
        let bytes = read_bounded(&path, Bytes::mib(1024));
        Ok(decode(&bytes.map_err(|cause| Fault::Refused(format!("`{}`: {cause}", entry.name)))?))
    }

    /// One bad file costs this student's whole submission, and nobody else's.
    fn unpack(
        &mut self,
        download: &mut Download,
        mut student: Student,
        owned: &[(Claim, &str, Vec<&Entry>)],
    ) -> Result<Submission> {
        let (mut budget, mut files, first) = (ALLOWANCE, Vec::new(), self.unpacked + 1);
        let unpacked = owned.iter().try_for_each(|(claim, item, entries)| {
            let (mut found, folder) = (Vec::new(), self.fresh_folder());
            for entry in entries.iter().filter(|entry| !entry.is_folder()) {
                let name = format!("{}{}", claim.file, &entry.name[item.len()..]);
                self.add(download, (entry, &folder), &name, 0, &mut budget, &mut found)?;
            }
            files.extend(
                found.into_iter().map(|file| Upload { file, from: (claim.upload, claim.file.clone()) }),
            );
            Ok(())
        });
        match unpacked {
            Ok(()) => {}
            Err(Fault::Judge(cause)) => {
                return Err(Error::Judge(format!("cannot unpack the submissions: {cause}")));
            }
            Err(Fault::Refused(why)) => {
                // Several bombs must not fill the disk together.
                (first..=self.unpacked)
                    .for_each(|number| drop(std::fs::remove_dir_all(self.folder.join(number.to_string()))));
                files.clear();
                student.attention.push(format!("the submission was refused: {why}"));
                student.undecided = true;
            }
        }
        Ok(Submission { student, files })
    }

    /// A zip's files are named as if it were a folder.
    fn add(
        &mut self,
        download: &mut Download,
        (entry, folder): (&Entry, &Path),
        name: &str,
        depth: usize,
        budget: &mut Budget,
        found: &mut Vec<SourceFile>,
    ) -> Result<(), Fault> {
        let plain = plain_parts(name)?.join("/");
        let path = download.fetch(entry, folder, &plain, budget)?;
        if extension(&plain) != "zip" {
            found.push(SourceFile { name: plain, path });
            return Ok(());
        } else if depth == DEEPEST_ZIP {
            return Err(Fault::Refused(format!("holds zips within zips more than {DEEPEST_ZIP} deep")));
        }
        let within = |fault| match fault {
            Fault::Refused(why) if depth == 0 => Fault::Refused(format!("{plain}: {why}")),
            other => other,
        };
        let (mut inner, entries) = Download::open(&path).map_err(within)?;
        let folder = self.fresh_folder();
        entries.iter().filter(|entry| !entry.is_folder()).try_for_each(|entry| {
            plain_parts(&entry.name)
                .and_then(|_| {
                    self.add(
                        &mut inner,
                        (entry, &folder),
                        &format!("{plain}/{}", entry.name),
                        depth + 1,
                        budget,
                        found,
                    )
                })
                .map_err(within)
        })
    }
}

/// Each member of a team gets the team's files.
fn shared_by(members: &[Student], team: &str, submission: &Submission) -> Vec<Submission> {
    let member = |who: &Student| {
        let Student { name, id, email, late, .. } = who.clone();
        let team = if members.len() > 1 { team.into() } else { String::new() };
        Submission {
            student: Student { name, id, email, late, team, ..submission.student.clone() },
            files: submission.files.clone(),
        }
    };
    members.iter().map(member).collect()
}
