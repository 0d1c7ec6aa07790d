//! What this machine has, looked up once for each command and cached until something could change it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use serde::Serialize;
use walkdir::WalkDir;

use crate::lang::owner_of_tool;
use crate::model::error::lock;
use crate::sandbox::{InheritedLimit, Level, SandboxConfig};
use crate::store::cache::Cache;
use crate::store::digest::{Digest, key_of};
use crate::submission::is_executable;
use crate::text::{excerpt, file_name, paths_in};
use crate::toolchain::interpreters::{Shebang, installed_names};
use crate::toolchain::plan::BuildFile;
use crate::toolchain::tool::{Tool, ask, on_path, shim_settings, stamp};

/// Where packages are recorded or put by hand, from the root of the machine or of a tool's own prefix.
const INSTALLED: [&str; 9] = [
    "var/lib/dpkg/status",
    "var/lib/rpm",
    "var/lib/pacman/local",
    "lib/apk/db/installed",
    "usr/local/lib",
    "usr/local/include",
    "conda-meta/history",
    "lib/node_modules",
    "lib/ruby/gems",
];

/// What every build and run depends on, whatever its language.
#[derive(Clone, Serialize)]
pub struct Surroundings {
    level: Level,
    inherited: Vec<InheritedLimit>,
    installed: Vec<Option<(u64, i64, i64)>>,
}

/// Changes when a package is installed below `prefix`, which may be all that a failed solution lacked.
fn installed_below(prefix: &Path) -> Vec<Option<(u64, i64, i64)>> {
    let folders = ["lib", "usr/local/lib"].iter().flat_map(|name| paths_in(prefix.join(name)));
    let pythons = folders.filter(|folder| file_name(folder).starts_with("py"));
    let mut places =
        Vec::from_iter(pythons.flat_map(|it| [it.join("site-packages"), it.join("dist-packages")]));
    places.sort();
    places.into_iter().chain(INSTALLED.map(|name| prefix.join(name))).map(|place| stamp(&place)).collect()
}

pub struct Tools {
    pub surroundings: Surroundings,
    cache: Arc<Cache>,
    programs: Once<Result<Option<Tool>, String>>,
    libraries: Once<String>,
}

impl Tools {
    pub fn new(cache: Arc<Cache>, sandbox: &SandboxConfig) -> Self {
        let surroundings = Surroundings {
            level: sandbox.level,
            inherited: sandbox.inherited.clone(),
            installed: installed_below("/".as_ref()),
        };
        Self { surroundings, cache, programs: Once::default(), libraries: Once::default() }
    }

    /// `None` if there is no such program.
    pub fn find(&self, name: &str) -> Result<Option<Tool>, String> {
        self.programs
            .get(name, || self.look_up(name).map_err(|cause| format!("cannot look for {name}: {cause}")))
    }

    fn look_up(&self, name: &str) -> io::Result<Option<Tool>> {
        let Some(found) = on_path(name) else { return Ok(None) };
        let key = key_of("tool", &(found.to_string_lossy(), stamp(&found), shim_settings(&found)))?;
        match self.cache.get::<Tool>(&key) {
            Some(entry) if entry.note.is_unchanged() => return Ok(Some(entry.note)),
            Some(_) => drop(self.cache.remove(&key)),
            None => {}
        }
        // Failing to cache it only costs time.
        let keep = |tool: &Tool| {
            drop(self.cache.draft().and_then(|draft| self.cache.put(&key, draft, tool.clone())))
        };
        Ok(Tool::behind(name, &found, owner_of_tool(name)).inspect(keep))
    }

    /// What identifies the packages in the prefixes of these tools.
    pub fn packages<'a>(&self, tools: impl Iterator<Item = &'a Tool>) -> Vec<String> {
        let of = |prefix: &PathBuf| {
            self.libraries
                .get(&format!("in {}", prefix.display()), || format!("{:?}", installed_below(prefix)))
        };
        tools.flat_map(|tool| &tool.reads).map(of).collect()
    }

    /// Changes whenever anything may have changed that an installed command can load. `reads` are its prefixes.
    pub fn all_it_may_load(&self, command: &Path, reads: &[PathBuf]) -> String {
        let find = || {
            let local = Path::new(LOCAL);
            let folders = match command.canonicalize().is_ok_and(|real| real.starts_with(local)) {
                true => vec![local.into()],
                false => Vec::from_iter(reads.iter().filter(|read| !is_system_prefix(read)).cloned()),
            };
            let known = if folders.is_empty() {
                // The system's record of its packages is in every key, and a library put by hand may hide theirs.
                self.is_packaged(command).then(|| stamps_below(&[local.join("lib")], 1)).flatten()
            } else {
                self.hides_the_machine().then(|| stamps_below(&folders, usize::MAX)).flatten()
            };
            known.filter(|_| self.surroundings.level != Level::None).unwrap_or_else(never_again)
        };
        self.libraries.get(&format!("for {}", command.display()), find)
    }

    fn hides_the_machine(&self) -> bool {
        !matches!(self.surroundings.level, Level::User | Level::None)
    }

    /// For the key of a program that was built elsewhere, and may load any file that it can see.
    pub fn all_a_binary_may_load(&self) -> Option<String> {
        (!self.hides_the_machine()).then(|| self.libraries.get("anything", never_again))
    }

    fn is_packaged(&self, command: &Path) -> bool {
        let real = command.canonicalize().unwrap_or(command.into()).to_string_lossy().into_owned();
        let ask_all = || {
            // Debian records some of /usr/bin as /bin.
            let names = [&*real, real.strip_prefix("/usr").unwrap_or(&real)];
            let owns = |(manager, flag): &(&str, &str)| {
                on_path(manager)
                    .is_some_and(|manager| names.iter().any(|name| ask(&manager, &[flag, name]).is_some()))
            };
            Ok::<_, Infallible>([("dpkg-query", "-S"), ("rpm", "-qf"), ("pacman", "-Qo")].iter().any(owns))
        };
        key_of("packaged", &(&real, &self.surroundings.installed))
            .is_ok_and(|key| self.cache.remembered(&key, ask_all) == Ok(true))
    }

    /// For each folder, a digest that changes when any file below it does, but for those that only people read.
    pub fn libraries(&self, folders: &[PathBuf]) -> Vec<String> {
        let digest = |folder: &Path| {
            let is_for_people = |entry: &walkdir::DirEntry| {
                let name = entry.file_name().to_string_lossy().to_uppercase();
                let (stem, kind) = name.split_once('.').unwrap_or((&name, ""));
                let is_text = entry.file_type().is_file() && ["", "MD", "TXT", "RST"].contains(&kind);
                entry.depth() > 0
                    && (name == ".GIT" || (is_text && ["README", "LICENSE", "CHANGELOG"].contains(&stem)))
            };
            let files = WalkDir::new(folder)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|it| !is_for_people(it))
                .flatten();
            let add = |digest: Digest, file: walkdir::DirEntry| {
                digest.bytes(format!("{:?}", (file.path(), stamp(file.path()))).as_bytes())
            };
            files.filter(|file| !file.file_type().is_dir()).fold(Digest::default(), add).finish()
        };
        folders
            .iter()
            .map(|folder| self.libraries.get(&folder.to_string_lossy(), || digest(folder)))
            .collect()
    }
}

const LOCAL: &str = "/usr/local";
/// Looking at more files than this takes longer than most runs.
const MOST_STAMPED: usize = 100_000;

fn is_system_prefix(folder: &Path) -> bool {
    folder == Path::new("/usr") || folder.starts_with("/etc")
}

/// `None` where there are too many files. The time of the last change of any kind cannot be set back.
fn stamps_below(folders: &[PathBuf], depth: usize) -> Option<String> {
    let mut entries =
        folders.iter().flat_map(|folder| WalkDir::new(folder).max_depth(depth).sort_by_file_name()).flatten();
    let add = |digest: Digest, entry: walkdir::DirEntry| {
        let file = entry.path().metadata().ok().filter(|file| !file.is_dir());
        let stamp = file.map(|file| (file.ino(), file.ctime(), file.ctime_nsec()));
        digest.bytes(format!("{:?}", (entry.path(), stamp)).as_bytes())
    };
    let digest = entries.by_ref().take(MOST_STAMPED).fold(Digest::default(), add);
    entries.next().is_none().then(|| digest.finish())
}

/// The sandbox's PATH.
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

pub struct Interpreter {
    /// What goes before the script's path.
    pub command: Vec<String>,
    pub env: Vec<String>,
    /// Unless it is part of the system.
    pub tool: Option<Tool>,
}

/// Whether this is a program that every sandbox shows.
pub fn is_system_program(path: &Path) -> bool {
    let is_shown = |path: &Path| {
        ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"].iter().any(|top| path.starts_with(top))
    };
    is_shown(path)
        && path.to_str().and_then(on_path).is_some()
        && path.canonicalize().is_ok_and(|real| is_shown(&real))
}

/// Gives a script from Windows its Unix line ends. Later bytes of any other may be a payload.
pub fn with_line_feeds(file: &mut BuildFile) {
    if file.bytes.is_ascii() || first_line(file).ends_with(b"\r") {
        let lines = file.bytes.split_inclusive(|&byte| byte == b'\n');
        file.bytes = lines
            .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |text| [text, b"\n"]))
            .flatten()
            .copied()
            .collect();
    }
}

/// Makes a script of a solution's own build find its interpreter on PATH, where the problem's `venv` comes first.
pub fn with_interpreter_from_path(file: &mut BuildFile) {
    let Some(line) = Shebang::of(&file.bytes).filter(|line| line.env.is_empty()) else { return };
    let name = line.usual_name();
    if !installed_names(&name).is_empty() && (name == "python3" || !is_system_program(&line.program)) {
        let words =
            shlex::try_join([&name].into_iter().chain(&line.arguments).map(String::as_str)).unwrap_or(name);
        let end = first_line(file).len();
        file.bytes.splice(..end, format!("#!/usr/bin/env -S {words}").into_bytes());
    }
}

fn first_line(file: &BuildFile) -> &[u8] {
    file.bytes.split(|&byte| byte == b'\n').next().unwrap_or_default()
}

/// The error says why the script cannot run here.
pub fn interpreter(file: &BuildFile, tools: &Tools) -> Result<Interpreter, String> {
    let line = first_line(file);
    let fault = |what: &str| format!("its first line, `{}`, {what}", excerpt(line, 80, 1));
    let Shebang { program: named, arguments: words, env } =
        Shebang::of(line).ok_or_else(|| fault("names no interpreter"))?;
    let name = file_name(&named);
    let mut places = [named].into_iter().chain(SYSTEM_PATH.map(|folder| Path::new(folder).join(&name)));
    let (path, tool) = match places.find(|path| is_system_program(path) && is_executable(path)) {
        Some(path) => (path, None),
        None => {
            let found = installed_names(&name).into_iter().find_map(|name| tools.find(name).transpose());
            let tool = found.ok_or_else(|| {
                fault("names an interpreter that is not installed; install it, or correct the line")
            })??;
            (tool.path.clone(), Some(tool))
        }
    };
    Ok(Interpreter {
        command: [path.to_string_lossy().into_owned()].into_iter().chain(words).collect(),
        env,
        tool,
    })
}

pub struct Once<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Once<T> {
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let slot = Arc::clone(lock(&self.0).entry(key.into()).or_default());
        slot.get_or_init(make).clone()
    }
}

/// Part of a key that no later command finds.
fn never_again() -> String {
    format!("{:?} in process {}", SystemTime::now(), std::process::id())
}
