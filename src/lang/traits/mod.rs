//! What the judge asks of a language.

pub mod call_driver;
pub mod hints;
pub mod language;
pub mod suite_driver;
