//! Starting a script with the interpreter that its `#!` line means on this machine.

use std::path::{Path, PathBuf};

use super::tools::Tools;
use crate::submission::is_executable;
use crate::text::{excerpt, file_name};
use crate::toolchain::interpreters::installed_names;
use crate::toolchain::plan::BuildFile;
use crate::toolchain::tool::{Tool, on_path};

const LONGEST_LINE: usize = 1000;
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

fn first_line(file: &BuildFile) -> &[u8] {
    file.bytes.split(|&byte| byte == b'\n').next().unwrap_or_default()
}

/// The error says why the script cannot run here.
pub fn interpreter(file: &BuildFile, tools: &Tools) -> Result<Interpreter, String> {
    let line = first_line(file);
    let fault = |what: &str| format!("its first line, `{}`, {what}", excerpt(line, 80, 1));
    let text = str::from_utf8(line).ok().filter(|text| text.len() <= LONGEST_LINE && !text.contains('\0'));
    let words = text.and_then(|text| shlex::split(text.strip_prefix("#!")?)).unwrap_or_default();
    let (mut words, mut env) = (words.into_iter().peekable(), Vec::new());
    if words.next_if(|word| file_name(word.as_ref()) == "env").is_some() {
        while let Some(word) = words.next_if(|word| word.starts_with('-') || word.contains('=')) {
            env.extend(Some(word).filter(|word| !word.starts_with('-')));
        }
    }
    let named = PathBuf::from(words.next().ok_or_else(|| fault("names no interpreter"))?);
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
