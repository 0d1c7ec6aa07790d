//! A folder with `judge.toml`, `solutions/` and `testdata/`, read into problems.

mod cases;
mod config;
mod grade;
mod load;
mod overrides;
mod problem;

pub use cases::within_files::LONGEST_STDERR;
pub use config::schema::{Config, FILE};
pub use grade::{Given, GradeOptions};
pub use load::Workspace;
pub use overrides::Overrides;
pub use problem::suite::{STORED_TESTS, VisibleSuite, visible_suite};

pub use cases::database::require_no_log;
