//! C++.

mod calls;
mod hints;
mod language;
mod suite;

pub use suite::CppDriver;
