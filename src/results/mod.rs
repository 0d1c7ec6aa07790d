//! What came out: the results document, and what `check` and `stress` found.

mod case;
pub mod change;
pub mod check;
pub mod class;
pub mod compare;
pub mod contest;
pub mod counts;
pub mod document;
pub mod duel;
pub mod edits;
pub mod failures;
pub mod merge;
pub mod missing_modules;
pub mod similar;
pub mod stress;
pub mod toolchains;

/// A field that has its default value is left out of the document.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct SourceText {
    pub name: String,
    pub text: String,
}
