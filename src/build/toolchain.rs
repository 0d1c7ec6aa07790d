//! StressResult the real compiler or runtime behind a command's name.
//!
//! Version managers put shims on PATH. A shim is slow and needs the user's home folder, so it is asked
//! once where the real program is. The answer is cached until something that could change it does.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::builder::Once;
use crate::store::cache::Cache;
use crate::store::digest::Digest;
use crate::text::{excerpt, file_name};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    pub path: PathBuf,
    pub version: String,
    /// What the sandbox must show for it to work.
    pub reads: Vec<PathBuf>,
    stamp: Option<(u64, i64, i64)>,
}

fn stamp(path: &Path) -> Option<(u64, i64, i64)> {
    path.metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()))
}

/// What this machine has, looked up once for each command.
pub(super) struct Tools {
    cache: Arc<Cache>,
    programs: Once<Option<Tool>>,
    libraries: Once<String>,
}

impl Tools {
    pub fn new(cache: Arc<Cache>) -> Self {
        Self { cache, programs: Once::default(), libraries: Once::default() }
    }

    pub fn find(&self, name: &str) -> Option<Tool> {
        self.programs.get(name, || Tool::find(name, &self.cache))
    }

    /// For each folder, a digest that changes when any file below it does.
    pub fn libraries(&self, folders: &[PathBuf]) -> Vec<String> {
        let digest = |folder: &Path| {
            let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
            let add = |digest: Digest, file: walkdir::DirEntry| {
                digest.value(&(file.path().to_string_lossy(), stamp(file.path())))
            };
            files.filter(|file| !file.file_type().is_dir()).fold(Digest::of("library"), add).finish()
        };
        folders
            .iter()
            .map(|folder| self.libraries.get(&folder.to_string_lossy(), || digest(folder)))
            .collect()
    }
}

impl Tool {
    /// `None` if there is no such program, or only a shim with nothing behind it.
    fn find(name: &str, cache: &Cache) -> Option<Self> {
        let found = on_path(name)?;
        let key = Digest::of("tool")
            .value(&(found.to_string_lossy(), stamp(&found), shim_settings(&found)))
            .finish();
        match cache.get::<Self>(&key) {
            Some(entry) if stamp(&entry.note.path) == entry.note.stamp => return Some(entry.note),
            Some(_) => drop(cache.remove(&key)),
            None => {}
        }
        let called = file_name(Path::new(name));
        let named = behind_shim(&called, &found)?;
        let real = named.canonicalize().ok()?;
        // One program under several names, as clang and busybox are, must be started by the right one.
        let path = match file_name(&real).contains(&called) {
            true => real.clone(),
            false => named.parent()?.canonicalize().ok()?.join(named.file_name()?),
        };
        let mut reads = [reads(&real), reads(&path)].concat();
        reads.sort();
        reads.dedup();
        let tool = Self { version: version(name, &path), reads, stamp: stamp(&path), path };
        // Failing to cache it only costs time.
        let _ = cache.draft().and_then(|draft| cache.put(&key, draft, tool.clone()));
        Some(tool)
    }
}

fn on_path(name: &str) -> Option<PathBuf> {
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
fn shim_settings(found: &Path) -> Vec<String> {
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

/// Standard output, then standard error, of a successful run. The user's own toolchain is trusted.
fn ask(program: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    let text = [output.stdout, output.stderr].concat();
    output.status.success().then(|| String::from_utf8_lossy(&text).into_owned())
}

fn behind_shim(name: &str, found: &Path) -> Option<PathBuf> {
    let first_line = |arguments: &[&str]| Some(PathBuf::from(ask(found, arguments)?.lines().next()?));
    match name {
        _ if name.starts_with("python") || name.starts_with("pypy") => {
            first_line(&["-I", "-S", "-c", "import sys; print(sys.executable)"])
        }
        "node" => first_line(&["-p", "process.execPath"]),
        "rustc" => Some(first_line(&["--print", "sysroot"])?.join("bin/rustc")),
        "go" => Some(first_line(&["env", "GOROOT"])?.join("bin/go")),
        "java" | "javac" if !found.canonicalize().ok()?.with_file_name("../release").exists() => {
            let settings = ask(
                found,
                &[if name == "java" { "-XshowSettings" } else { "-J-XshowSettings" }, "-version"],
            )?;
            Some(
                Path::new(settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?)
                    .join("bin")
                    .join(name),
            )
        }
        _ => Some(found.into()),
    }
}

fn version(name: &str, path: &Path) -> String {
    let flag = match name {
        "go" => "version",
        "kotlinc" => "-version",
        _ => "--version",
    };
    excerpt(version_line(&ask(path, &[flag]).unwrap_or_default()).as_bytes(), 100, 1)
}

/// A JVM may speak before the tool that it runs.
fn version_line(said: &str) -> &str {
    let is_notice = |line: &str| line.contains("warning:") || line.contains("Picked up ");
    said.lines()
        .find(|line| line.contains(|c: char| c.is_ascii_digit()) && !is_notice(line))
        .unwrap_or_default()
}

/// The program's prefix, unless that would show the user's own files.
fn reads(program: &Path) -> Vec<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let is_personal = |prefix: &Path| {
        prefix.parent().is_none() || [".local", ".cargo"].iter().any(|own| home.join(own).starts_with(prefix))
    };
    let prefix = program
        .parent()
        .filter(|folder| folder.ends_with("bin"))
        .and_then(Path::parent)
        .filter(|prefix| !is_personal(prefix));
    let mut reads = vec![prefix.unwrap_or(program).to_path_buf()];
    if ["java", "javac"].contains(&file_name(program).as_str()) {
        // Distributions link the JDK's configuration into /etc.
        let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
        reads.extend(entries.map(|entry| entry.path()).filter(|path| file_name(path).starts_with("java")));
    }
    reads
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_is_not_a_notice_from_the_jvm() {
        let said = "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\nOpenJDK 64-Bit Server VM warning: no\ninfo: kotlinc-jvm 1.9\n";
        assert_eq!(super::version_line(said), "info: kotlinc-jvm 1.9");
    }
}
