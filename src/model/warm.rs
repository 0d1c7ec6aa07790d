//! How a runtime is started once, to serve many runs of a program.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A longer run gains little from a warm start, so no more CPU time than this is spent on trying.
pub const LONGEST_WARM_RUN: Duration = Duration::from_millis(400);
/// A server that makes its runs itself gets the input in one message, and sends the output in one.
pub const LARGEST_WARM_MESSAGE: usize = 180 << 10;

/// A *server* is started with the program's own command, changed as this says. Its standard output and
/// error are one socket, over which `sandbox/helpers/server.rs` talks to it.
#[derive(Clone, PartialEq)]
pub struct WarmStart {
    pub serving: Serving,
    pub env: Vec<String>,
    /// The judge's own, put in the working folder while the server starts.
    pub files: Vec<(&'static str, &'static str)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Serving {
    /// Each run is a child of the server, which never sees a program or a case.
    Forks,
    /// The server holds one program, and makes each run itself.
    InProcess,
    /// As `InProcess`, but the program is a compiler, whose time and memory are charged to nobody.
    Compiles,
}

impl Serving {
    pub fn longest_run(self) -> Duration {
        if self == Self::Compiles { Duration::from_secs(10) } else { LONGEST_WARM_RUN }
    }
}

/// A program that may run warm.
pub struct WarmPlan {
    pub start: WarmStart,
    /// What each forked run is told of the program, before its arguments.
    pub note: String,
}

impl From<Serving> for WarmPlan {
    fn from(serving: Serving) -> Self {
        Self { start: WarmStart { serving, env: Vec::new(), files: Vec::new() }, note: String::new() }
    }
}
