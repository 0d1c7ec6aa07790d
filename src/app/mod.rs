//! A file for each use: a typed request in, a typed outcome out. Nothing here knows flags or a terminal.

pub mod autograder;
pub mod bless;
pub mod cache;
pub mod check;
pub mod compare;
pub mod contest;
pub mod context;
pub mod debug;
pub mod doctor;
mod draft;
pub mod export;
pub mod grade;
pub mod handout;
pub mod init;
pub mod inputs;
pub mod known_failures;
pub mod problem_set;
pub mod reports;
pub mod run;
pub mod stress;
pub mod watch;
