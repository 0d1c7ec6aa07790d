//! Turning sources into programs: contained, cached, and once for identical sources.

mod builder;
mod compiler;
mod once;
mod program;
mod recipe;
mod shared_work;
mod tools;

pub use builder::Builder;
pub use program::Program;
pub use recipe::Failure;
