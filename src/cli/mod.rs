//! The command line: flags, wiring and exit codes, with a file for each command.

mod autograder;
mod cache;
mod check;
mod command;
mod compare;
mod console;
mod context;
mod doctor;
mod generate;
mod github;
mod grade;
mod grade_folder;
mod init;
mod list;
mod manuals;
mod merge;
mod progress;
mod project;
mod report;
mod run;
mod scale;
mod slurm;
mod solve;
mod stress;
mod watch;

pub use command::main;
