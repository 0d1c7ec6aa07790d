//! Asking a tool about itself.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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
