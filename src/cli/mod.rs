//! The command line: flags, printing and exit codes, with a file for each command.

mod autograder;
mod bless;
mod cache;
mod check;
mod command;
mod compare;
mod console;
mod debug;
mod doctor;
mod generate;
mod github;
mod grade;
mod handout;
mod init;
mod invocation;
mod list;
mod manuals;
mod merge;
mod overrides;
mod progress;
mod report;
mod run;
mod scale;
mod solve;
mod stress;

pub use command::main;
