//! Reading source text: trees, and what a file defines and uses. It knows no language.

pub mod outline;

pub mod tree;
