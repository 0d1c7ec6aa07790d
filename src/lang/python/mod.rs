//! Python, on CPython or PyPy.

mod calls;
mod hints;
mod language;
mod project;
mod suite;
mod warm;

pub use project::SELECT_FORK;
pub use suite::PythonDriver;
