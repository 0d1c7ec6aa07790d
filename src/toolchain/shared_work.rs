//! Work that a language can do once for many builds or runs.

use serde::Serialize;

use super::plan::BuildPlan;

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
