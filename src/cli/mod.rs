//! The command line: flags, wiring and exit codes, with a file for each command.

mod autograder;
mod check;
mod command;
mod console;
mod context;
mod doctor;
mod generate;
mod grade;
mod grade_folder;
mod init;
mod list;
mod progress;
mod project;
mod report;
mod run;
mod solve;

pub use command::main;
