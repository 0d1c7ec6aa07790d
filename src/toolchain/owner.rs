//! What a language knows of its compiler and runtime.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::plan::{BuildFile, BuildPlan};

/// A question about a tool goes to the language that owns it, whichever language uses it.
pub struct ToolOwner {
    pub owns_tool: fn(name: &str) -> bool,
    /// The real program behind what may be a version manager's shim.
    pub locate_tool: fn(name: &str, found: &Path) -> Option<PathBuf>,
    pub version_flag: &'static str,
    /// What the tools read outside their prefix.
    pub tool_reads: fn() -> Vec<PathBuf>,
    /// Changes a plan whose `run` command starts with one of the tools, once the compiler is found.
    pub adapt_runtime: fn(&mut BuildPlan),
    /// Readies a project for its problem's `build`. Returns what the shell must do first.
    pub prepare_own_build: fn(&mut Vec<BuildFile>) -> Option<&'static str>,
    /// A tool that the compiler starts.
    pub compiler_needs: fn(&BuildPlan) -> Option<&str>,
    /// Whether the language's programs may load libraries that came with the compiler.
    pub loads_compiler_libraries: bool,
}

impl ToolOwner {
    pub const NONE: Self = Self {
        owns_tool: |_| false,
        locate_tool: |_, found| Some(found.into()),
        version_flag: "--version",
        tool_reads: Vec::new,
        adapt_runtime: |_| {},
        prepare_own_build: |_| None,
        compiler_needs: |_| None,
        loads_compiler_libraries: false,
    };
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Stage {
    Compile,
    Run,
    /// The work is a server, and takes the place of the compiler's command.
    SharedCompiler,
    /// The work is a server, and takes the place of a program's command.
    WarmRun,
}

/// A file or folder that speeds up many builds or runs. It is made by building `source`, never a candidate's code.
pub struct SharedWork {
    pub stage: Stage,
    pub helps: fn(&BuildPlan) -> bool,
    /// A build without it does the same work itself. So a single one repays the making, and all wait for it.
    pub is_most_of_a_build: bool,
    pub source: &'static str,
    /// The command that makes it, from the plan of `source`.
    pub command: fn(&BuildPlan) -> Option<Vec<String>>,
    /// The product's name as that command leaves it, and as it is kept.
    pub made: &'static str,
    pub kept: &'static str,
    /// Makes a command use it, given the folder that it is kept in.
    pub apply: fn(&mut Vec<String>, &str),
}
