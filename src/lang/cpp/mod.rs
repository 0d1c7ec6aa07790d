//! C++.

mod calls;
mod hints;
mod language;
