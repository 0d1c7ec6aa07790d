//! Turning sources into programs: contained, cached, and once for identical sources.

mod binary;
mod builder;
mod compiler;
mod data;
mod messages;
mod own_build;
mod own_product;
mod planning;
mod program;
mod recipe;
mod shared_work;
mod source_mistakes;
mod toolchain;
mod tools;

pub use binary::{are_too_large_to_link, loader_on, memory_kib};
pub use builder::Builder;
pub use messages::{OwnName, own_words};
pub use program::{Program, STARTER};
pub use recipe::Recipe;

pub use crate::toolchain::plan::Failure;
