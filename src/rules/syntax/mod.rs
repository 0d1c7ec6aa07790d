//! Facts from syntax trees alone, for any language that has a `Vocabulary`.

pub mod resolve;
pub mod shapes;
pub mod survey;
pub mod vocabulary;
