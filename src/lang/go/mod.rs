//! Go.

mod hints;
mod language;
