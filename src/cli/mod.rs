//! The command line: flags, wiring and exit codes, with a file for each command.

mod check;
mod command;
mod console;
mod context;
mod doctor;
mod generate;
mod init;
mod list;
mod progress;
mod project;
mod run;
mod solve;

pub use command::main;
