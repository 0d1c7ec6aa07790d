//! Finding compilers and runtimes, and planning their commands. It knows no language.

pub mod interpreters;
pub mod oldest;
pub mod owner;
pub mod plan;
pub mod probe;
pub mod shared_work;
pub mod tool;
