//! What file permissions must do at the `user` level, and how programs still reach a toolchain that they hide.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::model::error::lock;
use crate::sandbox::confinement::privileges::OwnUser;
use crate::sandbox::sys::Step;

/// Tries each path as a program's user would. The inner error is the command that closes those that are open.
pub fn try_to_open(secrets: &[PathBuf]) -> io::Result<Result<(), String>> {
    let user = OwnUser::claim()?;
    let script = r#"for path; do if [ -r "$path" ] || [ -d "$path" -a -x "$path" ]; then printf 1; else printf 0; fi; done"#;
    let mut trial = Command::new("/bin/sh");
    trial.args(["-c", script, "trial"]).args(secrets).env_clear().current_dir("/").uid(user.id).gid(user.id);
    let said = trial.output().step("trying the permissions")?.stdout;
    if said.len() != secrets.len() {
        return Err(io::Error::other("the trial of the permissions gave no answer"));
    }
    let mut open =
        Vec::from_iter(secrets.iter().zip(said).filter(|tried| tried.1 != b'0').map(|tried| tried.0));
    open.sort();
    open.dedup_by(|below, above| below.starts_with(above));
    let names = Vec::from_iter(open.iter().map(|path| path.to_string_lossy()));
    let names = shlex::try_join(names.iter().map(|name| &**name)).map_err(io::Error::other)?;
    Ok(if open.is_empty() { Ok(()) } else { Err(format!("chmod go-rwx {names}")) })
}

/// The outermost folder on the way to `path`, or `path` itself, that other users may not pass or read.
fn private_part(path: &Path) -> Option<&Path> {
    let is_private = |part: &&Path| {
        let needed =
            |file: &fs::Metadata| if file.is_dir() { 0o1 } else { 0 } | if *part == path { 0o4 } else { 0 };
        part.metadata().is_ok_and(|file| file.mode() & needed(&file) != needed(&file))
    };
    path.ancestors().filter(is_private).last()
}

/// Copies of the toolchains and libraries that lie in private folders, and of nothing else that is there.
#[derive(Default)]
pub struct Mirror(Mutex<Option<(TempDir, HashSet<PathBuf>)>>);

impl Mirror {
    /// Each private folder that holds one of `reads`, with the folder that stands for it.
    pub fn show(&self, reads: &[PathBuf]) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let mut mirrors = Vec::new();
        for (read, private) in reads.iter().filter_map(|read| Some((read, private_part(read)?))) {
            let mut state = lock(&self.0);
            let (top, copied) = match &mut *state {
                Some(state) => state,
                none => none.insert((tempfile::Builder::new().prefix("judge-").tempdir()?, HashSet::new())),
            };
            fs::set_permissions(top.path(), Permissions::from_mode(0o711))?;
            let top = top.path().canonicalize()?;
            if !copied.contains(read) {
                copy(read, &top).step(format_args!("copying {} for the user level", read.display()))?;
                copied.insert(read.clone());
            }
            mirrors.push((private.into(), within(&top, private)));
        }
        mirrors.dedup();
        Ok(mirrors)
    }
}

fn within(top: &Path, path: &Path) -> PathBuf {
    top.join(path.strip_prefix("/").unwrap_or(path))
}

fn copy(read: &Path, top: &Path) -> io::Result<()> {
    let open_folder = |folder: &Path| {
        fs::create_dir_all(folder).and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o755)))
    };
    within(top, read).ancestors().skip(1).take_while(|folder| *folder != top).try_for_each(open_folder)?;
    for entry in WalkDir::new(read) {
        let entry = entry?;
        let (from, to) = (entry.path(), within(top, entry.path()));
        let file = if entry.depth() == 0 { from.metadata()? } else { from.symlink_metadata()? };
        if file.is_dir() {
            open_folder(&to)?;
        } else if to.symlink_metadata().is_ok() {
            continue;
        } else if file.is_symlink() {
            let target = from.read_link()?;
            let is_private = target.is_absolute() && private_part(&target).is_some();
            symlink(if is_private { within(top, &target) } else { target }, to)?;
        } else if file.is_file() {
            let is_open = file.mode() & 0o7 == file.mode() >> 6 & 0o5;
            if !is_open || entry.path_is_symlink() || fs::hard_link(from, &to).is_err() {
                fs::copy(from, &to)?;
                // Python trusts its compiled files by their sources' dates.
                fs::File::open(&to)?.set_modified(file.modified()?)?;
                fs::set_permissions(&to, Permissions::from_mode(0o755))?;
            }
        }
    }
    Ok(())
}
