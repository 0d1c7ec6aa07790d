//! A problem's cases, from files and from `cases.toml`.

pub mod calls;
pub mod cases_file;
pub mod corpus;
pub mod database;
pub mod discovery;
pub mod groups;
pub mod programs;
pub mod recipes;
pub mod samples;
mod steps;
pub mod within_files;
mod written;
