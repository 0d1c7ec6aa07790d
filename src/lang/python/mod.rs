//! Python, on CPython or PyPy.

mod calls;
mod hints;
mod language;
mod project;
mod suite;
mod vocabulary;
mod warm;
mod witness;

pub use suite::PythonDriver;
