//! Turning sources into programs: contained, cached, and once for identical sources.

mod accelerator;
mod builder;
mod program;
mod recipe;
pub mod samples;
mod toolchain;

pub use builder::{Builder, Failure};
pub use program::Program;
