//! A first workspace.

pub mod templates;
pub mod workspace;
