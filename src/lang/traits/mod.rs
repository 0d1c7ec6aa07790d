//! What the judge asks of a language.

pub mod call_driver;
pub mod conventions;
pub mod hints;
pub mod language;
pub mod optional;
pub mod suite_driver;
