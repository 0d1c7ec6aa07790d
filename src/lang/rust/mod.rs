//! Rust.

mod calls;
mod cargo;
mod hints;
mod language;
mod vendor;
