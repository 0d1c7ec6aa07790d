//! Runs untrusted programs, contained and measured.
//!
//! A worker owns a [`Sandbox`]: two long-lived helper processes.
//!
//! - The *manager* is the judge's binary, executed again. It makes the namespaces, keeps its view of
//!   the host, and arranges what a program will see. It runs nothing.
//! - The *runner* is the manager's child. It starts each program, measures it, and kills and reaps all
//!   that it left. At the `namespaces` level it is PID 1, already jailed, unprivileged and filtered,
//!   so a run costs one `vfork`. At the `landlock` and `user` levels it is filtered too, and traces each
//!   child, which takes on its user and any Landlock rules before `exec`.
//!
//! Each helper has its own socket to the judge, and cleans up and exits when that closes. A fault of
//! the sandbox is always an `Err`; whatever a program does is always an `Outcome`.

#![allow(unsafe_code)]

mod confinement;
mod helpers;
mod host;
mod job;
mod level;
mod protocol;
mod scratch;
mod snapshot;
mod sys;
mod tracing;
mod walk;

pub use confinement::jail::{AUTOGRADER, WORK};
pub use confinement::landlock::abi as landlock_abi;
pub use helpers::manager::{HELPER_ARGUMENT, helper_main};
pub use host::config::SandboxConfig;
pub use host::config::keep_account_lookups_static;
pub use host::inherited::InheritedLimit;
pub use host::instance::Sandbox;
pub use host::pause::Interrupt;
pub use host::recording::Recording;
pub use host::run::{Finished, Repeat, Run, STDERR_KEPT, pipe};
pub use host::terminal::{END_OF_INPUT, LONGEST_TYPED};
pub use host::trial::Unusable;
pub use job::Job;
pub use level::Level;
pub use protocol::{HOME_DIR, PROGRAM_DIR};
pub use scratch::{NotAFile, Scratch};
pub use snapshot::Snapshot;
