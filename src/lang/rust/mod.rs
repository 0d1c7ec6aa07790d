//! Rust.

mod hints;
mod language;
