//! Rust.

mod cargo;
mod hints;
mod language;
