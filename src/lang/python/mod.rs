//! Python, on CPython or PyPy.

mod calls;
mod hints;
mod language;
mod project;
mod suite;
mod vocabulary;
mod warm;

pub use suite::PythonDriver;
