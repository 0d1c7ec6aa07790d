//! Python, on CPython or PyPy.

mod hints;
mod language;
