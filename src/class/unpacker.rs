//! Unpacking one student's files, within their limits.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::download::{Claim, Download, Entry, Submission, Upload};
use crate::archive::{Budget, Fault, plain_parts};
use crate::model::error::{Error, Result};
use crate::model::source_file::SourceFile;
use crate::results::class::Student;
use crate::text::units::Bytes;
use crate::text::{decode, extension, read_bounded};

/// What each student's files may come to, unpacked.
const ALLOWANCE: Budget = Budget::new(Bytes::mib(256), MOST_FILES);
const MOST_FILES: usize = 5000;
/// Zips within zips, below the download itself.
const DEEPEST_ZIP: usize = 4;
/// The budget for a download that is itself zipped again, and for an LMS's own files.
pub const OUTER: Budget = Budget::new(Bytes::mib(16 << 10), 100_000);

pub struct Unpacker<'a> {
    /// Where zips are unpacked.
    pub folder: &'a Path,
    pub unpacked: usize,
}

/// A file or folder at the top of a download: whose it is, its name, and the entries that it holds.
pub type ClaimedItem<'a> = (Claim, String, Vec<&'a Entry>);

pub fn unreadable(path: &Path) -> impl Fn(Fault) -> Error {
    move |fault| fault.of_file(path, "; give the zip or the folder of submissions")
}

impl Unpacker<'_> {
    pub fn fresh_folder(&mut self) -> PathBuf {
        self.unpacked += 1;
        self.folder.join(self.unpacked.to_string())
    }

    /// Everything at `path` is the work of one student.
    pub fn of_one(&mut self, path: &Path, name: &str) -> Result<Submission> {
        let student = Student { name: name.into(), submitted: true, ..Student::default() };
        if path.is_file() && extension(path) != "zip" {
            let file = SourceFile { name: crate::text::file_name(path), path: path.into() };
            return Ok(Submission {
                student,
                files: vec![Upload { file, from: Default::default() }],
                ..Submission::default()
            });
        }
        let (mut download, entries) = Download::open(path).map_err(unreadable(path))?;
        self.unpack(&mut download, student, &[(Claim::default(), String::new(), entries.iter().collect())])
    }

    pub fn text(&mut self, download: &mut Download, entry: &Entry) -> Result<String, Fault> {
        let path = download.fetch(entry, &self.fresh_folder(), "text", &mut { OUTER })?;
        let bytes = read_bounded(&path, Bytes::mib(1024));
        Ok(decode(&bytes.map_err(|cause| Fault::Refused(format!("`{}`: {cause}", entry.name)))?))
    }

    /// One bad file costs this student's whole submission, and nobody else's.
    pub fn unpack(
        &mut self,
        download: &mut Download,
        mut student: Student,
        owned: &[ClaimedItem],
    ) -> Result<Submission> {
        let (mut budget, mut files, first) = (ALLOWANCE, Vec::new(), self.unpacked + 1);
        let unpacked = owned.iter().try_for_each(|(claim, item, entries)| {
            let (mut found, folder) = (Vec::new(), self.fresh_folder());
            for entry in &download.without_links(entries, item, MOST_FILES)? {
                let name = format!("{}{}", claim.file, &entry.name[item.len()..]);
                self.add(download, (entry, &folder), &name, 0, &mut budget, &mut found)?;
            }
            files.extend(
                found
                    .into_iter()
                    .map(|file| Upload { file, from: (claim.upload, claim.file.nfc().collect()) }),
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
        let (folders, files) = files.into_iter().partition(|upload: &Upload| upload.file.name.ends_with('/'));
        Ok(Submission { student, files, folders, ..Submission::default() })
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
        if entry.is_folder() {
            let plain = plain_parts(name).ok().map(|parts| String::from_iter(parts.join("/").nfc()));
            found.extend(
                plain
                    .filter(|name| !name.is_empty() && found.len() < MOST_FILES)
                    .map(|name| SourceFile { name: name + "/", path: folder.into() }),
            );
            return Ok(());
        }
        // macOS decomposes accents, which an import of the file would not.
        let plain: String = plain_parts(name)?.join("/").nfc().collect();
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
        let entries = inner.without_links(&Vec::from_iter(&entries), "", MOST_FILES).map_err(within)?;
        let folder = self.fresh_folder();
        entries.iter().filter(|entry| !entry.is_folder() || plain_parts(&entry.name).is_ok()).try_for_each(
            |entry| {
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
            },
        )
    }
}
