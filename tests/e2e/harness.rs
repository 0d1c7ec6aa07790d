//! A scratch workspace, and what the judge says about it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const ECHO_C: &str =
    "#include <stdio.h>\nint main(void) { for (int c; (c = getchar()) != EOF;) putchar(c); }\n";
pub const ECHO_SH: &str = "#!/bin/sh\nexec cat\n";
/// An id that no account has.
const ORDINARY_USER: u32 = 54321;

/// The virtual machine of `scripts/test-in-vm.sh` has these at other paths.
fn located(variable: &str, default: &str) -> PathBuf {
    std::env::var_os(variable).map_or(default.into(), PathBuf::from)
}

pub fn repository() -> PathBuf {
    env!("CARGO_MANIFEST_DIR").into()
}

fn binary() -> PathBuf {
    located("JUDGE_TEST_BINARY", env!("CARGO_BIN_EXE_judge"))
}

/// Whether the tools are installed. In CI a missing one fails the test instead of skipping it.
pub fn has(tools: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let missing =
        tools.iter().find(|tool| !std::env::split_paths(&path).any(|folder| folder.join(tool).exists()));
    assert!(missing.is_none() || std::env::var_os("CI").is_none(), "{missing:?} is not installed");
    missing.inspect(|tool| eprintln!("skipped: {tool} is not installed")).is_none()
}

/// A program from `tests/programs/`, compiled once.
pub fn program(name: &str) -> PathBuf {
    static COMPILED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let path = located("JUDGE_TEST_PROGRAMS", env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut compiled = COMPILED.lock().unwrap();
    if std::env::var_os("JUDGE_TEST_PROGRAMS").is_none() && !compiled.contains(&path) {
        let (source, draft) = (
            repository().join(format!("tests/programs/{name}.c")),
            path.with_extension(std::process::id().to_string()),
        );
        assert!(
            Command::new("cc")
                .args(["-O1", "-pthread", "-o"])
                .args([&draft, &source])
                .status()
                .unwrap()
                .success()
        );
        fs::rename(draft, &path).unwrap();
        compiled.push(path.clone());
    }
    path
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// A sandbox level, and whether the judge runs as an ordinary user in spite of a root test.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub level: &'static str,
    pub demoted: bool,
}

/// Each level, as the present user and, under root, as an ordinary one too.
pub fn settings() -> &'static [Setting] {
    static SETTINGS: OnceLock<Vec<Setting>> = OnceLock::new();
    SETTINGS.get_or_init(|| {
        let all = ["namespaces", "user", "landlock"]
            .into_iter()
            .flat_map(|level| [false, true].map(|demoted| Setting { level, demoted }));
        let works = |setting: &Setting| {
            let ran = Space::echo().solution("cat", ECHO_SH).under(*setting).run(&["run"]);
            assert!(
                ran.code == 0
                    || (std::env::var_os("CI").is_none() && ran.stderr.contains("no sandbox works")),
                "{setting:?}: {ran:?}"
            );
            ran.code == 0
        };
        let is_possible = |setting: &Setting| match setting.level {
            "user" => is_root() && !setting.demoted,
            _ => is_root() || !setting.demoted,
        };
        let settings: Vec<_> = all.filter(is_possible).filter(works).collect();
        assert!(!settings.is_empty(), "no sandbox level works here");
        settings
    })
}

/// Polls until something is so. The bound only keeps a broken test from hanging.
pub fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The ids of the live processes whose name is `name`.
pub fn processes_named(name: &str) -> Vec<i32> {
    let is_it = |pid: &i32| {
        fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| stat.contains(&format!("({name}) ")) && !stat.contains(") Z "))
    };
    fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(is_it)
        .collect()
}

pub fn signal(pid: u32, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

pub struct Space {
    top: TempDir,
    setting: Option<Setting>,
    /// Who a demoted judge runs as.
    user: u32,
}

impl Space {
    pub fn new() -> Self {
        let top = tempfile::Builder::new().prefix("judge-test-").tempdir().unwrap();
        fs::set_permissions(top.path(), PermissionsExt::from_mode(0o755)).unwrap();
        ["space", "tmp", "home"].iter().for_each(|name| fs::create_dir(top.path().join(name)).unwrap());
        Self { top, setting: None, user: ORDINARY_USER }
    }

    /// The problem `p`, with one case whose answer is its input.
    pub fn echo() -> Self {
        Self::new().case("1", "hello\n", "hello\n")
    }

    /// The problem `p` with a program from `tests/programs/`, and a case for each order to give it.
    /// The program prints `ok` when it has carried the order out.
    pub fn ordering(name: &str, config: &str, orders: &[&str]) -> Self {
        let space = Self::new().config(config).solution(name, fs::read(program(name)).unwrap());
        orders.iter().enumerate().fold(space, |space, (number, order)| {
            space.case(&number.to_string(), &format!("{order}\n"), "ok\n")
        })
    }

    /// A copy of some of the repository's own files.
    pub fn copy(self, from: &str, to: &str) -> Self {
        let source = repository().join(from);
        let files = walkdir::WalkDir::new(&source)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file());
        files.filter(|file| !file.path().iter().any(|part| part == ".judge")).fold(self, |space, file| {
            let name = Path::new(to).join(file.path().strip_prefix(&source).unwrap());
            space.file(name.to_str().unwrap().trim_end_matches('/'), fs::read(file.path()).unwrap())
        })
    }

    pub fn under(self, setting: Setting) -> Self {
        let mode = if setting.level == "user" { 0o700 } else { 0o755 };
        fs::set_permissions(self.path(""), PermissionsExt::from_mode(mode)).unwrap();
        Self { setting: Some(setting), ..self }
    }

    /// `ulimit -u` counts all of a user's threads, those of other tests too.
    pub fn with_a_user_of_its_own(self) -> Self {
        static TAKEN: AtomicU32 = AtomicU32::new(1);
        Self { user: ORDINARY_USER + TAKEN.fetch_add(1, Ordering::Relaxed), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.path().join("space").join(name)
    }

    /// Where the judge makes its temporary files.
    pub fn temporary(&self) -> PathBuf {
        self.top.path().join("tmp")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    /// Settings for the problem `p`.
    pub fn config(self, text: &str) -> Self {
        self.file("judge.toml", format!("[problems.p]\n{text}\n"))
    }

    pub fn case(self, name: &str, input: &str, answer: &str) -> Self {
        self.file(&format!("testdata/p/{name}.in"), input).file(&format!("testdata/p/{name}.ans"), answer)
    }

    pub fn solution(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.file(&format!("solutions/p/{name}"), content)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_through(&[], arguments)
    }

    /// The judge, started by a wrapper such as `taskset`.
    pub fn command_through(&self, wrapper: &[&str], arguments: &[&str]) -> Command {
        let (mut judge, demoted) = (binary(), self.setting.is_some_and(|setting| setting.demoted));
        if demoted {
            // The build folder may be out of an ordinary user's reach.
            let copy = self.top.path().join("judge");
            if !copy.exists() && fs::hard_link(&judge, &copy).is_err() {
                assert!(Command::new("cp").args([&judge, &copy]).status().unwrap().success());
            }
            judge = copy;
            for entry in walkdir::WalkDir::new(self.top.path())
                .into_iter()
                .flatten()
                .filter(|entry| entry.path() != judge)
            {
                let _ = std::os::unix::fs::lchown(entry.path(), Some(self.user), Some(self.user));
            }
        }
        let mut words =
            wrapper.iter().map(PathBuf::from).chain([judge]).chain(arguments.iter().map(PathBuf::from));
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.path("")).stdin(Stdio::null());
        command.env("TMPDIR", self.temporary()).env("XDG_CACHE_HOME", self.top.path().join("home"));
        for name in ["GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "JUDGE_STATE_DIR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command.envs(self.setting.map(|setting| ("JUDGE_SANDBOX", setting.level)));
        if demoted {
            command.uid(self.user).gid(self.user).env("PATH", "/usr/local/bin:/usr/bin:/bin");
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// With `--format json`.
    pub fn json(&self, arguments: &[&str]) -> Ran {
        self.run(&[arguments, &["--format", "json"]].concat())
    }

    pub fn judge(&self) -> Ran {
        self.json(&["run"])
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the judge prints only UTF-8");
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn document(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn result(&self, solution: &str) -> Value {
        let document = self.document();
        let found = list(&document["results"]).iter().find(|result| result["solution"] == solution);
        found.unwrap_or_else(|| panic!("no {solution} in {}", self.stdout)).clone()
    }

    /// These solutions and no others, with these verdicts.
    #[track_caller]
    pub fn gives(self, expected: &[(&str, &str)]) -> Self {
        let document = self.document();
        let mut actual: Vec<_> = list(&document["results"])
            .iter()
            .map(|result| (text(&result["solution"]), text(&result["verdict"])))
            .collect();
        let mut expected = expected.to_vec();
        actual.sort_unstable();
        expected.sort_unstable();
        assert_eq!(actual, expected, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The first solution's cases have these verdicts.
    #[track_caller]
    pub fn cases_are(self, expected: &str) -> Self {
        let document = self.document();
        let actual: Vec<_> =
            list(&document["results"][0]["cases"]).iter().map(|case| text(&case["verdict"])).collect();
        assert_eq!(actual.join(" "), expected, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// One of the first solution's cases.
    pub fn case(&self, index: usize) -> Value {
        self.document()["results"][0]["cases"][index].clone()
    }
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// An archive of these files. One whose content starts with `-> ` is a link.
pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, content) in files {
        match content.as_ref().strip_prefix(b"-> ") {
            Some(target) => archive.add_symlink(*name, str::from_utf8(target).unwrap(), options).unwrap(),
            None => {
                archive.start_file(*name, options).unwrap();
                std::io::Write::write_all(&mut archive, content.as_ref()).unwrap();
            }
        }
    }
    archive.finish().unwrap().into_inner()
}

/// The rows of a CSV file, as the cells of these columns joined by `|`.
pub fn columns(csv: &str, wanted: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let heading = reader.headers().unwrap().clone();
    let places: Vec<_> =
        wanted.iter().map(|name| heading.iter().position(|cell| cell == *name).expect(name)).collect();
    reader
        .records()
        .map(Result::unwrap)
        .map(|row| Vec::from_iter(places.iter().map(|&at| &row[at])).join("|"))
        .collect()
}
