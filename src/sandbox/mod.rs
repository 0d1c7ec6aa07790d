//! Runs untrusted programs, contained and measured.
//!
//! A worker owns a [`Sandbox`]: two long-lived helper processes.
//!
//! - The *manager* is the judge's binary, executed again. It makes the namespaces, keeps its view of
//!   the host, and arranges what a program will see. It runs nothing.
//! - The *runner* is the manager's child. It starts each program, measures it, and kills and reaps all
//!   that it left. At the `namespaces` level it is PID 1, already jailed, unprivileged and filtered,
//!   so a run costs one `vfork`. At the `landlock` level each child inherits the filter from a thread
//!   of the runner, and takes on its Landlock rules before `exec`.
//!
//! Each helper has its own socket to the judge, and cleans up and exits when that closes. A fault of
//! the sandbox is always an `Err`; whatever a program does is always an `Outcome`.

#![allow(unsafe_code)]

mod accounts;
mod cgroup;
mod config;
mod counter;
mod exposure;
mod footprint;
mod helper;
mod inherited;
mod instance;
mod interrupt;
mod jail;
mod job;
mod landlock;
mod launcher;
mod level;
mod lost_calls;
mod manager;
mod meter;
mod open;
mod pause;
mod privileges;
mod protocol;
mod recording;
mod refusals;
mod run;
mod runner;
mod scratch;
mod seccomp;
mod server;
mod spawn;
mod supervisor;
mod sys;
mod terminal;
mod waiting;
mod walk;

pub use accounts::keep_account_lookups_static;
pub use config::SandboxConfig;
pub use inherited::InheritedLimit;
pub use instance::Sandbox;
pub use interrupt::Interrupt;
pub use jail::{AUTOGRADER, WORK};
pub use job::Job;
pub use landlock::abi as landlock_abi;
pub use level::Level;
pub use lost_calls::LOST_A_CALL;
pub use manager::{HELPER_ARGUMENT, helper_main};
pub use pause::Paused;
pub use protocol::PROGRAM_DIR;
pub use recording::Recording;
pub use run::{Finished, Run, pipe};
pub use scratch::{NotAFile, Scratch};
pub use terminal::{END_OF_INPUT, LONGEST_TYPED};
