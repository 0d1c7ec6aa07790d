//! Starting a script with the interpreter that its `#!` line means on this machine.

use std::path::Path;

use super::tools::Tools;
use crate::submission::is_executable;
use crate::text::{excerpt, file_name};
use crate::toolchain::interpreters::{Shebang, installed_names};
use crate::toolchain::plan::BuildFile;
use crate::toolchain::tool::{Tool, on_path};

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
