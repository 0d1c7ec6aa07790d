//! Reading source text: trees, and what a file defines and uses. It knows no language.

pub mod outline;

pub mod resolve;
pub mod shapes;
pub mod survey;
pub mod tree;
pub mod vocabulary;
pub mod words;
