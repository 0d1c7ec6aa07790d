//! Turning sources into programs: contained, cached, and once for identical sources.

mod binary;
mod builder;
mod compiler;
mod failure;
mod globals;
mod messages;
mod once;
mod own_build;
mod own_product;
mod planning;
mod program;
mod recipe;
mod script;
mod shared_compiler;
mod shared_folders;
mod shared_work;
mod source_mistakes;
mod suite;
mod toolchain;
mod tools;
mod warnings;

pub use binary::loader_on;
pub use builder::Builder;
pub use failure::Failure;
pub use globals::are_too_large_to_link;
pub use messages::{OwnName, own_words};
pub use program::Program;
pub use recipe::Recipe;
