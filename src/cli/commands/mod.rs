//! A file for each command: its flags, and what it prints.

pub mod autograder;
pub mod bless;
pub mod cache;
pub mod check;
pub mod compare;
pub mod debug;
pub mod doctor;
pub mod export;
pub mod generate;
pub mod grade;
pub mod handout;
pub mod init;
pub mod list;
pub mod manuals;
pub mod merge;
pub mod report;
pub mod run;
pub mod scale;
pub mod shrink;
pub mod solve;
pub mod stress;
