//! Finding the real compiler or runtime behind a command's name.
//!
//! Version managers put shims on PATH. A shim is slow and needs the user's home folder, so it is asked
//! once where the real program is.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::owner::ToolOwner;
use crate::text::{excerpt, file_name};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    pub path: PathBuf,
    pub version: String,
    /// What the sandbox must show for the tool to work.
    pub reads: Vec<PathBuf>,
    stamp: Option<(u64, i64, i64)>,
}

/// A value that changes when the file does.
pub fn stamp(path: &Path) -> Option<(u64, i64, i64)> {
    path.metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()))
}

impl Tool {
    /// `found` is what [`on_path`] gave. `None` for a shim with nothing behind it.
    pub fn behind(name: &str, found: &Path, owner: &ToolOwner) -> Option<Self> {
        let called = file_name(Path::new(name));

        let named = (owner.locate_tool)(&called, found)?;
        let real = named.canonicalize().ok()?;
        // One program under several names, as clang and busybox are, must be started by the right one.
        let path = match file_name(&real).contains(&called) {
            true => real.clone(),
            false => named.parent()?.canonicalize().ok()?.join(named.file_name()?),
        };

        let mut reads = [vec![prefix(&real), prefix(&path)], (owner.tool_reads)()].concat();
        // A conda package loads the libraries of others, wherever in the environment it lies.
        reads.extend(
            real.ancestors()
                .find(|folder| folder.join("conda-meta").is_dir() && !is_personal(folder))
                .map(PathBuf::from),
        );
        reads.sort();
        reads.dedup();
        let said = ask(&path, &[owner.version_flag]).unwrap_or_default();
        Some(Self {
            version: excerpt(version_line(&said).as_bytes(), 100, 1),
            reads,
            stamp: stamp(&path),
            path,
        })
    }

    pub fn is_unchanged(&self) -> bool {
        stamp(&self.path) == self.stamp
    }
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> =
        if name.contains('/') { vec![PathBuf::new()] } else { env::split_paths(&path).collect() };
    let is_usable = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
            // ccache stands in for the compiler that comes later on PATH.
            && !path.read_link().is_ok_and(|target| target.ends_with("ccache"))
    };
    std::path::absolute(folders.iter().map(|folder| folder.join(name)).find(is_usable)?).ok()
}

/// What version managers consult when they choose a version.
pub fn shim_settings(found: &Path) -> Vec<String> {
    if found.starts_with("/usr/bin") && !found.ends_with("rustc") {
        return Vec::new();
    }
    const LOCAL: [&str; 8] = [
        ".python-version",
        ".tool-versions",
        ".node-version",
        ".nvmrc",
        ".java-version",
        "mise.toml",
        "rust-toolchain",
        "rust-toolchain.toml",
    ];
    let here = env::current_dir().unwrap_or_default();
    let home = env::home_dir().unwrap_or_default();
    let rustup = env::var_os("RUSTUP_HOME").map_or(home.join(".rustup"), PathBuf::from).join("settings.toml");
    let global = [
        rustup,
        found.with_file_name("../version"),
        home.join(".tool-versions"),
        home.join(".config/mise/config.toml"),
    ];
    let files = here.ancestors().flat_map(|folder| LOCAL.map(|name| folder.join(name))).chain(global);
    let variables = env::vars_os().filter(|(name, _)| {
        name.to_str().is_some_and(|name| name.ends_with("_VERSION") || name == "RUSTUP_TOOLCHAIN")
    });
    let mut settings: Vec<String> =
        files.filter_map(|file| Some(format!("{file:?} {:?}", stamp(&file)?))).collect();
    settings.extend(variables.map(|variable| format!("{variable:?}")));
    settings.sort();
    settings
}

/// A JVM may speak before the tool that it runs.
fn version_line(said: &str) -> &str {
    let is_notice = |line: &str| line.contains("warning:") || line.contains("Picked up ");
    said.lines()
        .find(|line| line.contains(|c: char| c.is_ascii_digit()) && !is_notice(line))
        .unwrap_or_default()
}

fn is_personal(prefix: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    prefix.parent().is_none() || [".local", ".cargo"].iter().any(|own| home.join(own).starts_with(prefix))
}

/// The program's prefix, unless that would show the user's own files.
fn prefix(program: &Path) -> PathBuf {
    let prefix = program
        .parent()
        .filter(|folder| folder.ends_with("bin"))
        .and_then(Path::parent)
        .filter(|prefix| !is_personal(prefix));
    prefix.unwrap_or(program).into()
}

/// Standard output, then standard error, of a successful run. The user's own toolchain is trusted.
pub fn ask(program: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    let text = [output.stdout, output.stderr].concat();
    output.status.success().then(|| String::from_utf8_lossy(&text).into_owned())
}

/// The path that a tool prints first.
pub fn ask_path(program: &Path, arguments: &[&str]) -> Option<PathBuf> {
    Some(ask(program, arguments)?.lines().next()?.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_is_not_a_notice_from_the_jvm() {
        let said = "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\nOpenJDK 64-Bit Server VM warning: no\ninfo: kotlinc-jvm 1.9\n";
        assert_eq!(super::version_line(said), "info: kotlinc-jvm 1.9");
    }
}
