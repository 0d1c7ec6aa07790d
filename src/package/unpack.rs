//! Getting a package's files within reach, and keeping its links inside it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::names::{all_entries, is_auxiliary};
use crate::archive::{Archive, Budget, Fault, plain_parts};
use crate::model::error::{Blame, Error, Result, refuse};
use crate::text::units::Bytes;

const BUDGET: Budget = Budget::new(Bytes::mib(16 << 10), 500_000);

/// The folder that holds `problem.yaml`, and the temporary folder it is in if it came from a zip.
pub fn locate(path: &Path) -> Result<(PathBuf, Option<TempDir>)> {
    let unpacked = if path.metadata().or_bad_file(path)?.is_dir() { None } else { Some(unzip(path)?) };
    let mut root = unpacked.as_ref().map_or(path, TempDir::path).to_path_buf();
    if let ([wrapper], true) = (&all_entries(&root)?[..], unpacked.is_some())
        && wrapper.is_dir()
        && !wrapper.is_symlink()
        && !wrapper.ends_with("data")
    {
        root = wrapper.clone();
    }
    if !["problem.yaml", "domjudge-problem.ini"].iter().any(|name| root.join(name).is_file()) {
        refuse!("{}: not a problem package, since it has no problem.yaml", path.display());
    }
    let real = root.canonicalize().or_bad_file(&root)?;
    let is_used = |entry: &walkdir::DirEntry| {
        !is_auxiliary(&entry.file_name().to_string_lossy()) || entry.file_name() == ".timelimit"
    };
    for entry in WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_used) {
        let entry = entry.or_bad_file(&root)?;
        if entry.file_type().is_symlink()
            && !entry.path().canonicalize().is_ok_and(|target| target.starts_with(&real))
        {
            refuse!(
                "{}: this link leads outside the package, or nowhere; replace it with the file",
                entry.path().display()
            );
        }
    }
    Ok((root, unpacked))
}

fn unzip(path: &Path) -> Result<TempDir> {
    let folder = tempfile::Builder::new()
        .prefix("judge-")
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir()
        .or_judge("making a temporary folder")?;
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
    match unpack() {
        Ok(()) => Ok(folder),
        Err(Fault::Refused(why)) => refuse!("{}: {why}", path.display()),
        Err(Fault::Judge(cause)) => Err(Error::Judge(format!("cannot unpack {}: {cause}", path.display()))),
    }
}
