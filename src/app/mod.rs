//! A file for each use: a typed request in, a typed outcome out. Nothing here knows flags or a terminal.

pub mod autograder;
pub mod cache;
pub mod check;
pub mod compare;
pub mod context;
pub mod doctor;
mod feedback_folder;
pub mod generate;
mod generated_files;
pub mod grade;
pub mod grade_folder;
mod grade_on_slurm;
pub mod grade_request;
pub mod init;
pub mod input_source;
pub mod list;
pub mod merge;
mod packed_venv;
mod project;
pub mod reports;
pub mod run;
pub mod scale;
mod slurm;
pub mod solve;
pub mod stress;
pub mod watch;
