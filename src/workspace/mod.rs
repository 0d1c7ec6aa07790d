//! A folder with `judge.toml`, `solutions/` and `testdata/`, read into problems.

mod calls;
mod cases;
mod cases_file;
mod checker;
mod commands;
mod config;
mod corpus;
mod database;
mod dialog;
mod expect;
mod files;
mod grade;
mod groups;
mod known_failures;
mod languages;
mod load;
mod overrides;
mod projects;
mod rubric;
mod rules;
mod snippet;
mod solutions;
mod stored_tests;
mod suite;
mod suite_config;
mod values;
mod working_name;

pub use cases_file::LONGEST_STDERR;
pub use config::{Config, FILE};
pub use grade::{Given, GradeOptions};
pub use load::Workspace;
pub use overrides::Overrides;
pub use stored_tests::{STORED_TESTS, VisibleSuite, visible_suite};
