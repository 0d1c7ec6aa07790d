//! What the sandbox is asked to run.

use std::path::PathBuf;
use std::time::Duration;

use crate::model::limits::Limits;

/// One program to run. It starts in an empty scratch folder, the only place it can write.
#[derive(Clone, PartialEq)]
pub struct Job {
    pub argv: Vec<String>,
    pub env: Vec<String>,
    /// Toolchain folders, readable at their own paths.
    pub reads: Vec<PathBuf>,
    /// The folder that `PROGRAM_DIR` stands for.
    pub program: Option<PathBuf>,
    /// A folder below the working folder.
    pub starts_in: Option<String>,
    pub limits: Limits,
    pub cpu_cutoff: Duration,
    pub wall: Duration,
    /// How often the limits on time may start afresh, for another test.
    pub renewals: u32,
    /// Time spent waiting for a CPU does not count against the wall limit. Only a solution's first run counts it.
    pub ignores_cpu_waits: bool,
    /// Otherwise only passing the memory limit matters, which is far cheaper to watch for.
    pub reports_memory: bool,
    /// The one CPU to run on.
    pub pin: Option<usize>,
    pub is_solution: bool,
    /// Where programs are traced, even a compiled one is shown the files of the `namespaces` level from its start.
    pub is_redirected: bool,
}

impl Job {
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.env.retain(|other| other.split('=').next() != Some(name));
        self.env.push(format!("{name}={value}"));
    }

    pub fn new(argv: Vec<String>, limits: Limits) -> Self {
        let (cpu_cutoff, wall) = (limits.cpu, limits.wall());
        Self {
            argv,
            env: Vec::new(),
            reads: Vec::new(),
            program: None,
            starts_in: None,
            limits,
            cpu_cutoff,
            wall,
            renewals: 0,
            ignores_cpu_waits: true,
            reports_memory: true,
            pin: None,
            is_solution: false,
            is_redirected: false,
        }
    }
}
