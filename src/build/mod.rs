//! Turning sources into programs: contained, cached, and once for identical sources.

mod binary;
mod builder;
mod compiler;
mod once;
mod program;
mod recipe;
mod script;
mod shared_work;
mod tools;

pub use builder::Builder;
pub use program::Program;
pub use recipe::Failure;
