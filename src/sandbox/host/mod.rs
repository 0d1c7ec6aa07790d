//! The judge's side of a sandbox: opening it, starting a job and reading its output.

pub mod cgroup;
pub mod config;
pub mod counter;
mod disguise;
pub mod helper;
pub mod inherited;
pub mod instance;
mod lasting;
pub mod pause;
mod privacy;
pub mod recording;
pub mod run;
mod starts;
pub mod terminal;
pub mod trial;
