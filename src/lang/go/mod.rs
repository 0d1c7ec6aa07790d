//! Go.

mod hints;
mod language;
mod project;
mod standard_library;
