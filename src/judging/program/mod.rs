//! Judging a whole program by what it prints, writes and exits with.

pub mod behaviour;
pub mod case_checks;
pub mod case_files;
pub mod custom_checker;
pub mod output_check;
pub mod talk;
