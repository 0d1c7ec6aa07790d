//! What a language knows of its compiler and runtime.

use std::path::{Path, PathBuf};

use super::plan::{BuildFile, BuildPlan};

/// A question about a tool goes to the language that owns it, whichever language uses it.
pub trait ToolOwner {
    fn owns_tool(&self, _name: &str) -> bool {
        false
    }

    /// The real program behind what may be a version manager's shim.
    fn locate_tool(&self, _name: &str, found: &Path) -> Option<PathBuf> {
        Some(found.into())
    }

    fn version_flag(&self) -> &'static str {
        "--version"
    }

    /// What its tools read outside their prefix.
    fn tool_reads(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Changes a plan whose `run` command starts with one of its tools, once the compiler is found.
    fn adapt_runtime(&self, _plan: &mut BuildPlan) {}

    /// Readies a project for its problem's `build`. Returns what the shell must do first.
    fn prepare_own_build(&self, _files: &mut Vec<BuildFile>) -> Option<&'static str> {
        None
    }

    /// A tool that its compiler starts.
    fn compiler_needs<'a>(&self, _plan: &'a BuildPlan) -> Option<&'a str> {
        None
    }

    /// Whether its programs may load libraries that came with the compiler.
    fn loads_compiler_libraries(&self) -> bool {
        false
    }
}

pub struct Unowned;

impl ToolOwner for Unowned {}
