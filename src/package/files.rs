//! Getting a package's files within reach with its links kept inside it, and which of those files count. The
//! format has a judge act as if the others were not there.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::archive::{Archive, Budget, Fault, plain_parts, private_folder};
use crate::model::error::{Blame, Result, refuse};
use crate::model::source_file::SourceFile;
use crate::submission::{self, Trouble};
use crate::text::units::Bytes;
use crate::text::{extension, stem};
use crate::text::{file_name, is_clutter};

/// Whether a file was left by a tool, or set aside on purpose.
pub fn is_auxiliary(name: &str) -> bool {
    name.starts_with('-') || is_clutter(name)
}

fn counts(name: &str) -> bool {
    !is_auxiliary(name) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// All that a folder holds, in the package's order: by bytes.
pub fn all_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let all: std::io::Result<Vec<_>> =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths = all.or_bad_file(folder)?;
    paths.retain(|path| !is_auxiliary(&file_name(path)));
    paths.sort();
    Ok(paths)
}

/// The entries of a folder whose names count.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(all_entries(folder)?.into_iter().filter(|path| counts(&file_name(path))).collect())
}

pub fn files_below(folder: &Path) -> Result<Vec<SourceFile>, Trouble> {
    Ok(submission::files_below(folder)?.into_iter().filter(|file| file.name.split('/').all(counts)).collect())
}

/// The files called `name` that count, at any depth.
pub fn find(folder: &Path, name: &str) -> Vec<PathBuf> {
    let all = WalkDir::new(folder).into_iter().filter_entry(|entry| counts(&file_name(entry.path())));
    all.flatten().filter(|entry| entry.file_name() == name).map(|entry| entry.into_path()).collect()
}

/// A warning for each name that does not count, where it may have been meant as a case or a program.
pub fn warnings(root: &Path) -> Result<Vec<String>> {
    let is_judged =
        |name: String| ["data", "submissions", "include"].contains(&&*name) || name.contains("_validator");
    let mut warnings = Vec::new();
    for folder in entries(root)?.iter().filter(|path| is_judged(file_name(path))) {
        let all = WalkDir::new(folder).sort_by_file_name().into_iter();
        let visible = all.filter_entry(|entry| !is_auxiliary(&file_name(entry.path()))).flatten();
        let is_submission = |entry: &walkdir::DirEntry| folder.ends_with("submissions") && entry.depth() == 2;
        warnings.extend(visible.filter(|it| !counts(&file_name(it.path())) && !is_submission(it)).map(|entry| {
            format!(
                "{}: ignored, since a name in a package has only a-z, A-Z, 0-9, `_`, `.` and `-`; rename or remove it",
                entry.path().display()
            )
        }));
    }
    Ok(warnings)
}

const BUDGET: Budget = Budget::new(Bytes::mib(16 << 10), 500_000);

fn is_package(folder: &Path) -> bool {
    ["problem.yaml", "domjudge-problem.ini"].iter().any(|name| folder.join(name).is_file())
}

/// The name and the path of each package in a contest's folder. One that has lost its `problem.yaml` counts too.
pub fn members(folder: &Path) -> Vec<(String, PathBuf)> {
    let mut all = if is_package(folder) { Vec::new() } else { all_entries(folder).unwrap_or_default() };
    let is_zip = |path: &PathBuf| path.is_file() && ["zip", "kpp"].contains(&&*extension(path));
    // Beside folders, a zip is an export of one of them, or of the whole.
    let has_folders = all.iter().any(|path| is_package(path));
    all.retain(|path| {
        if has_folders { is_package(path) || path.join("submissions").is_dir() } else { is_zip(path) }
    });
    let name = |path: &PathBuf| if has_folders { file_name(path) } else { stem(&file_name(path)) };
    all.into_iter().map(|path| (name(&path), path)).collect()
}

/// The folder that holds `problem.yaml`, and the temporary folder it is in if it came from a zip.
pub fn locate(path: &Path, contest: Option<&Path>) -> Result<(PathBuf, Option<TempDir>)> {
    let unpacked = if path.metadata().or_bad_file(path)?.is_dir() { None } else { Some(unzip(path)?) };
    let mut root = unpacked.as_ref().map_or(path, TempDir::path).to_path_buf();
    if let ([wrapper], true) = (&all_entries(&root)?[..], unpacked.is_some())
        && wrapper.is_dir()
        && !wrapper.is_symlink()
        && !wrapper.ends_with("data")
    {
        root = wrapper.clone();
    }
    if let Some((first, _)) = members(path).first() {
        refuse!(
            "{}: is a contest, and this command takes one problem, such as {}",
            path.display(),
            path.join(first).display()
        );
    } else if !is_package(&root) {
        refuse!("{}: not a problem package, since it has no problem.yaml", path.display());
    }
    let real = contest.filter(|_| unpacked.is_none()).unwrap_or(&root).canonicalize().or_bad_file(&root)?;
    let is_used = |entry: &walkdir::DirEntry| {
        !is_auxiliary(&entry.file_name().to_string_lossy()) || entry.file_name() == ".timelimit"
    };
    for entry in WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_used) {
        let entry = entry.or_bad_file(&root)?;
        if entry.file_type().is_symlink()
            && !entry.path().canonicalize().is_ok_and(|target| target.starts_with(&real))
        {
            refuse!(
                "{}: this link leads outside the {}, or nowhere; replace it with the file",
                entry.path().display(),
                if contest.is_some() { "contest" } else { "package" }
            );
        }
    }
    Ok((root, unpacked))
}

fn unzip(path: &Path) -> Result<TempDir> {
    let folder = private_folder("judge-")?;
    let unpack = || {
        let (mut archive, mut budget, mut links) = (Archive::open(path)?, BUDGET, Vec::new());
        for (index, name) in archive.files() {
            match archive.link(index)? {
                Some(target) => links.push((name, target)),
                None => drop(archive.extract(index, folder.path(), &name, &mut budget)?),
            }
        }
        // Links come last and never below another, so nothing is written through one.
        for (name, target) in links {
            let parts = plain_parts(&name)?;
            let link = folder.path().join(parts.join("/"));
            if link.ancestors().take(parts.len()).any(Path::is_symlink)
                || parts.iter().any(|part| is_auxiliary(part))
            {
                continue;
            }
            budget.spend(0, 1)?;
            let made = fs::create_dir_all(link.with_file_name(""))
                .and_then(|()| std::os::unix::fs::symlink(target, &link));
            made.map_err(|cause| Fault::Refused(format!("{name}: {cause}")))?;
        }
        Ok(())
    };
    unpack().map(|()| folder).map_err(|fault: Fault| fault.of_file(path, ""))
}
