//! Go.

mod hints;
mod language;
mod project;
