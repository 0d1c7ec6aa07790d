//! Python, on CPython or PyPy.

mod hints;
mod language;
mod project;
