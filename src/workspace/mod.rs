//! A folder with `judge.toml`, `solutions/` and `testdata/`, read into problems.

mod calls;
mod cases;
mod cases_file;
mod checker;
mod config;
mod files;
mod grade;
mod groups;
mod languages;
mod load;
mod projects;
mod snippet;
mod solutions;
mod stored_tests;
mod suite;
mod values;

pub use config::{Config, FILE};
pub use grade::{Given, GradeOptions};
pub use load::Workspace;
#[allow(unused_imports, reason = "for handouts")]
pub use stored_tests::STORED_TESTS;
#[allow(unused_imports, reason = "for handouts")]
pub use stored_tests::visible_suite;
