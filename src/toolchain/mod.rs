//! Finding compilers and runtimes, and planning their commands. It knows no language.

pub mod interpreters;
pub mod owner;
pub mod plan;
pub mod tool;
