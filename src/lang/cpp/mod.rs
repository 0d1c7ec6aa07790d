//! C++.

mod hints;
mod language;
