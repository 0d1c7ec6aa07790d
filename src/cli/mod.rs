//! The command line: flags, printing and exit codes, with a file for each command.

mod command;
mod commands;
mod console;
mod github;
mod invocation;

pub use command::main;
