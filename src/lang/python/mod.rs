//! Python, on CPython or PyPy.

mod calls;
mod hints;
mod language;
mod project;
